package hosts

import (
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
)

// Removal names the layer of an image that took away a library or loader which the process lacks, or is empty.
func (s *Subject) Removal(library string) string {
	if s.Root.Image == nil {
		return ""
	}
	if s.removals == nil {
		s.removals = map[string]string{}
		for _, problem := range s.Problems() {
			if problem.Library != "" && problem.Kind != loader.MissingVersion && s.removals[problem.Library] == "" {
				s.removals[problem.Library] = s.Root.Image.Removal(s.candidates(problem)...)
			}
		}
	}
	return s.removals[library]
}

// candidates returns the paths that were tried, and then any other that had the library's name:
// ldconfig may have run again since the library was deleted.
func (s *Subject) candidates(problem loader.Problem) (names []string) {
	if strings.HasPrefix(problem.Library, "/") {
		return []string{problem.Library}
	}
	for _, step := range problem.Search {
		switch {
		case step.Place.Tree != s.Root.Tree:
		case step.Source == loader.ByCache || step.Source == loader.ByPath:
			names = append(names, step.Place.Name)
		default:
			names = append(names, step.Place.Join(problem.Library).Name)
		}
	}
	if problem.Kind != loader.MissingLibrary {
		return names
	}
	return slices.Concat(names, s.Root.Image.Tree.Find(problem.Library))
}

// CopyInContainer returns the path of a library of that name, anywhere in the file's archive or image, or "".
func (s *Subject) CopyInContainer(library string) string {
	if s.Container == nil {
		return ""
	}
	tree := s.Container.Tree
	for _, name := range tree.Find(library) {
		head, _ := tree.Head(name, make([]byte, 64))
		if header, err := elffile.ParseHeader(head); err == nil && loader.Compatible(header, s.ELF.Header) {
			return name
		}
	}
	return ""
}
