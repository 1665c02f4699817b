// Package loader does what glibc's and musl's dynamic loaders do, without running anything:
// it finds a file's libraries, binds its references, and records what would fail.
package loader

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/memo"
)

// A System is a root file system and an environment in which programs start.
// It is safe for concurrent use.
type System struct {
	Files *Files
	// Root resolves absolute paths, and WorkingFolder relative ones.
	Root          filetree.Tree
	WorkingFolder filetree.Path
	// IsWhole says that a loader which Root lacks will be lacking when the program starts.
	IsWhole bool
	// LibraryPath and Preloads are LD_LIBRARY_PATH and LD_PRELOAD.
	LibraryPath []filetree.Path
	Preloads    []Preload
	Toolchain   Toolchain

	libcs    memo.Map[string, libcResult]
	assumed  memo.Map[assumedKey, *Libc]
	programs memo.Map[filetree.Path, started]
	plain    memo.Map[plainProgram, *Process]
}

// A Preload is a name as LD_PRELOAD has it, and the file where the caller has already found it.
type Preload struct {
	Name string
	Path filetree.Path
}

// A Toolchain completes a root that is only a compiler's sysroot, and not a whole installation.
type Toolchain struct {
	// Interpreter is the PT_INTERP that it writes, and Loader the file to use if the root has none there.
	Interpreter string
	Loader      filetree.Path
	// Folders hold its own runtimes, and are searched last.
	Folders []filetree.Path
	// AssumesLibc says that it links against stubs. Where the root has no C library, the linker's evidence stands in for one.
	AssumesLibc bool
}

type started struct {
	process *Process
	err     error
}

type plainProgram struct {
	libc     *Libc
	withMath bool
}

func (s *System) locate(name string) filetree.Path {
	if path.IsAbs(name) {
		return filetree.Path{Tree: s.Root, Name: name}
	}
	return s.WorkingFolder.Join(name)
}

// IsProgram tells an executable from a library, which may have a PT_INTERP too.
func IsProgram(file *File, name string) bool {
	return file.Type == elf.ET_EXEC || file.Flags1&elf.DF_1_PIE != 0 ||
		file.Interpreter != "" && file.SOName == "" && !strings.Contains(name, ".so")
}

// Start returns the process of a program at its entry point. A process without a Libc is of a
// static program, or of one whose loader does not start. An error means that it cannot tell.
func (s *System) Start(program filetree.Path) (*Process, error) {
	result := s.programs.Get(program, func(program filetree.Path) started {
		process, err := s.start(program)
		return started{process, err}
	})
	return result.process, result.err
}

func (s *System) start(location filetree.Path) (*Process, error) {
	file, err := s.Files.OpenELF(location)
	if err != nil {
		return nil, err
	}
	program := &Object{File: file, Path: location, FoundBy: AsProgram}
	if file.DebugOnly {
		return notStarted(program, "", debugOnly), nil
	}
	if refused := refuseProgram(file); refused.reason != "" {
		return notStarted(program, "", refused), nil
	}
	if file.Interpreter == "" {
		return &Process{Program: program, Objects: []*Object{program}}, nil
	}
	libc, err := s.libcAt(file.Interpreter)
	if err != nil && s.Toolchain.AssumesLibc {
		if usual, _ := s.Libc(file.Header, LibcKindOfLoader(file.Interpreter)); usual != nil && usual.name == file.Interpreter {
			libc, err = usual, nil
		}
	}
	if err != nil || !Compatible(libc.File.Header, file.Header) {
		return s.withoutLoader(program, libc, err)
	}
	p := s.newProcess(libc)
	p.Program = program
	p.add(program)
	p.readAhead(program)
	if p.start(nil); len(p.Problems) > 0 || file.referencesFor(libc.Kind).err != nil {
		if _, err := file.References(libc.Kind); err != nil {
			return nil, err
		}
	}
	return p, p.Err
}

// withoutLoader tells a program with a wrong PT_INTERP from one that is for another system.
func (s *System) withoutLoader(program *Object, found *Libc, cause error) (*Process, error) {
	if errors.Is(cause, ErrUnknownLoader) || isUnreadable(cause) || errors.Is(cause, filetree.ErrUndeclared) {
		return nil, fmt.Errorf("its loader %s cannot be checked: %w", program.Interpreter, cause)
	}
	libcKind, _ := LibcKindOf(program.File.File)
	libc, err := s.Libc(program.Header, libcKind)
	if err != nil && !s.IsWhole {
		return nil, err
	}
	reason := "the kernel opens PT_INTERP by its exact path, and "
	switch {
	case found != nil:
		reason += "that file is for " + found.Machine.Name
	case errors.Is(cause, fs.ErrNotExist):
		reason += "there is no such file"
	default:
		reason += "that file is unusable: " + cause.Error()
	}
	fix := fmt.Sprintf("install %s for %s in the root, or link the program statically", libcKind, MachineName(program.Header))
	if libc != nil {
		fix = fmt.Sprintf("link it with -Wl,--dynamic-linker=%s, or install a loader of %s at %s", libc.name, libcKind, program.Interpreter)
	}
	return notStarted(program, program.Interpreter, refusal{reason, fix}), nil
}

func notStarted(program *Object, library string, refused refusal) *Process {
	problem := Problem{Kind: Unloadable, Object: program, Library: library, Reason: refused.reason, Fix: refused.fix}
	return &Process{Program: program, Objects: []*Object{program}, Problems: []Problem{problem}}
}

// StartPlain returns the process of a C program that needs its C library alone, or libm too.
func (s *System) StartPlain(libc *Libc, withMath bool) *Process {
	return s.plain.Get(plainProgram{libc, withMath}, func(plainProgram) *Process {
		p := s.newProcess(libc)
		p.start(choose(withMath, []string{"libm.so.6", "libc.so.6"}, []string{"libc.so.6"}))
		return p
	})
}

// allPreloads adds those of glibc's /etc/ld.so.preload.
func (s *System) allPreloads(libc *Libc) []Preload {
	preloads := s.Preloads[:len(s.Preloads):len(s.Preloads)]
	if libc.Kind != Glibc {
		return preloads
	}
	if file, err := s.Files.Open(s.locate("/etc/ld.so.preload")); err == nil {
		for line := range strings.SplitSeq(string(file.Bytes), "\n") {
			line, _, _ = strings.Cut(line, "#")
			for name := range strings.FieldsSeq(strings.ReplaceAll(line, ":", " ")) {
				preloads = append(preloads, Preload{Name: name})
			}
		}
	}
	return preloads
}
