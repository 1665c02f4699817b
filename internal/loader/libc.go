package loader

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/memo"
)

// A LibcKind is a C library, and so a set of loading rules.
type LibcKind int

// The C libraries whose loaders are modelled.
const (
	Glibc LibcKind = iota
	Musl
	libcKindCount
)

func (libcKind LibcKind) String() string { return choose(libcKind == Musl, "musl", "glibc") }

// LibcKindOfLoader guesses from the text of a PT_INTERP, for when the file itself cannot be asked.
func LibcKindOfLoader(name string) LibcKind {
	return choose(strings.HasPrefix(path.Base(name), "ld-musl-"), Musl, Glibc)
}

// LibcKindOf tells which C library a file was linked for, where its needs show it.
func LibcKindOf(f *elffile.File) (libcKind LibcKind, known bool) {
	if LibcKindOfLoader(f.Interpreter) == Musl {
		return Musl, true
	}
	for _, dependency := range f.Dependencies {
		switch name := dependency.Name; {
		case name == "libc.so" || strings.HasPrefix(name, "libc.musl-"):
			return Musl, true
		case name == "libc.so.6" || name == "libm.so.6" || strings.HasPrefix(name, "ld-linux"):
			known = true
		}
	}
	return Glibc, known
}

// IsForAndroid knows Android's C library, which is named libc.so as musl's is, by its symbol versions.
func IsForAndroid(f *elffile.File) bool {
	return slices.ContainsFunc(f.VersionNeeds, func(need elffile.VersionNeed) bool {
		return need.Library == "libc.so" && slices.ContainsFunc(need.Versions, func(v elffile.Version) bool { return v.Name == "LIBC" })
	})
}

// A Libc is one loader file, and what is compiled into it.
type Libc struct {
	Kind    LibcKind
	Machine *Machine
	File    *File
	Path    filetree.Path
	// IsAssumed says that there was no C library to read, and that File is empty.
	IsAssumed bool

	// name is the text of PT_INTERP.
	name string
	// Release returns the version's numbers, or none where the file does not state them.
	Release func() []int
	// systemFolders returns glibc's default folders, or those of musl's path file.
	systemFolders func() []string
	subfolders    memo.Map[filetree.Path, []filetree.Path]
	cached        memo.Map[string, string]
	messages      memo.Map[string, bool]
	releases      memo.Map[*File, []int]
}

type libcResult struct {
	libc *Libc
	err  error
}

// libcAt identifies, by its content, the loader at the text of a PT_INTERP.
func (s *System) libcAt(name string) (*Libc, error) {
	result := s.libcs.Get(name, func(name string) libcResult {
		location := s.locate(name)
		if name == s.Toolchain.Interpreter && !location.Exists() && !s.Toolchain.Loader.IsZero() {
			location = s.Toolchain.Loader
		}
		file, err := s.Files.OpenELF(location)
		if err != nil {
			return libcResult{err: err}
		}
		libc := &Libc{Machine: MachineOf(file.Header), File: file, Path: location, name: name}
		if _, isMusl := Musl.Find(file.File, Named("__dls3")); isMusl {
			libc.Kind = Musl
			libc.systemFolders = sync.OnceValue(func() []string { return s.readMuslPath(libc) })
		} else if _, isGlibc := Glibc.Find(file.File, Named("_rtld_global")); isGlibc {
			libc.systemFolders = sync.OnceValue(func() []string { return defaultFolders(file.File) })
		}
		if libc.systemFolders == nil || libc.Machine == nil {
			return libcResult{err: ErrUnknownLoader}
		}
		libc.Release = sync.OnceValue(func() []int { return readRelease(file, libc.Kind) })
		return libcResult{libc: libc}
	})
	return result.libc, result.err
}

// ErrUnknownLoader says that no rules are known for a file's loader.
var ErrUnknownLoader = errors.New("only the loaders of glibc and musl are known")

// A NoLibcError says that the root holds no C library for a file.
type NoLibcError struct {
	Kind    LibcKind
	Machine string
	// Cause is why the loader could not be opened.
	Cause error
}

func (e *NoLibcError) Error() string { return fmt.Sprintf("no %s for %s", e.Kind, e.Machine) }
func (e *NoLibcError) Unwrap() error { return e.Cause }

// ErrUnsupportedMachine says that no table describes a file's machine.
var ErrUnsupportedMachine = errors.New("its machine is not supported")

