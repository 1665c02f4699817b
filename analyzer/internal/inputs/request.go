// Package inputs turns what a caller names into the files to check, each with its root and its role.
package inputs

import (
	"errors"
	"fmt"
	"path"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// An Origin says how a file came to be checked, which decides how much is taken for granted.
type Origin int

// The origins.
const (
	// Named is a file, folder, archive or image that the user gave.
	Named Origin = iota
	// Found is a file in a folder, an archive or an image. Only its name or its content says that it is native code.
	Found
	// Linked is the output of a link. It may yet be renamed.
	Linked
	// Data is a prebuilt file, which the code that loads it may give its libraries.
	Data
)

// An Input is something to check.
type Input struct {
	Path   filetree.Path
	Origin Origin
	// ForPython marks a file that only Python code would load.
	ForPython bool
	// Downgrade, if set, says why all but a missing builtin is only a warning for this file.
	Downgrade string
	// LinkInputs are what the file was linked from, and the libraries that lie near it.
	LinkInputs []LinkInput
	// Originals are files that are checked elsewhere, and of which this one may be a copy.
	Originals []filetree.Path
}

// A LinkInput is an object file, an archive or a shared object.
type LinkInput struct {
	Path  filetree.Path
	Label string
	// Lazy marks one that a link takes only if it needs something from it.
	Lazy bool
}

// A Request is a set of inputs, and the system in which they will load.
type Request struct {
	Inputs []Input

	// Root resolves absolute paths, and WorkingFolder relative ones.
	Root          filetree.Tree
	WorkingFolder filetree.Path
	LibraryPath   []filetree.Path
	Preloads      []loader.Preload
	Toolchain     loader.Toolchain
	// RootIsWhole says that Root is all of the system that the files will run on, and is not this machine.
	RootIsWhole bool
	// RootImage is set where Root is the file system of an image, whose environment then applies too.
	RootImage *image.Image
	// Blobs are files that an image's layout may refer to, and not hold.
	Blobs []filetree.Path

	// RootIsPartial says that Root is only what a compiler links against, and not a whole system.
	RootIsPartial bool

	// Hosts are the programs that load the libraries. Each library is checked in the one that fits it best.
	Hosts []filetree.Path
	// Python is the host of the extension modules that it could load. It runs in PythonRoot, if that is set.
	Python     filetree.Path
	PythonRoot filetree.Tree
	// PythonPath has the folders of sys.path, where they do not lie in one environment, as under Bazel.
	PythonPath []filetree.Path
	// Instrumented says that any host has the sanitizer and coverage runtimes.
	Instrumented bool

	// Runtimes are the candidate providers. The known ones in RuntimeFolders are added
	// or, with FindRuntimes, those of the installed compilers.
	Runtimes       []runtimes.Candidate
	RuntimeFolders []filetree.Path
	FindRuntimes   bool

	// Links are those of a build that have libraries with state in them.
	Links []Link

	// Allow holds globs of the symbols and libraries to accept.
	Allow []string
	// MaxGlibc is the newest release that files may need, such as "2.28".
	MaxGlibc string
	// Exclude holds globs of the paths to leave out.
	Exclude []string
	// FailOn holds the kinds of finding whose warnings count as errors, or "all".
	FailOn []string

	Hints Hints
	// Progress, if set, is called from any goroutine as files are finished.
	Progress func(done, total int)
	// KeepMapped leaves the files mapped, which saves time for a command that is about to exit.
	KeepMapped bool

	root       *Root
	pythonPath *python.Environment
}

// Hints tell the user, in the caller's terms, how to supply what the check lacks.
type Hints struct {
	Host, Python, Sysroot, Allow, LibraryPath, Undeclared string
}

// CheckGlob returns an error for a glob that Allow cannot hold.
func CheckGlob(glob string) error {
	if _, err := path.Match(glob, ""); err != nil || glob == "" {
		return fmt.Errorf("%q is not a glob", glob)
	}
	return nil
}

// CheckRelease returns an error for a text that MaxGlibc cannot hold.
func CheckRelease(release string) error {
	if _, ok := loader.ParseRelease(release); !ok {
		return errors.New("want a release such as 2.28")
	}
	return nil
}

// Allows reports whether any of a thing's names is accepted.
func (r *Request) Allows(names ...string) bool {
	for _, glob := range r.Allow {
		for _, name := range names {
			if name != "" && matchText(glob, name) {
				return true
			}
		}
	}
	return false
}
