package inputs

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/parallel"
)

// A Container is the archive or image that a file came in.
type Container struct {
	Tree *filetree.Unpacked
	// Image is set for an image, which also has a Command, and for a jar in one.
	Image   *image.Image
	Command image.Command
	// listed holds the files of the command.
	listed map[string]bool
	// IsPackage marks a deb.
	IsJar, IsPackage bool
}

// memberLister keeps a walk to an archive's own files, and sorts out data by its first bytes, so that
// the millions of members that there may be never become files of the scan. Any other tree lists itself.
func memberLister(top filetree.Path) func(string) ([]filetree.Entry, error) {
	tree, isUnpacked := top.Tree.(*filetree.Unpacked)
	if !isUnpacked {
		return top.Tree.List
	}
	return func(name string) ([]filetree.Entry, error) {
		entries, err := tree.ListMembers(name)
		buffer := make([]byte, len(elf.ELFMAG))
		return slices.Clone(slices.DeleteFunc(entries, func(e filetree.Entry) bool {
			file := filetree.Path{Tree: tree, Name: name}.Join(e.Name)
			if e.Type != 0 || elffile.IsLibraryName(e.Name) || isPythonMarker(file) || isSource(e.Name) {
				return false
			}
			if !mayBeNative(e.Name) {
				return true
			}
			// One that cannot be read stays, and is reported.
			head, err := tree.Head(file.Name, buffer)
			return err == nil && !elffile.IsELF(head) && !execve.IsScript(head)
		})), err
	}
}

// shows reports whether a name that a walk has met in a container is worth a look.
func (c *Container) shows(e entry) bool {
	switch {
	case c == nil:
		return true
	case c.IsJar:
		return !e.isSymlink && !archive.HasName(e.Name)
	case c.Image != nil:
		return c.showsInImage(e)
	}
	// A folder is walked under its own name, and what the base has is not the archive's.
	return !archive.HasName(e.Name) && (!e.isSymlink || !e.Exists() || c.Tree.Owns(e.Name) && !e.IsDir())
}

// packedIn returns the archives and images at the top of a folder such as dist. Deeper ones are
// mostly caches and test data.
func packedIn(request *Request, folder filetree.Path) (packed []filetree.Path) {
	entries, _ := folder.Tree.List(folder.Name)
	for _, entry := range entries {
		child := folder.Join(entry.Name)
		if request.excludes(child, entry.Name) {
			continue
		}
		if !archive.HasName(entry.Name) {
			if entry.Type.IsDir() && child.Join(image.LayoutMarker).Exists() {
				packed = append(packed, child)
			}
			continue
		}
		// A link that leads nowhere is kept, so that it is reported.
		if info, err := child.Tree.Stat(child.Name); err != nil || image.IsPacked(child, info) && (entry.Type != fs.ModeSymlink || !isArchiveAlias(child)) {
			packed = append(packed, child)
		}
	}
	return packed
}

// isArchiveAlias reports whether a symlink is another name for an archive of the same folder.
func isArchiveAlias(link filetree.Path) bool {
	target, err := link.Tree.Readlink(link.Name)
	return err == nil && !strings.Contains(target, "/") && archive.HasName(target)
}

// addPacked adds the files of archives and images. One that cannot be read in full is refused as a whole.
func (l *List) addPacked(root *Root, packed ...filetree.Path) {
	l.packed = append(l.packed, packed...)
	found := make([]List, len(packed))
	parallel.For(len(packed), func(i int) {
		found[i].request = l.request
		u := &unpacking{List: &found[i], root: root, reader: archive.NewReader(&l.store)}
		if err := filetree.Guard(func() error { return u.add(packed[i], 0) }); err != nil {
			found[i].Files = []File{{Input: Input{Path: packed[i]}, Root: root, Err: err}}
		} else {
			u.dropForeignCopies()
			// An image needs none of its jars to start.
			if !slices.ContainsFunc(u.Files, func(file File) bool { return file.InImage() }) {
				found[i].opened = []openedArchive{{File{Input: Input{Path: packed[i]}, Root: root}, u.reader}}
			}
		}
	})
	for i := range found {
		l.Files, l.opened = append(l.Files, found[i].Files...), append(l.opened, found[i].opened...)
	}
}

type openedArchive struct {
	File
	reader *archive.Reader
}

// Unread returns the archives of which a stage has asked for a member that could not be unpacked, each with that error.
func (l *List) Unread() (archives []File) {
	for _, each := range l.opened {
		if each.Err = each.reader.Unread(); each.Err != nil {
			archives = append(archives, each.File)
		}
	}
	return archives
}

// An unpacking lists one archive or image, and the archives in it.
type unpacking struct {
	*List
	root   *Root
	reader *archive.Reader
	system *jvmSystem
	// image is set while the jars of an image are listed.
	image *image.Image
}

var errTooDeep = archive.LimitError(fmt.Sprintf("its archives nest deeper than the limit of %d", archive.MaxNesting))