// Libc finds the C library that a plain program for the header's machine would use.
func (s *System) Libc(header elffile.Header, libcKind LibcKind) (*Libc, error) {
	machine := MachineOf(header)
	if machine == nil {
		return nil, fmt.Errorf("%w (%s)", ErrUnsupportedMachine, header.Machine)
	}
	usual := machine.LoaderPath(libcKind)
	failure := &NoLibcError{Kind: libcKind, Machine: machine.Name}
	for _, name := range []string{s.Toolchain.Interpreter, usual, "/lib/" + path.Base(usual), "/usr" + usual} {
		if name == "" {
			continue
		}
		libc, err := s.libcAt(name)
		if err == nil && libc.Kind == libcKind && Compatible(libc.File.Header, header) {
			return libc, nil
		}
		if isUnreadable(err) {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if errors.Is(err, filetree.ErrUndeclared) {
			failure.Cause = err
		}
	}
	if s.Toolchain.AssumesLibc {
		return s.assumedLibc(header, machine, libcKind), nil
	}
	return nil, failure
}

// AtLeast is false also where the release is not known.
func (l *Libc) AtLeast(release ...int) bool { return slices.Compare(l.Release(), release) >= 0 }

func (l *Libc) String() string {
	return strings.TrimSpace(l.Kind.String() + " " + formatRelease(l.Release()))
}

func formatRelease(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ".")
}

// ChecksAlignment reports whether the loader holds each segment to its p_align, as glibc does before 2.35.
func (l *Libc) ChecksAlignment() bool { return l.hasMessage("address/offset not properly aligned") }

// hasMessage tells whether the loader makes a check by its error message. The release does not tell,
// since distributions backport: Red Hat's 2.28 refuses a PIE, as glibc does from 2.30.
func (l *Libc) hasMessage(text string) bool { return l.messages.Get(text, l.File.Spells) }

func readRelease(file *File, libcKind LibcKind) []int {
	marker, start := "release version ", "2."
	if libcKind == Musl {
		marker, start = "\x00", "1."
	}
	for rest := range file.Constants() {
		for found := true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(marker+start)); found {
				digits := rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789."))]
				if numbers, ok := ParseRelease(start + strings.TrimSuffix(string(digits), ".")); ok && (libcKind == Glibc || len(numbers) == 3) {
					return numbers
				}
			}
		}
	}
	return nil
}

// ParseRelease reads numbers joined by dots, such as 2.28.
func ParseRelease(text string) ([]int, bool) {
	var numbers []int
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(number))
	}
	return numbers, len(numbers) > 1
}

// defaultFolders finds glibc's system_dirs: the longest run of adjacent strings that start and end with a slash.
func defaultFolders(f *elffile.File) []string {
	var longest []string
	for rest := range f.Constants() {
		for {
			end := bytes.Index(rest, []byte("/\x00"))
			if end < 0 {
				break
			}
			// The byte before the first string belongs to something else, and need not be a NUL.
			start := bytes.LastIndexFunc(rest[:end], func(r rune) bool { return r <= ' ' || r > '~' }) + 1
			rest = rest[start+bytes.IndexByte(rest[start:], '/'):]
			var run []string
			for bytes.HasPrefix(rest, []byte("/")) {
				var folder []byte
				folder, rest, _ = bytes.Cut(rest, []byte{0})
				if !bytes.HasSuffix(folder, []byte("/")) || !bytes.Contains(folder, []byte("lib")) {
					break
				}
				run = append(run, strings.TrimSuffix(string(folder), "/"))
			}
			if len(run) > len(longest) {
				longest = run
			}
		}
	}
	return choose(longest != nil, longest, []string{"/lib", "/usr/lib"})
}

// isMultiarch tells Debian's glibc, which is patched, from the upstream one.
func (l *Libc) isMultiarch() bool { return strings.Contains(l.systemFolders()[0], "-linux-") }

func (s *System) readMuslPath(libc *Libc) []string {
	prefix := ""
	if path.IsAbs(libc.name) {
		prefix = strings.TrimSuffix(s.locate(libc.name).Dir().Dir().Name, "/")
	}
	file, err := s.Files.Open(s.locate(prefix + "/etc/ld-musl-" + libc.Machine.Architecture() + ".path"))
	if err != nil {
		return []string{"/lib", "/usr/local/lib", "/usr/lib"}
	}
	return splitAsMusl(string(file.Bytes))
}

// SystemFolders returns the folders that the loader searches by default.
func (l *Libc) SystemFolders(root filetree.Tree) []filetree.Path {
	var folders []filetree.Path
	for _, name := range l.systemFolders() {
		folders = append(folders, filetree.Path{Tree: root, Name: name})
	}
	return folders
}
