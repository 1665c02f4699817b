// Package analyzer tells whether ELF files will load and, where they will not, why and what fixes it.
// It never runs what it checks, and it neither prints nor edits.
//
// This package only wires the stages together: inputs, hosts, passes, policy and explain.
package analyzer

import (
	"rules_elfcheck/analyzer/internal/clash"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
)

// What a caller asks for.
type (
	// A Request is a set of inputs, and the system in which they will load.
	Request = inputs.Request
	// An Input is something to check.
	Input = inputs.Input
	// A LinkInput is an object file, an archive or a shared object that went into a link.
	LinkInput = inputs.LinkInput
	// A Link says which libraries of a build went into one of its files.
	Link = inputs.Link
	// A StaticLibrary is a library with global state, as one link has taken it in.
	StaticLibrary = inputs.StaticLibrary
	// Hints tell the user, in the caller's terms, how to supply what the check lacks.
	Hints = inputs.Hints
)

// How a file came to be checked.
const (
	Named  = inputs.Named
	Linked = inputs.Linked
	Data   = inputs.Data
)

// StaticLibraries returns the libraries with global state that a linker has put into its output. It leaves their routes empty.
func StaticLibraries(output filetree.Path, parts []LinkInput) ([]StaticLibrary, error) {
	return clash.StaticLibraries(output, parts)
}

// CheckGlob returns an error for a glob that Request.Allow cannot hold.
func CheckGlob(glob string) error { return inputs.CheckGlob(glob) }

// CheckRelease returns an error for a text that Request.MaxGlibc cannot hold.
func CheckRelease(release string) error { return inputs.CheckRelease(release) }