func (u *unpacking) add(file filetree.Path, depth int) error {
	name := file.String()
	if file.IsDir() {
		return u.addImages(file, name)
	}
	if depth > archive.MaxNesting {
		return errTooDeep
	}
	content, err := u.reader.Store.Map(file)
	if err != nil {
		return err
	}
	if archive.IsWheel(file.Name) {
		return u.addWheel(file, content)
	}
	opened, err := u.reader.Read(file.Name, content)
	if err != nil {
		return err
	}
	if top, isImage := image.TopOf(opened); isImage {
		return u.addImages(top, name)
	}
	container := &Container{IsJar: archive.IsJar(file.Name), IsPackage: opened.IsPackage, Image: u.image}
	root, err := u.unpack(opened, container, name)
	if err != nil {
		return err
	}
	first := len(u.Files)
	u.addFolder(File{Input: Input{Path: container.top()}, Root: root, Container: container})
	if container.IsJar {
		u.sortOutJar(first)
	}
	return u.addNested(container, depth)
}

func (c *Container) top() filetree.Path { return filetree.Path{Tree: c.Tree, Name: "/"} }

func (u *unpacking) addWheel(wheel filetree.Path, content []byte) error {
	tree, err := u.reader.ReadWheel(wheel.String(), content)
	if err == nil {
		top := Input{Path: archive.WheelTop(tree), ForPython: true}
		u.addFolder(File{Input: top, Root: u.root, InWheel: true, WheelTag: python.ParseWheelTag(wheel.Base())})
	}
	return err
}

// unpack lays an archive over the root. A jar is not unpacked there: a program extracts its
// libraries to a folder of its own. An archive of a whole root lies over nothing, unless a sysroot is named.
func (u *unpacking) unpack(opened archive.Archive, container *Container, name string) (root *Root, err error) {
	base := u.root.Tree
	if container.IsJar || !u.root.IsWhole && !opened.IsPackage && isWholeRoot(opened) {
		base = nil
	}
	if container.Tree, err = opened.Unpack(base, func(member string) string { return name + member }); err != nil || container.IsJar {
		return u.root, err
	}
	root = u.root.movedTo(container.Tree)
	root.IsWhole = root.IsWhole || base == nil
	return root, nil
}

// isWholeRoot reports whether an archive has a loader where programs look for one.
func isWholeRoot(opened archive.Archive) bool {
	var interpreters []string
	for _, member := range opened.Members {
		if interpreter, ok := loader.UsualInterpreter(path.Base(member.Name)); ok {
			interpreters = append(interpreters, interpreter)
		}
	}
	if interpreters == nil {
		return false
	}
	alone, err := opened.Unpack(nil, path.Clean)
	return err == nil && slices.ContainsFunc(interpreters, alone.Owns)
}

// movedTo returns a root like r in another tree, where the absolute paths of its settings then lead.
func (r *Root) movedTo(tree filetree.Tree) *Root {
	move := func(file filetree.Path) filetree.Path {
		if moved := (filetree.Path{Tree: tree, Name: file.Name}); path.IsAbs(file.Name) && moved.Exists() && (file.Tree == r.Tree || !file.Exists()) {
			return moved
		}
		return file
	}
	moved := *r
	moved.Tree, moved.WorkingFolder, moved.LibraryPath, moved.Preloads = tree, move(r.WorkingFolder), nil, nil
	for _, folder := range r.LibraryPath {
		moved.LibraryPath = append(moved.LibraryPath, move(folder))
	}
	for _, preload := range r.Preloads {
		preload.Path = move(preload.Path)
		moved.Preloads = append(moved.Preloads, preload)
	}
	return &moved
}

// addNested opens the archives at the top of an archive, as in a folder, and jars at any depth.
func (u *unpacking) addNested(container *Container, depth int) (err error) {
	excludes := func(file filetree.Path) bool { return u.request.excludes(file, file.Name[1:]) }
	filetree.Walker{
		List: container.Tree.ListMembers, Skip: excludes, Link: func(filetree.Path) {},
		Visit: func(file filetree.Path, _ bool) {
			isLayout := file.Base() == image.LayoutMarker
			if isLayout {
				file = file.Dir()
			}
			isAtTop := file.Dir().Name == "/" && !container.IsJar && container.Image == nil
			if err != nil || !(archive.IsJar(file.Name) && !isTestData(file.Name) || isAtTop && (isLayout || archive.HasName(file.Name))) || excludes(file) {
				return
			}
			err = u.add(file, depth+1)
			// An image may start although one of its jars is damaged.
			if err != nil && container.Image != nil && !errors.As(err, new(*archive.TemporaryError)) {
				u.Files, err = append(u.Files, File{Input: Input{Path: file, Origin: Found}, Root: u.root, Container: container, Err: err}), nil
			}
			err = archive.At("member "+file.Name[1:], err)
		},
	}.Walk(container.top())
	return err
}

// InContainer takes an absolute path for that of the file's archive or image, if that has such a file.
func (f *File) InContainer(file filetree.Path) filetree.Path {
	if inside := (filetree.Path{Tree: f.Root.Tree, Name: file.Name}); f.Container != nil && path.IsAbs(file.Name) && inside.Exists() {
		return inside
	}
	return file
}

// isTestData tells a file by the folders that projects keep such files in.
func isTestData(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return slices.Contains([]string{"testdata", "test_data", "test-data", "fixtures", "__fixtures__"}, folder)
	})
}

// IsTestData reports whether a file lies in a folder of test data.
func (f *File) IsTestData() bool { return isTestData(f.Path.Name) }

// dropForeignCopies leaves out a jar's libraries for other systems, where there are some for this one.
func (u *unpacking) dropForeignCopies() {
	isForeign := func(file File) bool { return errors.As(file.Err, new(*ForeignError)) }
	if u.system != nil && u.system.isServed {
		u.Files = slices.DeleteFunc(u.Files, isForeign)
	}
}
