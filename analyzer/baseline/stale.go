package baseline

import (
	"slices"

	"rules_elfcheck/analyzer/report"
)

// A verdict is what a report shows of the faults of one file.
type verdict struct {
	// unjudged says that it shows nothing, and lacksLibrary that it shows only which libraries are missing.
	unjudged, lacksLibrary bool
}

// Stale returns the entries that the report shows to be fixed.
func (b *Baseline) Stale(r *report.Report) []Entry {
	verdicts := map[string]verdict{}
	// remaining holds the faults that are there, whatever their severity, or that may be.
	remaining := map[Entry]bool{}
	for i := range r.Files {
		file := &r.Files[i]
		name := b.Name(file)
		v := verdicts[name]
		v.unjudged = v.unjudged || file.Refused || file.Unlinked
		for j := range file.Findings {
			f := &file.Findings[j]
			remaining[Entry{name, f.Kind, f.Subject()}] = true
			for _, symbol := range f.Symbols {
				remaining[Entry{name, report.UnresolvedSymbol, symbol}] = true
			}
			switch {
			case f.Kind == report.MissingLibrary || f.Kind == report.Unloadable:
				v.lacksLibrary = true
			case f.Kind == report.Unverified && f.Library != "":
				v.lacksLibrary, remaining[Entry{name, report.MissingLibrary, f.Library}] = true, true
			}
		}
		verdicts[name] = v
	}
	var stale []Entry
	for entry := range b.entries {
		v, isListed := verdicts[entry.File]
		isHidden := !isListed || v.unjudged || v.lacksLibrary && entry.Kind != report.MissingLibrary
		if !isHidden && !remaining[entry] {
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
