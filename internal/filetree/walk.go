package filetree

import (
	"io/fs"
	"path"
	"strings"

	"rules_elfcheck/internal/parallel"
)

// A Walker visits the regular files below a folder, in order of name. It follows symlinks to
// files, which is all that a runfiles tree holds, but not those to folders.
type Walker struct {
	// List, if set, lists each folder in place of its tree.
	List func(name string) ([]Entry, error)
	// Enter, if set, says whether to descend into a folder of that name.
	Enter func(name string) bool
	// Skip, if set, leaves out a folder by its path.
	Skip func(folder Path) bool
	// Link, if set, gets each symlink in place of Visit, wherever it leads.
	Link func(link Path)
	// Visit gets each file, and whether its name is a symlink.
	Visit func(file Path, isSymlink bool)
	// Fail, if set, gets each folder that cannot be listed.
	Fail func(folder Path, err error)
}

// A listing is a folder's entries, and the listings of the subfolders that are entered.
type listing struct {
	folder  Path
	entries []Entry
	err     error
	below   []*listing
}

// Walk visits what lies below folder. Only Enter and Skip may be called from several goroutines.
func (w Walker) Walk(folder Path) {
	top := &listing{folder: folder}
	for level := []*listing{top}; len(level) > 0; {
		parallel.For(len(level), func(i int) { w.list(level[i]) })
		var next []*listing
		for _, each := range level {
			next = append(next, each.below...)
		}
		level = next
	}
	w.visit(top)
}

func (w Walker) list(l *listing) {
	list := w.List
	if list == nil {
		list = l.folder.Tree.List
	}
	l.entries, l.err = list(l.folder.Name)
	for _, entry := range l.entries {
		if entry.Type == fs.ModeDir && (w.Enter == nil || w.Enter(entry.Name)) {
			if folder := l.folder.Join(entry.Name); w.Skip == nil || !w.Skip(folder) {
				l.below = append(l.below, &listing{folder: folder})
			}
		}
	}
}

func (w Walker) visit(l *listing) {
	if l.err != nil && w.Fail != nil {
		w.Fail(l.folder, l.err)
	}
	for _, entry := range l.entries {
		switch child := l.folder.Join(entry.Name); {
		case entry.Type == 0:
			w.Visit(child, false)
		case len(l.below) > 0 && l.below[0].folder == child:
			w.visit(l.below[0])
			l.below = l.below[1:]
		case entry.Type == fs.ModeSymlink && w.Link != nil:
			w.Link(child)
		case entry.Type == fs.ModeSymlink:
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
