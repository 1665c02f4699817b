package inputs

import (
	"cmp"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/loader"
)

func (u *unpacking) addImages(top filetree.Path, name string) error {
	images, err := image.Read(u.reader, image.Source{Top: top, Name: name, Blobs: u.request.Blobs})
	for _, each := range images {
		err = cmp.Or(err, u.addImage(each))
	}
	return err
}

// addEnvironmentOf adds what an image's Env tells the loader to a root that is that image.
func (r *Root) addEnvironmentOf(i *image.Image) {
	r.Image, r.LibraryPath, r.Preloads = i, slices.Clip(r.LibraryPath), slices.Clip(r.Preloads)
	if list := i.Getenv("LD_LIBRARY_PATH"); list != "" {
		for folder := range strings.SplitSeq(strings.ReplaceAll(list, ";", ":"), ":") {
			location := i.Locate(cmp.Or(folder, "."))
			if strings.HasPrefix(folder, "$") {
				location.Name = folder // The loader expands it.
			}
			r.LibraryPath = append(r.LibraryPath, location)
		}
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(i.Getenv("LD_PRELOAD"), ":", " ")) {
		r.Preloads = append(r.Preloads, loader.Preload{Name: name})
	}
}

// addImage lists the command first, and then every other file that may hold native code.
func (u *unpacking) addImage(i *image.Image) error {
	// What the request adds to the environment is kept, as with docker run --env, but nothing of its root.
	settings := Root{Tree: u.request.Root, LibraryPath: u.request.LibraryPath, Preloads: u.request.Preloads}
	root := settings.movedTo(i.Tree)
	root.IsWhole, root.WorkingFolder = true, i.WorkingFolder()
	root.addEnvironmentOf(i)
	container := &Container{Tree: i.Tree, Image: i, Command: i.Start(), listed: map[string]bool{}}
	each := File{Input: Input{Origin: Found}, Root: root, Top: container.top(), Container: container, IsCommand: true}
	if failure := container.Command.Failure; failure != nil {
		failed := each
		failed.Path, failed.IsFailedCommand = cmp.Or(failure.File, container.top()), true
		u.Files, container.listed[failed.Path.Real().Name] = append(u.Files, failed), true
	}
	for _, program := range container.Command.Programs {
		if each.Path = program.Real(); !container.listed[each.Path.Name] {
			u.Files, container.listed[each.Path.Name] = append(u.Files, each), true
		}
	}
	u.addFolder(File{Input: Input{Path: container.top()}, Root: root, Container: container})
	jars := &unpacking{List: &List{request: u.request}, root: root, reader: u.reader, image: i}
	err := jars.addNested(container, 0)
	jars.dropForeignCopies()
	u.Files = append(u.Files, jars.Files...)
	return err
}

// showsInImage leaves out symlinks, which have the fate of their targets, but for Python, which goes by their names.
func (c *Container) showsInImage(e entry) bool {
	if e.isSymlink && !isPythonMarker(e.Path) {
		name, isImportable := python.ParseFileName(e.Path)
		return isImportable && name.IsTagged()
	}
	return !c.listed[e.Name] && !archive.IsJar(e.Name)
}

// InImage reports whether the file is part of an image that is being checked.
func (f *File) InImage() bool { return f.Container != nil && f.Container.Image != nil }

// Layer describes the layer of an image that brought the file, or is empty.
func (f *File) Layer() string {
	if i := f.Root.Image; i != nil && f.Path.Tree == i.Tree && f.Path.Name != "/" {
		if layer, ok := i.LayerOf(f.Path.Name); ok {
			return layer.String()
		}
	}
	return ""
}
