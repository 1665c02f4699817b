package inputs

import (
	"path"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/loader"
)

// A Root is a file system, and the environment in which programs start in it. Files share a root by its address.
type Root struct {
	// Tree resolves absolute paths, and WorkingFolder relative ones.
	Tree          filetree.Tree
	WorkingFolder filetree.Path
	// IsWhole says that the tree is all of a system other than this machine, so what it lacks will be lacking.
	IsWhole     bool
	LibraryPath []filetree.Path
	Preloads    []loader.Preload
	Toolchain   loader.Toolchain
	// Image is set where the tree is a container image, or lies over one.
	Image *image.Image
}

// A File is one file to check.
type File struct {
	Input
	Root *Root
	// Top is the folder whose scan found the file, or the top of a root in that folder.
	Top filetree.Path
	// Info is set where the file's type is known already.
	Info *filetree.Info
	// Err is why a folder or an archive could not be listed, or a symlink followed.
	Err error
	// InEnvironment marks a file of a Python environment that the user named as a whole.
	InEnvironment bool
	InWheel       bool
	// Container is set for a file of an image, or of an archive that is no wheel.
	Container *Container
	// IsCommand marks a file that an image's command needs, and IsFailedCommand the one that keeps it from starting.
	IsCommand, IsFailedCommand bool
	// WheelTag is set where the name of the file's wheel has a platform.
	WheelTag *python.WheelTag
	// PythonSite is set where the scan has found the environment that imports from the file's folder.
	PythonSite *python.Site
	// IsOuter marks a file that was not scanned, but that such an environment reaches out to.
	IsOuter bool
}

// DefaultRoot returns the root of the files that bring none of their own. Its first call must not be concurrent.
func (r *Request) DefaultRoot() *Root {
	if r.root == nil {
		r.root = &Root{Tree: r.Root, IsWhole: r.RootIsWhole, WorkingFolder: r.WorkingFolder, LibraryPath: r.LibraryPath, Preloads: r.Preloads, Toolchain: r.Toolchain}
		if r.RootImage != nil {
			r.root.addEnvironmentOf(r.RootImage)
		}
	}
	return r.root
}

// FileOf takes an input for a single file in the default root.
func (r *Request) FileOf(input Input) File { return File{Input: input, Root: r.DefaultRoot()} }

// PathInRoot returns the file's name in its root, unless that is this machine.
func (f *File) PathInRoot() string {
	if (f.Root.IsWhole || f.Container != nil) && f.Path.Tree == f.Root.Tree {
		return path.Clean(f.Path.Name)
	}
	return ""
}

// IsForPython reports whether only Python code would load the file.
func (f *File) IsForPython() bool {
	_, installed := python.InstalledSite(f.Path)
	return f.ForPython || installed
}

// IsOptional tells, by its place and name alone, a file in a Python package that no import would load.
func (f *File) IsOptional() bool {
	if f.Origin == Named || f.Err != nil {
		return false
	}
	name, importable := python.ParseFileName(f.Path)
	return f.IsForPython() && (!importable || name.MayBeLibrary())
}
