// Package analyzer tells whether ELF files will load and, where they will not, why and what fixes it.
// It never runs what it checks, and it neither prints nor edits.
//
// This package only wires the stages together: inputs, hosts, passes, policy and explain.
package analyzer

import "rules_elfcheck/analyzer/internal/inputs"

// What a caller asks for.
type (
	// A Request is a set of inputs, and the system in which they will load.
	Request = inputs.Request
	// An Input is something to check.
	Input = inputs.Input
	// A LinkInput is an object file, an archive or a shared object that went into a link.
	LinkInput = inputs.LinkInput
	// Hints tell the user, in the caller's terms, how to supply what the check lacks.
	Hints = inputs.Hints
)

// How a file came to be checked.
const (
	Named  = inputs.Named
	Linked = inputs.Linked
	Data   = inputs.Data
)

// CheckGlob returns an error for a glob that Request.Allow cannot hold.
func CheckGlob(glob string) error { return inputs.CheckGlob(glob) }

// CheckRelease returns an error for a text that Request.MaxGlibc cannot hold.
func CheckRelease(release string) error { return inputs.CheckRelease(release) }
