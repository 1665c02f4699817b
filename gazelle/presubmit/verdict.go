package main

import (
	"fmt"
	"slices"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/words"
)

// The exit codes.
const (
	clean = iota
	findings
	cannotTell
)

const allKinds = "all"

func checkKinds(names []string) error {
	for _, name := range names {
		if name != allKinds && !slices.Contains(report.Kinds(), report.Kind(name)) {
			return fmt.Errorf("--fail-on: %q is not %s or one of %v", name, allKinds, report.Kinds())
		}
	}
	return nil
}

// promote makes errors of the warnings of some kinds. The actions have run, so their reports stay cached.
func promote(all *report.Report, kinds []string) {
	for _, file := range all.Files {
		for i := range file.Findings {
			f := &file.Findings[i]
			if f.Severity == report.Warning && !f.Baselined && (slices.Contains(kinds, allKinds) || slices.Contains(kinds, string(f.Kind))) {
				f.Severity, f.Promoted = report.Error, true
			}
		}
	}
}

// describeUnchecked names what the build should have linked and checked, and did not.
func describeUnchecked(all *report.Report, broken []string) []string {
	var lines, refused []string
	if len(broken) > 0 {
		lines = append(lines, words.Some(broken, 20)+" failed to build")
	}
	for _, file := range all.Files {
		if file.Refused && file.Label != "" && slices.ContainsFunc(file.Findings, func(f report.Finding) bool { return !f.Baselined }) {
			refused = append(refused, file.Label)
		}
	}
	if len(refused) > 0 {
		lines = append(lines, words.Some(slices.Compact(refused), 20)+" could not be checked")
	}
	return lines
}

func exitCode(all *report.Report, unchecked []string) int {
	switch {
	case len(unchecked) > 0:
		return cannotTell
	case all.Count().Errors > 0:
		return findings
	}
	return clean
}
