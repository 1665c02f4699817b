// Package explain adds to the findings that the policy has kept: their causes, providers and advice.
// Only here are archives, object files and section headers read, so a clean check pays for none of it.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
	"rules_elfcheck/internal/runtimes"
)

// An Explainer holds what it has read for earlier files. It is safe for concurrent use.
type Explainer struct {
	finder            *hosts.Finder
	catalogs          memo.Map[*loader.Libc, *runtimes.Catalog]
	cSources          memo.Map[filetree.Path, map[string]bool]
	inlines           memo.Map[filetree.Path, map[string]report.Place]
	exports           memo.Map[*loader.File, *exportIndex]
	symbolTables      memo.Map[*loader.File, []uint64]
	configuredFolders memo.Map[filetree.Tree, []filetree.Path]
	libraryNames      memo.Map[filetree.Path, []string]
}

// New returns an Explainer for the subjects of one Finder.
func New(finder *hosts.Finder) *Explainer { return &Explainer{finder: finder} }

// An explanation is the work on one subject.
type explanation struct {
	*Explainer
	*hosts.Subject
	sources func() []filetree.Path
	// explained counts the symbols whose cause has been looked for.
	explained int
	joined    map[[3]string]string
}

const (
	// batchSize bounds the memory that explaining takes beside the findings.
	batchSize = 8192
	// mostCauses is the number of a file's symbols whose cause is looked for. Every one gets its providers.
	mostCauses = 5000
)

// join makes each text once, since thousands of findings may share it.
func (x *explanation) join(a, b, c string) string {
	key := [3]string{a, b, c}
	if x.joined[key] == "" {
		x.joined[key] = a + b + c
	}
	return x.joined[key]
}

// Explain completes the findings of one subject.
func (e *Explainer) Explain(subject *hosts.Subject, found *finding.List) {
	if found.Len() == 0 {
		return
	}
	x := &explanation{Explainer: e, Subject: subject, joined: map[[3]string]string{}}
	x.sources = sync.OnceValue(x.nearSources)
	var batch []finding.Finding
	for f := range found.All() {
		if f.Reference != nil {
			batch = append(batch, f)
		}
		if len(batch) == batchSize {
			x.explainSymbols(batch)
			batch = batch[:0]
		}
	}
	if len(batch) > 0 {
		x.explainSymbols(batch)
	}
	x.diagnose(found)
}

// explainSymbols reads each source of evidence once for all the findings.
func (x *explanation) explainSymbols(findings []finding.Finding) {
	wanted := map[string]bool{}
	for _, f := range findings {
		wanted[f.Symbol] = true
	}
	facts := x.readLinkInputs(wanted)
	providers := x.findProviders(findings, facts)
	interpreters := sync.OnceValue(x.otherInterpreters)
	none := fmt.Sprintf("none of the %d loaded objects defines it", len(x.Process.Objects))
	for _, f := range findings {
		if f.Referrer.File == x.ELF {
			f.Users = facts[f.Symbol].users
		}
		ApplyProviders(f.Finding, providers[f.Symbol])
		switch {
		case f.Kind == report.BorrowedSymbol:
			f.Meaning += "; another host may not have it"
			continue
		case len(f.Providers) > 0:
		case x.IsExtension() && x.HasHost() && x.isForSomePython(f.Symbol, interpreters):
			f.Meaning = "part of Python's C API"
			x.explainAPISymbol(f.Finding, interpreters)
		case x.explained == mostCauses:
			x.advise(f, "")
		default:
			x.explained++
			x.explainCause(f, facts[f.Symbol])
		}
		if f.Meaning == "" {
			f.Meaning = x.join("not in the process", ": ", none)
		} else {
			f.Meaning = x.join(f.Meaning, "; ", none)
		}
	}
}

func (x *explanation) findProviders(findings []finding.Finding, facts map[string]*linkFacts) map[string][]runtimes.Provider {
	query := runtimes.Query{Symbols: map[string]runtimes.Compiler{}, Available: x.CanCountOn}
	compilers := map[*loader.File]runtimes.Compiler{}
	for _, f := range findings {
		// A reference with a version was linked against its library, and another will not do.
		if f.Reference.Version != nil {
			continue
		}
		file := f.Referrer.File
		if _, ok := compilers[file]; !ok {
			compilers[file] = runtimes.CompilerOf(file.Bytes)
		}
		if _, seen := query.Symbols[f.Symbol]; !seen || file == x.ELF {
			query.Symbols[f.Symbol] = cmp.Or(facts[f.Symbol].compiler, compilers[file])
		}
	}
	providers := x.Catalog(x.Root, x.Process.Libc).Providers(query)
	for symbol, list := range providers {
		if providers[symbol] = slices.DeleteFunc(list, func(p runtimes.Provider) bool { return p.IsAmong(x.OwnScope()) }); len(providers[symbol]) == 0 {
			delete(providers, symbol)
		}
	}
	return providers
}
