package search

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/parallel"
)

// A sourceIndex knows which targets' sources spell which words, so that few libraries need be compiled.
type sourceIndex struct {
	// expected are the words that the next scan looks for, and mentions has the targets for each that was.
	expected set
	mentions map[string]map[string]mention
	// code has each library and program that brings code of its own, and whether some of that cannot be read.
	code map[string]bool
	// size is that of the graph which was scanned.
	size int
}

func newSourceIndex() *sourceIndex {
	return &sourceIndex{expected: set{}, mentions: map[string]map[string]mention{}}
}

// expect lets one scan serve many symbols.
func (x *sourceIndex) expect(symbol string) {
	name, qualifier := spelling(symbol)
	for _, word := range []string{name, qualifier} {
		if x.mentions[word] == nil {
			x.expected[word] = true
		}
	}
}

// A likelihood says how likely a target is to define a symbol. A lower one is more likely.
type likelihood int

const (
	// spellsDefinition is also that of generated and prebuilt code.
	spellsDefinition likelihood = iota
	spellsUnqualified
	spellsName
	spellsQualifier
	spellsNothing
)

// rank sorts the targets that have code by their likelihood.
func (g *graph) rank(symbol string, targets []string) (ranks [spellsNothing + 1][]string) {
	x := g.sources
	if x.size != len(g.targets) {
		for word := range x.mentions {
			x.expected[word] = true
		}
	}
	name, qualifier := spelling(symbol)
	if x.expect(symbol); x.expected[name] || x.expected[qualifier] {
		g.scanSources()
	}
	for _, target := range targets {
		isOpaque, hasCode := x.code[target]
		how, isQualified := x.mentions[name][target], x.mentions[qualifier][target] != absent
		rank := spellsNothing
		switch {
		case !hasCode:
			continue
		case isOpaque || how == prominent && (isQualified || qualifier == ""):
			rank = spellsDefinition
		case how == prominent:
			rank = spellsUnqualified
		case how == inPassing:
			rank = spellsName
		case isQualified:
			rank = spellsQualifier
		}
		ranks[rank] = append(ranks[rank], target)
	}
	return ranks
}

func isHeader(name string) bool {
	return slices.Contains([]string{"", ".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".inc", ".inl", ".ipp", ".tcc", ".def"}, path.Ext(name))
}

func isText(name string) bool {
	return isHeader(name) || slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".S", ".s", ".asm"}, path.Ext(name))
}

func (g *graph) scanSources() {
	x := g.sources
	roots := map[string]string{}
	var targets []string
	for name, target := range g.targets {
		if l := labels.Parse(name); roots[l.Repo] == "" {
			roots[l.Repo] = strings.TrimSuffix(filepath.Dir(target.File), l.Pkg)
		}
		if g.isLibrary(name) || g.isCXXLink(name) {
			targets = append(targets, name)
		}
	}
	type scan struct {
		found             map[string]mention
		hasCode, isOpaque bool
	}
	scans := make([]scan, len(targets))
	parallel.For(len(targets), func(i int) {
		files, isOpaque := g.filesOf(targets[i])
		s := scan{map[string]mention{}, isOpaque || slices.ContainsFunc(files, func(file string) bool { return !isHeader(labels.Parse(file).Name) }), isOpaque}
		for _, file := range files {
			if l := labels.Parse(file); s.hasCode && !s.isOpaque {
				text, err := os.ReadFile(filepath.Join(roots[l.Repo], l.Pkg, l.Name))
				s.isOpaque = err != nil && !isHeader(l.Name)
				for word, how := range scanMentions(text, x.expected) {
					s.found[word] = max(s.found[word], how)
				}
			}
		}
		scans[i] = s
	})
	x.code, x.size = map[string]bool{}, len(g.targets)
	for word := range x.expected {
		x.mentions[word] = map[string]mention{}
	}
	for i, s := range scans {
		if s.hasCode {
			x.code[targets[i]] = s.isOpaque
		}
		for word, how := range s.found {
			x.mentions[word][targets[i]] = how
		}
	}
	clear(x.expected)
}

// filesOf returns a target's source files, and whether it has generated or prebuilt code besides.
func (g *graph) filesOf(name string) (files []string, isOpaque bool) {
	target := g.targets[name]
	if target.Kind != "cc_library" && !g.isLink(name) {
		return nil, true
	}
	sources := reach(func(source string) []string {
		if kind := g.targets[source].Kind; kind == "filegroup" || kind == "alias" {
			return g.targets[source].Inputs
		}
		return nil
	}, target.Sources...)
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		switch rule, isRule := g.targets[source]; {
		case rule.Kind == "filegroup" || rule.Kind == "alias" || rule.Kind == "config_setting":
		case isRule:
			isOpaque = isOpaque || len(rule.Outputs) == 0 || slices.ContainsFunc(rule.Outputs, func(output string) bool { return !isHeader(output) })
		case isText(labels.Parse(source).Name):
			files = append(files, source)
		default:
			isOpaque = true
		}
	}
	// A library that only names one of the system's stands for that one.
	wrapsSystem := !slices.ContainsFunc(files, func(file string) bool { return !isHeader(file) }) &&
		slices.ContainsFunc(target.Linkopts, func(flag string) bool { return strings.HasPrefix(flag, "-l") })
	return files, isOpaque || wrapsSystem
}
