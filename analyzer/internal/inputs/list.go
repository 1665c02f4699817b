package inputs

import (
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A List holds the files that folders and wheels stand for.
type List struct {
	request *Request
	Files   []File
	wheels  []*filetree.Wheel
	Python  PythonParts
}

// Expand lists the files that the inputs of a request stand for.
func Expand(request *Request) *List {
	inputs := request.Inputs
	list := &List{request: request, Files: make([]File, 0, len(inputs))}
	infos := make([]*filetree.Info, len(inputs))
	parallel.For(len(inputs), func(i int) {
		if info, err := inputs[i].Path.Tree.Stat(inputs[i].Path.Name); err == nil {
			infos[i] = &info
		}
	})
	for i := range inputs {
		input := request.FileOf(inputs[i])
		switch {
		case len(request.Exclude) > 0 && request.excludes(input.Path, input.Path.Base()):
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
	list.addPython()
	return list
}

// addWheelsIn takes those of a folder such as dist. Deeper ones are mostly caches and test data.
func (l *List) addWheelsIn(folder File) {
	if folder.Origin != Named {
		return
	}
	for _, wheel := range filetree.Glob(folder.Path, "*.whl") {
		if !wheel.IsDir() && !l.request.excludes(wheel, wheel.Base()) {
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
	input.WheelTag = python.ParseWheelTag(input.Path.Base())
	input.Path, input.ForPython, input.InWheel = wheel.Top(), true, true
	l.addFolder(input)
}

// Close releases the archives.
func (l *List) Close() {
	for _, wheel := range l.wheels {
		wheel.Close()
	}
}
