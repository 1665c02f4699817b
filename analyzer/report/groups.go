package report

import (
	"cmp"
	"slices"
	"strings"
)

// Of a file's undefined symbols that share a provider, this many get an entry. The rest get a name.
const (
	mostAlikeErrors   = 3
	mostAlikeWarnings = 1
)

// A group is one entry of the text: a cause, and the files that have it.
type group struct {
	// finding is that of the first file.
	finding *Finding
	files   []*File
	// position is the place of the first file in the report.
	position int
	// isVaried says that the other files' messages have other numbers.
	isVaried bool
	// A group of surplus symbols has their count, and the first of their names.
	surplus int
	names   []string
}

// A cause is what the findings of one group have in common.
type cause struct {
	// target keeps apart files that are built here, since each needs a fix of its own.
	target                                       string
	kind                                         Kind
	severity                                     Severity
	isPromoted, isLazy                           bool
	symbol, version, library, provider, sentence string
	// reason keeps apart findings whose evidence differs, unless the library or version explains them all.
	reason string
}

func causeOf(file *File, f *Finding) cause {
	c := cause{
		target: cmp.Or(file.Label, file.Holder), kind: f.Kind, severity: f.Severity, isPromoted: f.Promoted, isLazy: f.Lazy,
		symbol: f.Symbol, version: f.Version, library: f.Library, provider: first(f.Providers).Library,
	}
	if f.Kind != UnresolvedSymbol {
		c.sentence = withoutCounts(f.Message)
	}
	if f.Severity != Error || f.Kind != MissingLibrary && f.Kind != MissingVersion {
		c.reason = strings.Join(f.Causes, "\n")
	}
	return c
}

// withoutCounts makes "1 symbol left" and "12 symbols left" the same.
func withoutCounts(message string) string {
	var kept []string
	for word := range strings.FieldsSeq(message) {
		if strings.Trim(word, "0123456789") != "" {
			kept = append(kept, strings.TrimSuffix(word, "s"))
		}
	}
	return strings.Join(kept, " ")
}

// A likeness is what a file's undefined symbols share when one fix serves them all.
type likeness struct {
	severity                       Severity
	object, family, provider, user string
}

func likenessOf(f *Finding) likeness {
	return likeness{f.Severity, f.Object, f.Family, first(f.Providers).Library, first(f.Users).Label}
}

// A grouper finds the groups in two rounds, so that it holds nothing for a finding that gets no entry.
type grouper struct {
	wanted  func(*File, *Finding) bool
	byCause map[cause]*group
	groups  []*group
}

// groupFindings returns the errors before the warnings, and among each the causes with the most files first.
func groupFindings(files []File, wanted func(*File, *Finding) bool) []*group {
	g := &grouper{wanted: wanted, byCause: map[cause]*group{}}
	for i := range files {
		g.chooseCauses(&files[i])
	}
	for i := range files {
		g.addFile(&files[i], i)
	}
	slices.SortStableFunc(g.groups, func(a, b *group) int {
		return cmp.Or(rank(a.finding)-rank(b.finding), len(b.files)-len(a.files), a.position-b.position)
	})
	return g.groups
}

func rank(f *Finding) int {
	switch {
	case f.isCertainFailure():
		return 0
	case f.Severity == Error:
		return 1
	case f.Kind != Unverified:
		return 2
	}
	return 3
}

func (g *grouper) chooseCauses(file *File) {
	alike := map[likeness]int{}
	for i := range file.Findings {
		f := &file.Findings[i]
		if !g.wanted(file, f) {
			continue
		}
		if f.Kind == UnresolvedSymbol {
			key := likenessOf(f)
			if alike[key]++; alike[key] > mostAlikeErrors || f.Severity != Error && alike[key] > mostAlikeWarnings {
				continue
			}
		}
		g.byCause[causeOf(file, f)] = &group{}
	}
}

func (g *grouper) addFile(file *File, position int) {
	var surpluses []*group
	byLikeness := map[likeness]*group{}
	for i := range file.Findings {
		f := &file.Findings[i]
		if !g.wanted(file, f) {
			continue
		}
		if chosen := g.byCause[causeOf(file, f)]; chosen != nil {
			g.join(chosen, file, f, position)
			chosen.isVaried = chosen.isVaried || f.Message != chosen.finding.Message
			continue
		}
		key := likenessOf(f)
		if byLikeness[key] == nil {
			byLikeness[key] = &group{finding: f}
			surpluses = append(surpluses, byLikeness[key])
		}
		rest := byLikeness[key]
		if rest.surplus++; len(rest.names) < mostNames {
			rest.names = append(rest.names, cmp.Or(f.Demangled, f.Symbol))
		}
	}
	// Files that lack the same surplus symbols share a line.
	for _, rest := range surpluses {
		key := causeOf(file, rest.finding)
		if key.sentence = rest.describeSurplus(); g.byCause[key] == nil {
			g.byCause[key] = rest
		}
		g.join(g.byCause[key], file, rest.finding, position)
	}
}

func (g *grouper) join(to *group, file *File, f *Finding, position int) {
	if len(to.files) == 0 {
		to.finding, to.position = f, position
		g.groups = append(g.groups, to)
	}
	if len(to.files) == 0 || to.files[len(to.files)-1] != file {
		to.files = append(to.files, file)
	}
}

// fileNames lists a file once, although the report has it once for each of its hosts.
func (g *group) fileNames() []string {
	return distinct(g.files, (*File).Name)
}

// distinct returns the values that are not empty, in the order of their first use.
func distinct(files []*File, value func(*File) string) []string {
	var values []string
	seen := map[string]bool{"": true}
	for _, file := range files {
		if v := value(file); !seen[v] {
			values, seen[v] = append(values, v), true
		}
	}
	return values
}

func first[T any](list []T) (value T) {
	if len(list) > 0 {
		value = list[0]
	}
	return value
}
