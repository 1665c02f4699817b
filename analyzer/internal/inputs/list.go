package inputs

import (
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/parallel"
)

// A List holds the files that folders, archives and images stand for.
type List struct {
	request *Request
	Files   []File
	store   archive.Store
	opened  []openedArchive
	// packed has the archives and images that were asked for.
	packed []filetree.Path
	Python PythonParts
}

// Expand lists the files that the inputs of a request stand for.
func Expand(request *Request) *List {
	inputs := request.Inputs
	list := &List{request: request, Files: make([]File, 0, len(inputs))}
	infos := make([]*filetree.Info, len(inputs))
	arePacked := make([]bool, len(inputs))
	parallel.For(len(inputs), func(i int) {
		if info, err := inputs[i].Path.Tree.Stat(inputs[i].Path.Name); err == nil {
			infos[i], arePacked[i] = &info, inputs[i].Origin == Named && image.IsPacked(inputs[i].Path, info)
		}
	})
	for i := range inputs {
		input := request.FileOf(inputs[i])
		switch {
		case len(request.Exclude) > 0 && (infos[i] == nil || !infos[i].Type.IsDir()) && request.excludes(input.Path, input.Path.Base()):
		case arePacked[i]:
			list.addPacked(input.Root, input.Path)
		case infos[i] != nil && infos[i].Type.IsDir():
			input.InEnvironment = input.Origin == Named && python.IsEnvironment(input.Path)
			list.addFolder(input)
			if input.Origin == Named {
				list.addPacked(input.Root, packedIn(request, input.Path)...)
			}
		default:
			input.Info = infos[i]
			list.Files = append(list.Files, input)
		}
	}
	list.dropOpened()
	list.addPython()
	return list
}

// Close releases the archives.
func (l *List) Close() { l.store.Close() }
