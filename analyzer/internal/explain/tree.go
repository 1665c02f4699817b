package explain

import (
	"cmp"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// runtimeSeries are the symbol versions that decide which systems are new enough.
var runtimeSeries = []string{"GLIBC_", "GLIBCXX_", "CXXABI_", "GCC_"}

// Tree lists the files that must be there for the subject to load.
func Tree(s *hosts.Subject) *report.Tree {
	tree := &report.Tree{Version: report.Version, Libraries: []report.Loaded{}, Newest: map[string]report.VersionNeed{}, File: report.File{Path: s.Path.String()}}
	if host := s.Host(); !host.IsZero() {
		tree.File.Host = host.String()
	}
	objects := s.Process.Objects
	if s.Process.Plugin != nil {
		objects = s.Process.Plugin.Closure()
	} else if !s.IsProgram() {
		objects = nil
	}
	libc := s.Process.Libc
	if s.IsProgram() && libc != nil {
		tree.Libraries = append(tree.Libraries, describeLoaded(s, &loader.Object{Path: libc.Path, FoundBy: loader.AsLoader, NeededAs: s.ELF.Interpreter}))
	}
	for _, object := range objects {
		if object.File != s.ELF && !(s.IsProgram() && object.FoundBy == loader.AsLoader) {
			library := describeLoaded(s, object)
			library.InHost = s.HasHost() && slices.Contains(s.Process.Host.Objects, object)
			tree.Libraries = append(tree.Libraries, library)
		}
		// The system's libraries come with the system, and fit its release.
		if !object.FoundBy.IsSystem() {
			noteVersions(tree.Newest, object)
		}
	}
	for _, problem := range s.Process.Problems {
		if problem.Library != "" && problem.Version == nil {
			tree.Libraries = append(tree.Libraries, report.Loaded{Name: problem.Library, NeededBy: s.NameOf(problem.Object)})
		}
	}
	return tree
}

func describeLoaded(s *hosts.Subject, object *loader.Object) report.Loaded {
	library := report.Loaded{
		Name: cmp.Or(object.NeededAs, object.Path.Base()), NeededBy: s.NameOf(object.Parent),
		Path: object.Path.String(), FoundBy: string(object.FoundBy),
	}
	if _, err := object.Path.Tree.Readlink(object.Path.Name); err == nil {
		library.RealPath = object.Path.Real().String()
	}
	return library
}

func noteVersions(newest map[string]report.VersionNeed, object *loader.Object) {
	for _, need := range object.VersionNeeds {
		for _, version := range need.Versions {
			series, numbers := loader.SplitVersion(version.Name)
			key := strings.TrimSuffix(series, "_")
			if _, known := loader.SplitVersion(newest[key].Version); slices.Contains(runtimeSeries, series) && !version.Weak && slices.Compare(numbers, known) > 0 {
				newest[key] = report.VersionNeed{Version: version.Name, NeededBy: object.Path.String()}
			}
		}
	}
}
