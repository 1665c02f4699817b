package passes

import (
	"fmt"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/internal/words"
)

// checkUnderlinking finds what binds only to a library that the host happens to have loaded: a builtin in any
// library, and any symbol in a public one, which other programs may link too.
func checkUnderlinking(p *pass) {
	if p.IsProgram() || p.Host().IsZero() && !p.IsLinked && len(p.Root.Preloads) == 0 {
		return
	}
	isPublic := p.IsLinked && p.finder.IsPublic(p.Subject)
	var providers []*loader.Object
	symbols := map[*loader.Object][]string{}
	for _, borrowed := range p.Borrowed(func(symbol string) bool { return isPublic || runtimes.IsBuiltin(symbol) }) {
		symbol, provider := borrowed.Reference.Name.String(), borrowed.Provider
		if runtimes.IsBuiltin(symbol) {
			p.found.Add(report.Finding{
				Kind: report.BorrowedSymbol, Symbol: symbol, Object: p.Path.String(),
				Message: fmt.Sprintf("%s binds only because the host has loaded %s", symbol, provider.Path.Base()),
			}, finding.Evidence{Referrer: p.Process.Plugin, Reference: borrowed.Reference})
		} else if provider != p.Process.Program {
			if symbols[provider] = append(symbols[provider], symbol); len(symbols[provider]) == 1 {
				providers = append(providers, provider)
			}
		}
	}
	for _, provider := range providers {
		name := provider.Path.Base()
		p.found.Add(report.Finding{
			Kind: report.BorrowedSymbol, Library: name, Symbols: symbols[provider], Object: p.Path.String(),
			Message: fmt.Sprintf("it has %s from %s only because the host has loaded that", words.Plural(len(symbols[provider]), "symbol"), name),
			Advice:  "link it with " + name,
		}, finding.Evidence{Referrer: p.Process.Plugin})
	}
}
