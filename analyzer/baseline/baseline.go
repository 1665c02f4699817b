// Package baseline keeps the list of known errors that do not fail the check.
package baseline

import (
	"cmp"
	"slices"
	"unique"

	"rules_elfcheck/analyzer/report"
)

// An Entry names a finding by what does not change with a rebuild, a checkout or a compilation mode.
type Entry struct {
	File    string
	Kind    report.Kind
	Subject string
}

// A Baseline is a set of entries, and the comments that people wrote among them.
type Baseline struct {
	// Names gives the names that a checked file may have in entries. The default is its own Name.
	Names Namer

	// lines are sorted by entry.
	lines []line
	// sections are in the order of the file. The first has no heading, and takes new entries.
	sections []*section
	// header stands above the version line.
	header []string
}

// A section is a run of entries, under the comments and empty lines that set it apart.
type section struct {
	index   int
	heading []string
}

// A line is an entry and its place in the file. It is small, since there may be one for each of 500,000 findings.
type line struct {
	scope   unique.Handle[scope]
	subject string
	*notes
}

type scope struct {
	file string
	kind report.Kind
}

// notes are shared by the lines of a section that have no comment of their own.
type notes struct {
	section *section
	comment string
}

func newLine(entry Entry, n *notes) line {
	return line{unique.Make(scope{entry.File, entry.Kind}), entry.Subject, n}
}

func (l line) entry() Entry { return Entry{l.scope.Value().file, l.scope.Value().kind, l.subject} }

func (l line) compareTo(other Entry) int {
	own := l.entry()
	return cmp.Or(cmp.Compare(own.File, other.File), cmp.Compare(own.Kind, other.Kind), cmp.Compare(own.Subject, other.Subject))
}

// New returns an empty baseline.
func New() *Baseline {
	return &Baseline{sections: []*section{{}}, header: []string{"# Known faults that elfcheck accepts: FILE KIND SUBJECT."}}
}

// sort also drops a repeated entry, unless it has a section or a comment of its own.
func (b *Baseline) sort() {
	slices.SortFunc(b.lines, func(x, y line) int {
		return cmp.Or(x.compareTo(y.entry()), x.section.index-y.section.index, cmp.Compare(x.comment, y.comment))
	})
	b.lines = slices.CompactFunc(b.lines, func(x, y line) bool { return x.entry() == y.entry() && *x.notes == *y.notes })
}

// has reports whether a finding has an entry under any name of its file.
func (b *Baseline) has(names []string, f *report.Finding) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := slices.BinarySearchFunc(b.lines, Entry{name, f.Kind, f.Subject()}, line.compareTo)
		return found
	})
}

// visit calls each for every finding that would fail without a baseline. No entry accepts a failed link.
func (b *Baseline) visit(r *report.Report, each func(names []string, f *report.Finding)) {
	for i := range r.Files {
		file := &r.Files[i]
		if len(file.Findings) == 0 || file.Unlinked {
			continue
		}
		names := b.namesOf(file)
		for j := range file.Findings {
			if f := &file.Findings[j]; f.Severity == report.Error || f.Baselined {
				each(names, f)
			}
		}
	}
}

// Apply makes warnings of the errors that have an entry, and errors again of those that no longer do.
func (b *Baseline) Apply(r *report.Report) {
	b.visit(r, func(names []string, f *report.Finding) {
		f.Severity = report.Error
		if f.Baselined = b.has(names, f); f.Baselined {
			f.Severity = report.Warning
		}
	})
}

// Record adds the report's errors, and removes nothing.
func (b *Baseline) Record(r *report.Report) {
	counts := r.Count()
	all := slices.Grow(b.lines, counts.Errors)
	plain := &notes{section: b.sections[0]}
	b.visit(r, func(names []string, f *report.Finding) {
		if !b.has(names, f) {
			all = append(all, newLine(Entry{names[0], f.Kind, f.Subject()}, plain))
		}
	})
	b.lines = all
	b.sort()
}
