package check

import (
	"path"
	"slices"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/rules/private/action/params"
)

// An innerCheck is one that this check replaces, because it knows the process that the files really run in.
// The inner one still knows more of each link: the object files, and the deps that would fix them.
type innerCheck struct {
	files []report.File
	// linked is the short path of the file that it is for. It is empty for a check of prebuilt files.
	linked    string
	isProgram bool
}

func readInner(flags params.Set) ([]innerCheck, error) {
	var checks []innerCheck
	for _, fields := range flags.Records("inner") {
		stored, err := report.ReadFile(fields[0])
		if err != nil {
			return nil, err
		}
		inner := innerCheck{files: stored.Files}
		if len(fields) > 1 {
			inner.linked, inner.isProgram = fields[1], fields[2] == "program"
		}
		checks = append(checks, inner)
	}
	return checks, nil
}

func (c innerCheck) isModule() bool { return len(c.files) > 0 && c.files[0].Module != "" }

func linkedNames(checks []innerCheck) (names []string) {
	for _, inner := range checks {
		names = append(names, path.Base(inner.linked))
	}
	return names
}

// A findingKey leaves out the folder, since a library is loaded through a symlink in _solib.
type findingKey struct {
	object, subject string
	kind            report.Kind
}

func keyOf(f *report.Finding) findingKey { return findingKey{path.Base(f.Object), f.Subject(), f.Kind} }

// replaceInner gives the files of this check what the inner ones knew of them. An inner file that this
// check has neither checked nor loaded keeps its verdict, and is added.
func replaceInner(files []report.File, checks []innerCheck, wasOpened func(name string) bool) []report.File {
	checked := map[string][]int{}
	for i := range files {
		checked[files[i].Path] = append(checked[files[i].Path], i)
	}
	// A library can be loaded as part of a linked file only by that file's own check.
	isLink := len(files) > 0 && files[0].Label != ""
	var kept []report.File
	for _, inner := range checks {
		for _, before := range inner.files {
			switch again := checked[before.Path]; {
			case again != nil:
				for _, i := range again {
					recheck(&files[i], &before)
				}
			case isLink && before.Label != "" && wasOpened(path.Base(before.Path)):
				for i := range files {
					takeExplanations(&files[i], &before)
				}
			case !slices.ContainsFunc(kept, func(other report.File) bool { return other.Path == before.Path && other.Host == before.Host }):
				kept = append(kept, before)
			}
		}
	}
	return append(files, kept...)
}

func recheck(file, before *report.File) {
	if file.Label = before.Label; before.Label != "" {
		file.Holder = ""
		takeExplanations(file, before)
	}
}

func takeExplanations(file, before *report.File) {
	known := make(map[findingKey]*report.Finding, len(before.Findings))
	for i := range before.Findings {
		known[keyOf(&before.Findings[i])] = &before.Findings[i]
	}
	for i := range file.Findings {
		f := &file.Findings[i]
		earlier := known[keyOf(f)]
		if f.Kind == report.BorrowedSymbol && earlier == nil {
			earlier = known[findingKey{path.Base(f.Object), f.Symbol, report.UnresolvedSymbol}]
		}
		if earlier == nil || f.Symbol == "" {
			continue
		}
		merged := *earlier
		merged.Kind, merged.Severity, merged.Promoted, merged.Baselined = f.Kind, f.Severity, f.Promoted, false
		merged.Object, merged.Message, merged.Meaning = f.Object, f.Message, f.Meaning
		merged.Users, merged.Causes = union(earlier.Users, f.Users), union(earlier.Causes, f.Causes)
		*f = merged
	}
}

func union[T comparable](first, second []T) []T {
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), func(item T) bool { return slices.Contains(first, item) }))
}
