package baseline

import (
	"slices"

	"rules_elfcheck/analyzer/report"
)

// A verdict is what a report shows of the faults of one file.
type verdict struct {
	// unjudged says that it shows nothing, and lacksLibrary that it shows only which libraries are missing.
	unjudged, lacksLibrary bool
	// remaining holds the faults that are there, whatever their severity, or that may be.
	remaining map[fault]bool
}

type fault struct {
	kind    report.Kind
	subject string
}

func (v *verdict) add(file *report.File) {
	v.unjudged = v.unjudged || file.Refused || file.Unlinked
	for i := range file.Findings {
		f := &file.Findings[i]
		v.remaining[fault{f.Kind, f.Subject()}] = true
		for _, symbol := range f.Symbols {
			v.remaining[fault{report.UnresolvedSymbol, symbol}] = true
		}
		switch {
		case f.Kind == report.MissingLibrary || f.Kind == report.Unloadable:
			v.lacksLibrary = true
		case f.Kind == report.Unverified && f.Library != "":
			v.lacksLibrary, v.remaining[fault{report.MissingLibrary, f.Library}] = true, true
		}
	}
}

func (v *verdict) showsFixed(entry Entry) bool {
	isHidden := v.unjudged || v.lacksLibrary && entry.Kind != report.MissingLibrary
	return !isHidden && !v.remaining[fault{entry.Kind, entry.Subject}]
}

// Stale returns the entries that the report shows to be fixed.
func (b *Baseline) Stale(r *report.Report) []Entry {
	verdicts := map[string]*verdict{}
	for i := range r.Files {
		name := b.Name(&r.Files[i])
		if verdicts[name] == nil {
			verdicts[name] = &verdict{remaining: map[fault]bool{}}
		}
		verdicts[name].add(&r.Files[i])
	}
	var stale []Entry
	for entry := range b.entries {
		if v := verdicts[entry.File]; v != nil && v.showsFixed(entry) {
			stale = append(stale, entry)
		}
	}
	slices.SortFunc(stale, compareEntries)
	return stale
}

// Prune removes the stale entries.
func (b *Baseline) Prune(r *report.Report) {
	for _, entry := range b.Stale(r) {
		delete(b.entries, entry)
	}
}
