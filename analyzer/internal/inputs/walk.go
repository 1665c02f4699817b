package inputs

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// walk returns the names below a folder that are worth a look.
func walk(top filetree.Path, container *Container, excludes func(filetree.Path) bool) (entries []entry) {
	add := func(e entry) {
		if container.shows(e) && !excludes(e.Path) {
			entries = append(entries, e)
		}
	}
	filetree.Walker{
		List:  lister(top),
		Enter: func(name string) bool { return name != "__pycache__" && name != ".git" && name != "terminfo" },
		Skip: func(folder filetree.Path) bool {
			isOfSystem := isOfKernel(folder) || strings.HasSuffix(folder.Name, "/usr/share/zoneinfo")
			return (container == nil || container.Image != nil) && isOfSystem || excludes(folder)
		},
		Visit: func(file filetree.Path, _ bool) { add(entry{Path: file}) },
		Link:  func(link filetree.Path) { add(entry{Path: link, isSymlink: true}) },
		Fail:  func(folder filetree.Path, err error) { add(entry{Path: folder, err: err}) },
	}.Walk(top)
	return entries
}

// lister drops the files that cannot matter as each folder is listed, which is done on every core.
func lister(top filetree.Path) func(string) ([]filetree.Entry, error) {
	list := memberLister(top)
	return func(name string) ([]filetree.Entry, error) {
		entries, err := list(name)
		folder := filetree.Path{Tree: top.Tree, Name: name}
		return slices.DeleteFunc(entries, func(e filetree.Entry) bool {
			return e.Type != fs.ModeDir && !mayBeNative(e.Name) && !mayShipCode(e.Name) && !(isSource(e.Name) && isCommand(folder.Join(e.Name)))
		}), err
	}
}

// isOfKernel tells a system's /dev, /proc and /sys, which hold no files of their own.
func isOfKernel(folder filetree.Path) bool {
	name := folder.Base()
	return (name == "dev" || name == "proc" || name == "sys") && folder.Dir().Join("proc").IsDir() && folder.Dir().Join("etc").IsDir()
}

// mayBeNative spares opening the sources and build leftovers that make up most of a tree.
func mayBeNative(name string) bool {
	switch path.Ext(name) {
	case ".py", ".pyc", ".pyi", ".pyx", ".pxd", ".c", ".cc", ".cpp", ".h", ".hpp", ".txt", ".json", ".html", ".gz",
		".md", ".rst", ".csv", ".xml", ".yaml", ".js", ".css", ".png", ".svg", ".mo", ".pc", ".cmake", ".tcl",
		".go", ".rs", ".java", ".class", ".ts", ".map", ".pm", ".pod", ".vim", ".el", ".sql", ".s", ".bc", ".yml", ".toml", ".crt", ".pem",
		".conf", ".ini", ".service", ".properties", ".pom", ".ph", ".msg", ".proto", ".golden",
		".o", ".a", ".ko", ".debug":
		return false
	}
	return true
}
