// Package baseline keeps the list of old faults that do not fail the check.
package baseline

import (
	"cmp"

	"rules_elfcheck/analyzer/report"
)

// An Entry names a finding by what does not change with a rebuild, a checkout or a compilation mode.
type Entry struct {
	File    string
	Kind    report.Kind
	Subject string
}

func compareEntries(a, b Entry) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
}

// A Baseline is a set of entries, each with the comments that people wrote for it.
type Baseline struct {
	// Name gives a checked file's name in entries. The default is its own Name.
	Name func(*report.File) string

	entries         map[Entry]comments
	header, trailer []string
}

type comments struct {
	above []string
	after string
}

// New returns an empty baseline.
func New() *Baseline {
	return &Baseline{
		Name: (*report.File).Name, entries: map[Entry]comments{},
		header: []string{"# Known faults that elfcheck accepts: FILE KIND SUBJECT."},
	}
}

// visit calls each for every finding that would fail without a baseline. None can excuse a failed link.
func (b *Baseline) visit(r *report.Report, each func(Entry, *report.Finding)) {
	for i := range r.Files {
		file := &r.Files[i]
		if len(file.Findings) == 0 || file.Unlinked {
			continue
		}
		name := b.Name(file)
		for j := range file.Findings {
			if f := &file.Findings[j]; f.Severity == report.Error || f.Baselined {
				each(Entry{name, f.Kind, f.Subject()}, f)
			}
		}
	}
}

// Apply makes warnings of the errors that have an entry, and errors again of those that no longer do.
func (b *Baseline) Apply(r *report.Report) {
	b.visit(r, func(entry Entry, f *report.Finding) {
		f.Severity = report.Error
		if _, f.Baselined = b.entries[entry]; f.Baselined {
			f.Severity = report.Warning
		}
	})
}

// Record adds the report's errors, and removes nothing.
func (b *Baseline) Record(r *report.Report) {
	b.visit(r, func(entry Entry, _ *report.Finding) {
		if _, ok := b.entries[entry]; !ok {
			b.entries[entry] = comments{}
		}
	})
}
