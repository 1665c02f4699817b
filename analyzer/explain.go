package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// explainSymbols adds users, cures and causes to the findings about symbols. Only here are
// archives, object files and section headers read, each once for all the findings.
func (j *judgement) explainSymbols() {
	if len(j.unexplained) == 0 {
		return
	}
	wanted := map[string]bool{}
	for i := range j.unexplained {
		wanted[j.findings[i].Symbol] = true
	}
	parts := j.readParts(wanted)
	cures := j.findCures(parts)
	for symbol := range cures {
		delete(wanted, symbol)
	}
	clues := sync.OnceValue(func() *evidence { return j.gatherEvidence(wanted) })
	interpreters := sync.OnceValue(j.otherInterpreters)
	for i, problem := range j.unexplained {
		f := &j.findings[i]
		if problem.Object.File == j.file {
			f.Users = parts[f.Symbol].users
		}
		applyCures(f, cures[f.Symbol])
		switch {
		case f.Kind == report.BorrowedSymbol:
			f.Meaning += "; another host may not have it"
			continue
		case len(f.Providers) > 0:
		case pythonPlugin.isAPI(f.Symbol) && j.hasHost() && j.isExtension():
			f.Meaning = "part of Python's C API"
			j.explainAPISymbol(f, interpreters)
		default:
			j.explainCause(f, problem, parts[f.Symbol], clues())
		}
		none := fmt.Sprintf("none of the %d loaded objects defines it", len(j.process.Objects))
		if f.Meaning == "" {
			f.Meaning = "not in the process: " + none
		} else {
			f.Meaning += "; " + none
		}
	}
}

func (j *judgement) findCures(parts map[string]*partFacts) map[string][]runtimes.Provider {
	query := runtimes.Query{Symbols: map[string]runtimes.Compiler{}, Available: j.canCountOn}
	compilers := map[*loader.File]runtimes.Compiler{}
	for i, problem := range j.unexplained {
		// A reference with a version was linked against its library, and another will not do.
		if problem.Reference.Version != nil {
			continue
		}
		file, symbol := problem.Object.File, j.findings[i].Symbol
		if _, ok := compilers[file]; !ok {
			compilers[file] = runtimes.CompilerOf(file.Bytes)
		}
		if _, seen := query.Symbols[symbol]; !seen || file == j.file {
			query.Symbols[symbol] = cmp.Or(parts[symbol].compiler, compilers[file])
		}
	}
	cures := j.catalog(j.process.Libc).Providers(query)
	for symbol, list := range cures {
		if cures[symbol] = slices.DeleteFunc(list, func(c runtimes.Provider) bool { return c.IsAmong(j.ownScope()) }); len(cures[symbol]) == 0 {
			delete(cures, symbol)
		}
	}
	return cures
}

func (s *subject) canCountOn(symbol string) bool {
	provider, _ := s.process.Lookup(s.ownScope(), loader.Named(symbol))
	return provider != nil
}

// ownScope is what the subject can count on under any host: its own libraries and the C library.
func (s *subject) ownScope() []*loader.Object {
	if s.process.Plugin == nil {
		return s.process.Objects
	}
	if s.own == nil {
		s.own = s.process.Plugin.Closure()
		if libc := s.process.Loaded("libc.so.6"); libc != nil {
			s.own = append(s.own, libc)
		}
	}
	return s.own
}
