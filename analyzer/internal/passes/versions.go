package passes

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
)

// checkVersions reports each symbol version that a file needs, and that its library lacks.
func checkVersions(p *pass) {
	for _, problem := range p.Problems() {
		if problem.Kind != loader.MissingVersion {
			continue
		}
		library, version := problem.Library, problem.Version.Name
		f := report.Finding{
			Kind: report.MissingVersion, Object: p.NameOf(problem.Object), Library: library, Version: version,
			Symbols: symbolsOf(problem.Object.File, problem.Version),
			Message: fmt.Sprintf("%s lacks version %s", library, version),
			Meaning: fmt.Sprintf("a version of another %s than %s", library, problem.Provider.Path),
			Advice:  fmt.Sprintf("link against the %s that it will run with, or run it with the one that it was linked against", library),
		}
		if newest := newestLike(version, problem.Provider.VersionDefinitions); newest != "" {
			f.Meaning = fmt.Sprintf("a version too new for %s, whose newest is %s", problem.Provider.Path, newest)
		}
		p.found.Add(f, finding.Evidence{Condition: LoadFails, Referrer: problem.Object})
	}
}

// symbolsOf returns the symbols through which a file needs a version.
func symbolsOf(file *loader.File, version *elffile.Version) []string {
	var symbols []string
	references, _ := file.References(loader.Glibc)
	for _, reference := range references {
		if reference.Version == version {
			symbols = append(symbols, reference.Name.String())
		}
	}
	slices.Sort(symbols)
	return symbols
}

// newestLike returns the newest version of the same series, if it is older than the wanted one.
func newestLike(wanted string, defined []elffile.Version) string {
	series, wantedNumbers := loader.SplitVersion(wanted)
	var newest string
	var newestNumbers []int
	for _, version := range defined {
		if own, numbers := loader.SplitVersion(version.Name); own == series && strings.HasPrefix(version.Name, series) && slices.Compare(numbers, newestNumbers) > 0 {
			newest, newestNumbers = version.Name, numbers
		}
	}
	if slices.Compare(newestNumbers, wantedNumbers) >= 0 {
		return ""
	}
	return newest
}
