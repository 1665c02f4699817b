package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rules_elfcheck/internal/words"
)

// A Tree lists what one file loads.
type Tree struct {
	Version int `json:"version"`
	// Libraries are in the order of loading. The loader comes first, and those that are missing last.
	Libraries []Loaded `json:"libraries"`
	// Newest has the newest version that the file and the libraries which ship with it need, by series, such as GLIBC.
	Newest map[string]VersionNeed `json:"newest"`
	// File has the findings.
	File File `json:"file"`
}

// Loaded is one library of a Tree.
type Loaded struct {
	// Name is what NeededBy asks for.
	Name     string `json:"name"`
	NeededBy string `json:"needed_by,omitempty"`
	// Path is where the loader finds it, and is empty for one that is missing. RealPath is set where that is a symlink.
	Path     string `json:"path,omitempty"`
	RealPath string `json:"real_path,omitempty"`
	FoundBy  string `json:"found_by,omitempty"`
	// InHost marks one that the host has loaded before.
	InHost bool `json:"in_host,omitempty"`
}

// A VersionNeed is a symbol version, and the first file that needs it.
type VersionNeed struct {
	Version  string `json:"version"`
	NeededBy string `json:"needed_by"`
}

// Tree writes one line for each library, and then the file's findings.
func (t Text) Tree(tree *Tree) {
	fmt.Fprintln(t, words.Printable(tree.File.Path))
	t.Rows("host", tree.File.Host)
	var libraries, newest []string
	for i, library := range tree.Libraries {
		line := fmt.Sprintf("%d. %s: %s", i+1, library.Name, cmp.Or(library.Path, "missing"))
		if library.RealPath != "" {
			line += " -> " + library.RealPath
		}
		how := []string{library.FoundBy}
		if library.InHost {
			how = append(how, "the host has it")
		} else if library.NeededBy != tree.File.Path {
			how = append(how, "for "+library.NeededBy)
		}
		if how = slices.DeleteFunc(how, func(part string) bool { return part == "" }); len(how) > 0 {
			line += " (" + words.Some(how, len(how)) + ")"
		}
		libraries = append(libraries, line)
	}
	if libraries == nil {
		libraries = []string{"no library"}
	}
	for _, series := range slices.Sorted(maps.Keys(tree.Newest)) {
		newest = append(newest, tree.Newest[series].Version+", for "+tree.Newest[series].NeededBy)
	}
	t.Rows("loads", libraries...)
	t.Rows("newest", newest...)
	t.File(&tree.File)
}
