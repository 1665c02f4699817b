package baseline

import (
	"slices"

	"rules_elfcheck/analyzer/report"
)

// sight says which of a file's faults a report could have shown. Less sight is a larger value.
type sight int

const (
	seesAll sight = iota
	seesOnlyMissingLibraries
	seesNothing
)

// sightPast tells what a finding may hide, since the loader stops at the first fault.
func (b *Baseline) sightPast(names []string, f *report.Finding) sight {
	switch {
	case f.Kind == report.Unloadable:
		return seesNothing
	case f.Kind != report.UnresolvedSymbol && f.Severity == report.Error && !f.Promoted && !b.has(names, f):
		// The entries were recorded without this fault. A library that is now missing may be what needs theirs.
		return seesNothing
	case f.Kind == report.MissingLibrary, f.Kind == report.Unverified && f.Library != "":
		return seesOnlyMissingLibraries
	case f.Kind == report.Unverified && len(f.Symbols) == 0:
		return seesNothing
	}
	return seesAll
}

// staleLines tells, for each line, whether the report shows its fault to be fixed.
func (b *Baseline) staleLines(r *report.Report) []bool {
	sights := map[string]sight{}
	// remains marks the faults that are there, whatever their severity, or that may be.
	remains := make([]bool, len(b.lines))
	mark := func(names []string, kind report.Kind, subject string) {
		for _, name := range names {
			entry := Entry{name, kind, subject}
			i, _ := slices.BinarySearchFunc(b.lines, entry, line.compareTo)
			for ; i < len(b.lines) && b.lines[i].entry() == entry; i++ {
				remains[i] = true
			}
		}
	}
	for i := range r.Files {
		file := &r.Files[i]
		names, seen := b.namesOf(file), seesAll
		if file.Refused || file.Unlinked {
			seen = seesNothing
		}
		for j := range file.Findings {
			f := &file.Findings[j]
			seen = max(seen, b.sightPast(names, f))
			mark(names, f.Kind, f.Subject())
			for _, symbol := range f.Symbols {
				mark(names, report.UnresolvedSymbol, symbol)
			}
			if f.Kind == report.Unverified && f.Library != "" {
				mark(names, report.MissingLibrary, f.Library)
			}
		}
		for _, name := range names {
			sights[name] = max(sights[name], seen)
		}
	}
	stale := make([]bool, len(b.lines))
	for i, l := range b.lines {
		entry := l.entry()
		seen, isListed := sights[entry.File]
		stale[i] = isListed && !remains[i] && (seen == seesAll || seen == seesOnlyMissingLibraries && entry.Kind == report.MissingLibrary)
	}
	return stale
}

// Stale returns the entries that the report shows to be fixed.
func (b *Baseline) Stale(r *report.Report) []Entry {
	var entries []Entry
	for i, isStale := range b.staleLines(r) {
		if isStale {
			entries = append(entries, b.lines[i].entry())
		}
	}
	return slices.Compact(entries)
}

// Prune removes the stale entries. A comment directly above a run of entries goes with the last of
// them, and a heading that an empty line sets apart always stays.
func (b *Baseline) Prune(r *report.Report) {
	isEmptied := map[*section]bool{}
	kept := b.lines[:0]
	for i, isStale := range b.staleLines(r) {
		if isStale {
			isEmptied[b.lines[i].section] = true
		} else {
			kept = append(kept, b.lines[i])
		}
	}
	b.lines = kept
	for _, l := range kept {
		delete(isEmptied, l.section)
	}
	for s := range isEmptied {
		for len(s.heading) > 0 && s.heading[len(s.heading)-1] != "" {
			s.heading = s.heading[:len(s.heading)-1]
		}
	}
}
