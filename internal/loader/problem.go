package loader

import (
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// A ProblemKind says which step of loading fails.
type ProblemKind int

// The kinds of Problem.
const (
	// UndefinedSymbol has, as Undefined, references of one Object that nothing defines.
	UndefinedSymbol ProblemKind = iota
	// MissingLibrary has a Library and a Search.
	MissingLibrary
	// UndeclaredLibrary is a MissingLibrary whose search met a file that it may not rely on.
	UndeclaredLibrary
	// IgnoredPreload is a MissingLibrary that the loader passes over.
	IgnoredPreload
	// MissingVersion has a Version, and the Provider that lacks it.
	MissingVersion
	// Unloadable has a Reason, and a Library unless it is about the Object itself.
	Unloadable
	// StaticTLS has a Reason, and the Provider whose thread-local block has no room.
	StaticTLS
	// SanitizerTooLate has the Provider that would end the process.
	SanitizerTooLate
	// ReleaseDependent has a Reason for which some releases of the loader stop and others do not.
	ReleaseDependent
)

// A Problem is one reason why loading fails.
type Problem struct {
	Kind ProblemKind
	// Object is the file that asks. It is nil for the plain program.
	Object    *Object
	Provider  *Object
	Reference *Reference
	Undefined []*Reference
	Version   *elffile.Version
	Library   string
	// Fix says what to do about the Reason.
	Reason, Fix string
	// Refused is the file that the loader opened for the Library, and would not use.
	Refused filetree.Path
	Search  []SearchStep
}

// A Source says how a file came into a process.
type Source string

// The sources of an Object, and of a SearchStep.
const (
	AsProgram      Source = "program"
	AsPlugin       Source = "dlopen"
	AsLoader       Source = "PT_INTERP"
	ByPath         Source = "path"
	ByRPath        Source = "RPATH"
	ByLibraryPath  Source = "library path"
	ByRunPath      Source = "RUNPATH"
	ByCache        Source = "ld.so.cache"
	BySystemFolder Source = "system folder"
	ByToolchain    Source = "toolchain"
)

// IsSystem reports whether a file found this way belongs to the system, and is not shipped with its user.
func (s Source) IsSystem() bool {
	return s == ByCache || s == BySystemFolder || s == ByToolchain || s == AsLoader
}

// A SearchStep is one place where a library was looked for, or was not.
type SearchStep struct {
	Source Source
	// Owner is the file whose run path names the folder.
	Owner *Object
	// Place is zero for a step that was skipped.
	Place   filetree.Path
	Outcome string
}
