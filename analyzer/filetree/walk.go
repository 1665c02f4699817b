package filetree

import (
	"io/fs"
	"path"
	"strings"
)

// A Walker visits the regular files below a folder, in order of name. It follows symlinks to
// files, which is all that a runfiles tree holds, but not those to folders.
type Walker struct {
	// Enter, if set, says whether to descend into a folder of that name.
	Enter func(name string) bool
	// Visit gets each file, and whether its name is a symlink.
	Visit func(file Path, isSymlink bool)
	// Fail, if set, gets each folder that cannot be listed.
	Fail func(folder Path, err error)
}

// Walk visits what lies below folder.
func (w Walker) Walk(folder Path) {
	entries, err := folder.Tree.List(folder.Name)
	if err != nil && w.Fail != nil {
		w.Fail(folder, err)
	}
	for _, entry := range entries {
		child := folder.Join(entry.Name)
		switch entry.Type {
		case 0:
			w.Visit(child, false)
		case fs.ModeDir:
			if w.Enter == nil || w.Enter(entry.Name) {
				w.Walk(child)
			}
		case fs.ModeSymlink:
			if info, err := child.Tree.Stat(child.Name); err == nil && info.Type.IsRegular() {
				w.Visit(child, true)
			}
		}
	}
}

// Glob returns what exists below folder and matches pattern, element by element.
func Glob(folder Path, pattern string) []Path {
	element, rest, hasRest := strings.Cut(pattern, "/")
	var children []Path
	if strings.ContainsAny(element, "*?[") {
		entries, _ := folder.Tree.List(folder.Name)
		for _, entry := range entries {
			if matched, _ := path.Match(element, entry.Name); matched {
				children = append(children, folder.Join(entry.Name))
			}
		}
	} else if child := folder.Join(element); hasRest || child.Exists() {
		children = []Path{child}
	}
	if !hasRest {
		return children
	}
	var found []Path
	for _, child := range children {
		found = append(found, Glob(child, rest)...)
	}
	return found
}
