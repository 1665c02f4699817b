package hosts

import (
	"fmt"

	"rules_elfcheck/internal/loader"
)

var errForAndroid = fmt.Errorf("it is for Android: %w", loader.ErrUnknownLoader)

func isForMusl(object *loader.Object) bool {
	kind, _ := loader.LibcKindOf(object.File.File)
	return kind == loader.Musl
}

// libcKindFor returns the C library that a file was linked for, or else the likeliest.
func (f *Finder) libcKindFor(s *Subject) loader.LibcKind {
	if kind, known := loader.LibcKindOf(s.ELF.File); known {
		return kind
	}
	if interpreter := s.Root.Toolchain.Interpreter; interpreter != "" {
		return loader.LibcKindOfLoader(interpreter)
	}
	system := f.System(s.Root)
	if _, err := system.Libc(s.ELF.Header, loader.Glibc); err != nil {
		if _, err := system.Libc(s.ELF.Header, loader.Musl); err == nil {
			return loader.Musl
		}
	}
	return loader.Glibc
}

// plainHost starts the stand-in for a host that is not known: a program that has only the C library.
func (f *Finder) plainHost(s *Subject, libcKind loader.LibcKind) (*loader.Process, error) {
	if loader.IsForAndroid(s.ELF.File) {
		return nil, errForAndroid
	}
	system := f.System(s.Root)
	libc, err := system.Libc(s.ELF.Header, libcKind)
	if err != nil {
		return nil, err
	}
	// Python, Node.js and Lua all link libm.
	if s.Plugin != nil {
		if host := system.StartPlain(libc, true); len(host.Problems) == 0 {
			return host, nil
		}
	}
	return system.StartPlain(libc, false), nil
}
