package main

import (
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

// promote makes errors of the warnings of some kinds. The actions have run, so their reports stay cached.
func promote(all *report.Report, kinds []string) {
	for i := range all.Files {
		all.Files[i].Promote(kinds)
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
