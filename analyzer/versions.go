package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
)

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

// acceptsVersion also drops a version that another finding of the subject has named.
func (j *judgement) acceptsVersion(f report.Finding) bool {
	allSymbols := len(f.Symbols) > 0 && !slices.ContainsFunc(f.Symbols, func(symbol string) bool { return !j.allows(symbol) })
	key := [2]string{f.Library, f.Version}
	named := j.versionsNamed[key]
	j.versionsNamed[key] = true
	return named || j.isCopy || allSymbols || j.allows(f.Version, f.Library)
}

func (j *judgement) describeMissingVersion(f report.Finding, p loader.Problem) (report.Finding, bool) {
	f.Kind, f.Version, f.Symbols = report.MissingVersion, p.Version.Name, symbolsOf(p.Object.File, p.Version)
	f.Message = fmt.Sprintf("%s lacks version %s", p.Library, f.Version)
	f.Meaning = fmt.Sprintf("a version of another %s than %s", p.Library, p.Provider.Path)
	if newest := newestLike(f.Version, p.Provider.VersionDefinitions); newest != "" {
		f.Meaning = fmt.Sprintf("a version too new for %s, whose newest is %s", p.Provider.Path, newest)
	}
	f.Advice = fmt.Sprintf("link against the %s that it will run with, or run it with the one that it was linked against", p.Library)
	return f, !j.acceptsVersion(f)
}

// splitVersion splits GLIBC_2.38 into its series and numbers.
func splitVersion(name string) (series string, numbers []int) {
	if name == "GLIBC_ABI_DT_RELR" {
		name = "GLIBC_2.36"
	}
	series = strings.TrimRight(name, "0123456789.")
	numbers, _ = loader.ParseRelease(name[len(series):])
	return series, numbers
}

// newestLike returns the newest version of the same series, if it is older than the wanted one.
func newestLike(wanted string, defined []elffile.Version) string {
	series, wantedNumbers := splitVersion(wanted)
	var newest string
	var newestNumbers []int
	for _, version := range defined {
		if own, numbers := splitVersion(version.Name); own == series && strings.HasPrefix(version.Name, series) && slices.Compare(numbers, newestNumbers) > 0 {
			newest, newestNumbers = version.Name, numbers
		}
	}
	if slices.Compare(newestNumbers, wantedNumbers) >= 0 {
		return ""
	}
	return newest
}

// judgeGlibcFloor holds the subject, and the libraries that it ships with, to MaxGlibc.
func (j *judgement) judgeGlibcFloor() {
	ceiling, isSet := loader.ParseRelease(j.MaxGlibc)
	if !isSet {
		return
	}
	shipped := []*loader.Object{{File: j.file, Path: j.Path}}
	for _, object := range j.process.New() {
		if object.File != j.file && !object.FoundBy.IsSystem() {
			shipped = append(shipped, object)
		}
	}
	for _, object := range shipped {
		for _, need := range object.VersionNeeds {
			for i, version := range need.Versions {
				if series, numbers := splitVersion(version.Name); series == "GLIBC_" && !version.Weak && slices.Compare(numbers, ceiling) > 0 {
					j.addTooNew(object, &need.Versions[i])
				}
			}
		}
	}
}

func (j *judgement) addTooNew(object *loader.Object, version *elffile.Version) {
	f := report.Finding{
		Kind: report.MissingVersion, Object: object.Path.String(), Library: version.Library, Version: version.Name,
		Symbols: symbolsOf(object.File, version),
		Message: fmt.Sprintf("it needs %s, and the newest allowed is %s", version.Name, j.MaxGlibc),
		Advice:  "link against a sysroot of glibc " + j.MaxGlibc + " or older",
	}
	if !j.acceptsVersion(f) {
		j.add(f)
	}
}
