package report

import (
	"cmp"
	"fmt"
	"slices"

	"rules_elfcheck/internal/words"
)

// A Trace follows one symbol, or one library, through a process.
type Trace struct {
	Version   int        `json:"version"`
	Name      string     `json:"name"`
	Demangled string     `json:"demangled,omitempty"`
	Referrers []Referrer `json:"referrers"`
	Searched  []Searched `json:"searched"`
	// Provider is the object that it binds to. Without one, Providers are the libraries that would provide it.
	Provider  string     `json:"provider,omitempty"`
	Providers []Provider `json:"cures,omitempty"`
	// File has the findings that bear on it.
	File File `json:"file"`
}

// A Referrer is an object that leaves the name to others.
type Referrer struct {
	Object  string `json:"object"`
	Version string `json:"version,omitempty"`
	Weak    bool   `json:"weak,omitempty"`
}

// Searched is one object of the scope, and what it has of that name.
type Searched struct {
	Object  string `json:"object"`
	FoundBy string `json:"found_by"`
	Has     string `json:"has"`
}

// Trace writes who refers to the name, where it is looked for, and who provides it.
func (t Text) Trace(trace *Trace) {
	fmt.Fprintln(t, words.Printable(trace.Name+" in "+trace.File.Path))
	t.Rows("c++ name", trace.Demangled)
	var referrers, searched []string
	for _, referrer := range trace.Referrers {
		line := referrer.Object
		if referrer.Version != "" {
			line += ", version " + referrer.Version
		}
		if referrer.Weak {
			line += " (weak)"
		}
		referrers = append(referrers, line)
	}
	if referrers == nil && !slices.ContainsFunc(trace.File.Findings, func(f Finding) bool { return f.Library == trace.Name }) {
		referrers = []string{"no loaded object"}
	}
	for i, s := range trace.Searched {
		searched = append(searched, fmt.Sprintf("%d. %s (%s): %s", i+1, s.Object, s.FoundBy, s.Has))
	}
	t.Rows("used by", referrers...)
	t.Rows("searched", searched...)
	t.Rows("binds to", cmp.Or(trace.Provider, "nothing"))
	if len(trace.File.Findings) == 0 {
		t.Rows("found in", describeProviders(trace.Providers))
	}
	t.File(&trace.File)
}
