// Package hosts finds the process that each file is loaded into, and loads it there.
package hosts

import (
	"slices"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A Subject is a file, loaded into the process that it is checked in.
type Subject struct {
	*inputs.File
	Request *inputs.Request
	ELF     *loader.File
	Process *loader.Process
	// Plugin is nil for a program and for an ordinary library.
	Plugin *PluginKind
	// Interpreter is set for an extension module whose host has CPython in it.
	Interpreter *python.Interpreter
	// WhyNoHost says why a plugin is checked without its host.
	WhyNoHost string
	// AbsentLibc is set for a program whose C library the root does not have, at any path.
	AbsentLibc error
	// IsCopy marks a file whose symbols are checked at its original.
	IsCopy bool
	// IsLinkedByModule marks a library that an extension module of the scan needs, and that is checked with it.
	IsLinkedByModule bool
	// ScriptFailure is set for a script, which is a subject only where the kernel would not start it.
	ScriptFailure *execve.Failure
	// FormerInterpreter is set where such a script lacks only the path that its virtualenv once had.
	FormerInterpreter string

	// IsLinked marks a library that its host's process has loaded already, since a file of the scan needs it.
	IsLinked bool
	// HostLibrary is the library that opens the plugin, where that is not the program itself.
	HostLibrary *loader.Object
	// Siblings are the other plugins that were loaded before it.
	Siblings []filetree.Path

	// hostWasFound says that the scan chose the host, and not the request.
	hostWasFound bool
	ownScope     []*loader.Object
	removals     map[string]string
}

// IsProgram reports whether the kernel starts the file.
func (s *Subject) IsProgram() bool { return s.Process.Host == nil }

// HasHost reports whether a known program loads the file, and not the stand-in for any C program.
func (s *Subject) HasHost() bool { return !s.IsProgram() && s.Process.Program != nil }

// Host returns the program, or else the library, that loads the file. It is zero where none is known.
func (s *Subject) Host() filetree.Path {
	if s.HasHost() {
		return s.Process.Program.Path
	}
	if s.HostLibrary != nil {
		return s.HostLibrary.Path
	}
	return filetree.Path{}
}

// HostWasFound reports whether the scan chose the host, and not the request.
func (s *Subject) HostWasFound() bool { return s.hostWasFound }

// IsExtension reports whether the file is an extension module of Python.
func (s *Subject) IsExtension() bool { return s.Plugin == Python }

// NeedsInterpreter reports whether the file loads only into a process that has Python's C API.
func (s *Subject) NeedsInterpreter() bool { return s.Plugin == Python || s.Plugin == PythonLibrary }

// Site returns the folder on sys.path that Python would import the file from.
func (s *Subject) Site() python.Site { return s.Request.SiteOf(s.File) }

// IsHelper tells a library that Python code may load in its own way, or never.
func (s *Subject) IsHelper() bool {
	return !s.IsExtension() && s.Origin != inputs.Named && s.Origin != inputs.Linked && !loader.IsProgram(s.ELF, s.Path.Base()) && s.IsForPython()
}

// hostIsCheckedApart reports whether the host has a report of its own, as a target of the same build or a file of the same scan.
func (s *Subject) hostIsCheckedApart() bool {
	return s.hostWasFound || s.HasHost() && (s.Origin == inputs.Linked || s.Origin == inputs.Data)
}

// Problems returns the loader's reasons for not loading the file, which include those for not starting its host.
func (s *Subject) Problems() []loader.Problem {
	if s.IsLinked {
		return slices.DeleteFunc(slices.Clone(s.Process.Host.Problems), func(p loader.Problem) bool { return p.Object != s.Process.Plugin })
	}
	if s.IsProgram() || s.hostIsCheckedApart() || len(s.Process.Host.Problems) == 0 {
		return s.Process.Problems
	}
	return slices.Concat(s.Process.Host.Problems, s.Process.Problems)
}

// LacksLibrary reports whether a library could not be loaded, so that what it defines is not known.
func (s *Subject) LacksLibrary() bool {
	return slices.ContainsFunc(s.Process.Problems, func(problem loader.Problem) bool { return problem.Library != "" && problem.Version == nil })
}

// AbsentFromHost returns the libraries that the host lacks, where that is not among Problems.
func (s *Subject) AbsentFromHost() (libraries []string) {
	if s.hostIsCheckedApart() {
		for _, problem := range s.Process.Host.Problems {
			if isOwn := s.IsLinked && problem.Object == s.Process.Plugin; !isOwn && (problem.Kind == loader.MissingLibrary || problem.Kind == loader.UndeclaredLibrary) {
				libraries = append(libraries, problem.Library)
			}
		}
	}
	return libraries
}

// OwnScope is what the file can count on under any host: its own libraries and the C library.
func (s *Subject) OwnScope() []*loader.Object {
	if s.Process.Plugin == nil {
		return s.Process.Objects
	}
	if s.ownScope == nil {
		s.ownScope = s.Process.Plugin.Closure()
		if libc := s.Process.Loaded("libc.so.6"); libc != nil {
			s.ownScope = append(s.ownScope, libc)
		}
	}
	return s.ownScope
}

// A Borrowing is a reference that binds outside the file's OwnScope.
type Borrowing struct {
	Reference *loader.Reference
	Provider  *loader.Object
}

// Borrowed returns the library's borrowings of the symbols that matter, or of all.
func (s *Subject) Borrowed(matters func(symbol string) bool) (borrowed []Borrowing) {
	if s.Process.Plugin == nil {
		return nil
	}
	references, _ := s.ELF.References(s.Process.Libc.Kind)
	for i := range references {
		reference := &references[i]
		if reference.Optional || matters != nil && !matters(reference.Name.String()) {
			continue
		}
		if own, _ := s.Process.Lookup(s.OwnScope(), reference); own == nil {
			if provider, _ := s.Process.Lookup(s.Process.Objects, reference); provider != nil {
				borrowed = append(borrowed, Borrowing{reference, provider})
			}
		}
	}
	return borrowed
}

// CanCountOn reports whether a symbol binds under any host.
func (s *Subject) CanCountOn(symbol string) bool {
	provider, _ := s.Process.Lookup(s.OwnScope(), loader.Named(symbol))
	return provider != nil
}

// NameOf spells an object of the process for a report. The stand-in program, which is nil, goes by the subject's name.
func (s *Subject) NameOf(object *loader.Object) string {
	if object == nil {
		return s.Path.String()
	}
	return object.Path.String()
}

// Shipped returns the file, and the libraries that it brings in from outside the system's folders.
func (s *Subject) Shipped() []*loader.Object {
	shipped := []*loader.Object{{File: s.ELF, Path: s.Path}}
	for _, object := range s.Process.New() {
		if object.File != s.ELF && !object.FoundBy.IsSystem() {
			shipped = append(shipped, object)
		}
	}
	return shipped
}

// ModuleFileName splits the name of an extension module that the loader has opened.
func (s *Subject) ModuleFileName() (python.FileName, bool) {
	if !s.IsExtension() || s.Process.Plugin == nil {
		return python.FileName{}, false
	}
	return python.ParseFileName(s.Path)
}

// IsForOtherInterpreter tells an extension module whose suffix its interpreter never looks for.
func (s *Subject) IsForOtherInterpreter() bool {
	if s.Interpreter == nil {
		return false
	}
	name, importable := python.ParseFileName(s.Path)
	return importable && !s.Interpreter.Opens(name.Suffix)
}
