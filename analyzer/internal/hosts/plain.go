package hosts

import (
	"errors"
	"fmt"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

var errForAndroid = fmt.Errorf("it is for Android: %w", loader.ErrUnknownLoader)

func isForMusl(object *loader.Object) bool {
	kind, _ := loader.LibcKindOf(object.File.File)
	return kind == loader.Musl
}

// libcKindFor returns the C library that a file was linked for, or else the likeliest.
func (f *Finder) libcKindFor(s *Subject) loader.LibcKind {
	kind, known := loader.LibcKindOf(s.ELF.File)
	// Whatever a root's library was linked for, only the loader of that root can open it there.
	if known && !s.isFoundInRoot() {
		return kind
	}
	if interpreter := s.Root.Toolchain.Interpreter; !known && interpreter != "" {
		return loader.LibcKindOfLoader(interpreter)
	}
	for _, each := range []loader.LibcKind{kind, loader.Glibc, loader.Musl} {
		if _, err := f.System(s.Root).Libc(s.ELF.Header, each); !errors.As(err, new(*loader.NoLibcError)) {
			return each
		}
	}
	return kind
}

// isFoundInRoot tells a file that a scan has met in a folder that is a whole system.
func (s *Subject) isFoundInRoot() bool {
	return s.Origin == inputs.Found && s.Root.IsWhole && s.Container == nil && !s.InWheel && s.Path.Tree == s.Root.Tree
}

// A NoLoaderError says that a root has glibc for a library's machine, but not the loader that goes with it.
type NoLoaderError struct{ Loader string }

func (e *NoLoaderError) Error() string { return "its root has no " + e.Loader }

// blameRoot replaces the reason why a library has no process, where its root is broken and not just for another machine.
func (f *Finder) blameRoot(s *Subject, err error) error {
	var absent *loader.NoLibcError
	if !errors.As(err, &absent) || absent.Kind != loader.Glibc || !s.isFoundInRoot() {
		return err
	}
	for _, name := range inputs.InLibraryFolders(filetree.Path{Tree: s.Root.Tree, Name: "/"}, "libc.so.6") {
		if libc, unread := f.Files.OpenELF(name); unread == nil && loader.Compatible(libc.Header, s.ELF.Header) {
			return &NoLoaderError{loader.MachineOf(s.ELF.Header).LoaderPath(loader.Glibc)}
		}
	}
	return err
}

// plainHost starts the stand-in for a host that is not known: a program that has only the C library.
func (f *Finder) plainHost(s *Subject, libcKind loader.LibcKind) (*loader.Process, error) {
	if loader.IsForAndroid(s.ELF.File) {
		return nil, errForAndroid
	}
	system := f.System(s.Root)
	libc, err := system.Libc(s.ELF.Header, libcKind)
	if err != nil {
		return nil, f.blameRoot(s, err)
	}
	// Python, Node.js and Lua all link libm.
	if s.Plugin != nil {
		if host := system.StartPlain(libc, true); len(host.Problems) == 0 {
			return host, nil
		}
	}
	return system.StartPlain(libc, false), nil
}
