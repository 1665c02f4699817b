// Package finding holds the findings of one file on their way from the passes to the report.
package finding

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// A Condition names what a pass saw, where the kind of finding does not say enough for the policy.
// Each is declared beside its pass.
type Condition string

// Evidence is what the policy and the explanation need, and the report does not keep.
type Evidence struct {
	Condition Condition
	// Referrer is the object that has the problem, and Reference the symbol that it asks for. Either may be nil.
	Referrer  *loader.Object
	Reference *loader.Reference
	// Problem is the loader's own account of a file that it cannot find or use, or nil.
	Problem *loader.Problem
}

// A Finding is a view of one entry of a List.
type Finding struct {
	*report.Finding
	Evidence
}

// A List keeps the evidence apart, so that half a million findings become a report without being copied.
type List struct {
	findings []report.Finding
	evidence []stored
}

// stored is Evidence as a List keeps it. Findings that differ only in their Reference share the rest.
type stored struct {
	shared    *Evidence
	reference *loader.Reference
}

// Add appends a finding. Its severity is left to the policy.
func (l *List) Add(finding report.Finding, evidence Evidence) {
	next := stored{reference: evidence.Reference}
	evidence.Reference = nil
	if last := len(l.evidence) - 1; last >= 0 && *l.evidence[last].shared == evidence {
		next.shared = l.evidence[last].shared
	} else {
		next.shared = new(Evidence)
		*next.shared = evidence
	}
	l.findings, l.evidence = append(l.findings, finding), append(l.evidence, next)
}

// Grow makes room for that many more findings.
func (l *List) Grow(count int) {
	l.findings, l.evidence = slices.Grow(l.findings, count), slices.Grow(l.evidence, count)
}

// Len returns the number of findings.
func (l *List) Len() int { return len(l.findings) }

// All yields the findings in the order in which they were added. A view is valid until the list changes.
func (l *List) All() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for i := range l.findings {
			if !yield(l.at(i)) {
				return
			}
		}
	}
}

func (l *List) at(i int) Finding {
	f := Finding{&l.findings[i], *l.evidence[i].shared}
	f.Reference = l.evidence[i].reference
	return f
}

// Keep removes the findings for which keep is false.
func (l *List) Keep(keep func(Finding) bool) {
	kept := 0
	for i := range l.findings {
		if keep(l.at(i)) {
			l.findings[kept], l.evidence[kept] = l.findings[i], l.evidence[i]
			kept++
		}
	}
	// A report would otherwise hold on to the room of thousands of accepted findings.
	if l.findings, l.evidence = l.findings[:kept], l.evidence[:kept]; kept < cap(l.findings)/4 {
		l.findings = append([]report.Finding(nil), l.findings...)
	}
}

// Sorted empties the list, and returns its findings in the report's order.
func (l *List) Sorted() []report.Finding {
	findings := l.findings
	*l = List{}
	Sort(findings)
	return findings
}

// Sort puts errors first, and then orders by kind and subject.
func Sort(findings []report.Finding) {
	// A finding is too large to move at each step, so indexes are sorted, and each finding moves once.
	order := make([]int, len(findings))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &findings[i], &findings[j]
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), strings.Compare(string(a.Kind), string(b.Kind)),
			strings.Compare(a.Subject(), b.Subject()), strings.Compare(a.Object, b.Object), i-j)
	})
	for start := range order {
		place, displaced := start, findings[start]
		for order[place] != start {
			from := order[place]
			findings[place], order[place], place = findings[from], place, from
		}
		findings[place], order[place] = displaced, place
	}
}
