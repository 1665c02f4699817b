package inputs

import (
	"path"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A List holds the files that folders and wheels stand for.
type List struct {
	Files  []File
	wheels []*filetree.Wheel
}

// Expand lists the files that the inputs of a request stand for.
func Expand(request *Request) *List {
	inputs := request.Inputs
	list := &List{Files: make([]File, 0, len(inputs))}
	infos := make([]*filetree.Info, len(inputs))
	parallel.For(len(inputs), func(i int) {
		if info, err := inputs[i].Path.Tree.Stat(inputs[i].Path.Name); err == nil {
			infos[i] = &info
		}
	})
	for i := range inputs {
		input := request.FileOf(inputs[i])
		switch {
		case infos[i] != nil && infos[i].Type.IsDir():
			input.InEnvironment = input.Origin == Named && python.IsEnvironment(input.Path)
			list.addFolder(input)
			list.addWheelsIn(input)
		case input.Origin == Named && strings.HasSuffix(input.Path.Name, ".whl"):
			list.addWheel(input)
		default:
			input.Info = infos[i]
			list.Files = append(list.Files, input)
		}
	}
	return list
}

// addWheelsIn takes those of a folder such as dist. Deeper ones are mostly caches and test data.
func (l *List) addWheelsIn(folder File) {
	if folder.Origin != Named {
		return
	}
	for _, wheel := range filetree.Glob(folder.Path, "*.whl") {
		if !wheel.IsDir() {
			l.addWheel(File{Input: Input{Path: wheel}, Root: folder.Root})
		}
	}
}

func (l *List) addWheel(input File) {
	wheel, err := filetree.OpenWheel(input.Path.String())
	if err != nil {
		input.Err = err
		l.Files = append(l.Files, input)
		return
	}
	l.wheels = append(l.wheels, wheel)
	input.Path, input.ForPython, input.InWheel = wheel.Top(), true, true
	l.addFolder(input)
}

func (l *List) addFolder(folder File) {
	each := folder
	each.ForPython = each.ForPython || each.InEnvironment
	if each.Origin == Named {
		each.Origin = Found
	}
	filetree.Walker{
		Enter: func(name string) bool { return name != "__pycache__" && name != ".git" && name != "terminfo" },
		Visit: func(file filetree.Path, isSymlink bool) {
			if mayBeLinked(file.Base()) && (!isSymlink || !isAlias(file)) {
				each.Path = file
				l.Files = append(l.Files, each)
			}
		},
		Fail: func(folder filetree.Path, err error) {
			l.Files = append(l.Files, File{Input: Input{Path: folder}, Root: each.Root, Err: err})
		},
	}.Walk(folder.Path)
}

// mayBeLinked spares opening the sources and build leftovers that make up most of a tree.
func mayBeLinked(name string) bool {
	switch path.Ext(name) {
	case ".py", ".pyc", ".pyi", ".pyx", ".pxd", ".c", ".cc", ".cpp", ".h", ".hpp", ".txt", ".json", ".html", ".gz",
		".md", ".rst", ".csv", ".xml", ".yaml", ".js", ".css", ".png", ".svg", ".mo", ".pc", ".cmake", ".tcl",
		".o", ".a", ".ko", ".debug":
		return false
	}
	return true
}

// isAlias reports whether a symlink is another name for a file of the same folder, such as
// libz.so for libz.so.1.2. It has the same $ORIGIN, and so the same fate. To Python, its name counts.
func isAlias(link filetree.Path) bool {
	if name, ok := python.ParseFileName(link); ok && (name.IsTagged() || !strings.HasPrefix(name.Module, "lib")) {
		return false
	}
	target, err := link.Tree.Readlink(link.Name)
	return err == nil && !strings.Contains(target, "/")
}

// Close releases the archives.
func (l *List) Close() {
	for _, wheel := range l.wheels {
		wheel.Close()
	}
}
