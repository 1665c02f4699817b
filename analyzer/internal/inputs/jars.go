package inputs

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A ForeignError says that a jar has libraries only for other systems than the root.
type ForeignError struct{ system string }

func (e *ForeignError) Error() string { return "it is for another system than " + e.system }

// A jvmSystem is the machine and C library that a JVM in the root would be built for. A jar
// carries a library for each system, and the JVM loads only its own.
type jvmSystem struct {
	// isKnown is false for a root with no program to tell by.
	isKnown  bool
	header   elffile.Header
	libcKind loader.LibcKind
	// isServed says that some jar had a library for it.
	isServed bool
}

func systemOf(root *Root) *jvmSystem {
	system := &jvmSystem{}
	top := filetree.Path{Tree: root.Tree, Name: "/"}
	for _, pattern := range []string{"bin/sh", strings.TrimPrefix(root.Toolchain.Interpreter, "/"), "lib64/ld-*.so*", "lib/ld-*.so*"} {
		for _, sample := range filetree.Glob(top, pattern) {
			// One that cannot be read leaves the question to the next.
			_ = sample.Use(func(content []byte) {
				if file, err := elffile.Parse(content); err == nil && (file.Interpreter != "" || pattern != "bin/sh") {
					system.isKnown, system.header = true, file.Header
					if system.libcKind = loader.LibcKindOfLoader(sample.Name); file.Interpreter != "" {
						system.libcKind = loader.LibcKindOfLoader(file.Interpreter)
					}
				}
			})
			if system.isKnown {
				return system
			}
		}
	}
	return system
}

func (s *jvmSystem) String() string {
	if !s.isKnown {
		return "Linux"
	}
	return fmt.Sprintf("%s on %s", s.libcKind, loader.MachineName(s.header))
}

// otherSystems are the folders that jars keep libraries for other ELF systems in. Their headers often say nothing.
var otherSystems = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[/_.-])(android|(free|open|net)bsd|dragonfly(bsd)?|solaris|sunos|aix|hp-?ux|ohos)([/_.-]|$)`)
})

func (s *jvmSystem) loads(file *elffile.File) bool {
	for _, needed := range file.Dependencies {
		if strings.HasPrefix(needed.Name, "libc.so.") && needed.Name != "libc.so.6" {
			return false
		}
	}
	kind, known := loader.LibcKindOf(file)
	return !loader.IsForAndroid(file) && !(s.isKnown && known && kind != s.libcKind)
}

// isNative leaves a member that cannot be read to the check, which then says why.
func (s *jvmSystem) isNative(file filetree.Path, head []byte) bool {
	header, err := elffile.ParseHeader(head)
	if err != nil {
		return true
	}
	if !header.IsForLinux() || s.isKnown && !loader.Compatible(header, s.header) {
		return false
	}
	isNative := true
	_ = file.Use(func(content []byte) {
		if parsed, err := elffile.Parse(content); err == nil {
			_, namesLibc := loader.LibcKindOf(parsed)
			isNative = s.loads(parsed) && (namesLibc || !otherSystems().MatchString(file.Name))
		}
	})
	return isNative
}

// sortOutJar keeps, of the files from first on, those that may be native code, and marks the ones for other systems.
func (u *unpacking) sortOutJar(first int) {
	const headerSize = 64
	kept, buffer := u.Files[:first], make([]byte, headerSize)
	for _, file := range u.Files[first:] {
		head, err := file.Path.Tree.Head(file.Path.Name, buffer)
		// AIX's libraries are named .so too.
		if err == nil && !elffile.IsELF(head) && (!elffile.IsLibraryName(file.Path.Base()) || !strings.Contains(strings.ToLower(file.Path.Name), "linux") && isBinary(head)) {
			continue
		}
		if u.system == nil {
			u.system = systemOf(u.root)
		}
		switch {
		case err != nil:
			file.Err = err
		case u.system.isNative(file.Path, head):
			u.system.isServed = true
		default:
			file.Err = &ForeignError{u.system.String()}
		}
		kept = append(kept, file)
	}
	u.Files = kept
}

func isBinary(head []byte) bool {
	return bytes.IndexByte(head, 0) >= 0 && len(bytes.Trim(head, "\x00")) > 0
}
