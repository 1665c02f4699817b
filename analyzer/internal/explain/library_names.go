package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// maxSmallFolder is the most libraries of a folder that are all opened for their SONAMEs. Of
// a larger one, such as a system's, only those with a like name are.
const maxSmallFolder = 200

func listLibraries(folder filetree.Path) (names []string) {
	entries, _ := folder.Tree.List(folder.Name)
	for _, entry := range entries {
		if !entry.Type.IsDir() && strings.Contains(entry.Name, ".so") {
			names = append(names, entry.Name)
		}
	}
	return names
}

// findBySOName returns the first library of the searched folders whose SONAME matches.
func (s *failedSearch) findBySOName(matches func(soname string) bool) (filetree.Path, string) {
	stem := loader.Stem(s.name)
	for _, folder := range slices.Concat(s.folders, s.configured()) {
		names := s.libraryNames.Get(folder, listLibraries)
		for _, name := range names {
			if len(names) > maxSmallFolder && !strings.HasPrefix(name, stem) {
				continue
			}
			if file := s.library(folder.Join(name)); file != nil && matches(cmp.Or(file.SOName, name)) {
				return folder.Join(name), cmp.Or(file.SOName, name)
			}
		}
	}
	return filetree.Path{}, ""
}

func (s *failedSearch) otherFileName() diagnosis {
	found, _ := s.findBySOName(func(soname string) bool { return soname == s.name })
	if found.IsZero() || found.Base() == s.name {
		return diagnosis{}
	}
	d := diagnosis{
		fmt.Sprintf("%s has that SONAME, but the loader looks for it as a file name", found),
		fmt.Sprintf("ship it under that name too: ln -s %s %s", words.ShellWord(found.Base()), words.ShellWord(found.Dir().Join(s.name).String())),
	}
	if !slices.Contains(s.folders, found.Dir()) {
		d.fix = "run ldconfig, which makes that link and enters it in the cache"
	} else if s.isBuilt() {
		d.fix = "name the file " + s.name + " in the rule that provides it"
	}
	return d
}

func (s *failedSearch) otherVersion() diagnosis {
	// Digits in the name itself mostly mark another library, as in libssl3.so and libssl.so.3.
	base := func(name string) string {
		name, _, _ = strings.Cut(name, ".so")
		return name
	}
	found, soname := s.findBySOName(func(soname string) bool { return soname != s.name && base(soname) == base(s.name) })
	if found.IsZero() && strings.ContainsAny(base(s.name), "0123456789") {
		found, soname = s.findBySOName(func(soname string) bool { return soname != s.name && loader.Stem(soname) == loader.Stem(s.name) })
	}
	if found.IsZero() {
		return diagnosis{}
	}
	return diagnosis{
		fmt.Sprintf("%s has another version of it, %s", found.Dir(), soname),
		fmt.Sprintf("build %s again against %s, or install %s beside it; a symlink would hide that their ABIs differ", s.referrer.Path.Base(), soname, s.name),
	}
}
