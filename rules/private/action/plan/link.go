package plan

import (
	"slices"
	"sync"

	"rules_elfcheck/rules/private/action/params"
)

// A Link is a target that links a file, and the C++ targets that went into it.
type Link struct {
	Label                           string
	IsSharedLibrary, HasDynamicDeps bool
	// Checked are the names of the linked files below it, which get their edits from their own checks.
	Checked []string

	// graph is built on demand, since a clean check never needs it.
	graph func() *graph
}

// ReadLink reads what add_link in actions.bzl wrote. It returns nil where that was not called.
func ReadLink(flags params.Set) *Link {
	if !flags.Has("label") {
		return nil
	}
	return &Link{
		Label:           flags.Label("label"),
		IsSharedLibrary: flags.Has("shared-library"), HasDynamicDeps: flags.Has("has-dynamic-deps"),
		graph: sync.OnceValue(func() *graph { return newGraph(flags.Records("node")) }),
	}
}

// IsExempt reports whether the user has turned the target's check off.
func (l *Link) IsExempt() bool { return l.graph().top.IsExempt }

// Route returns the targets that lead from the linked one down to the owner of an object file, or nil where none does.
func (l *Link) Route(owner string) (labels []string) {
	for _, n := range slices.Backward(l.graph().chain(owner)) {
		labels = append(labels, n.Label)
	}
	return labels
}
