package passes

import (
	"fmt"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/runtimes"
)

// checkUnderlinking finds the builtins that bind only to what the host happens to have loaded.
func checkUnderlinking(p *pass) {
	library := p.Process.Plugin
	if library == nil || !p.HasHost() && len(p.Root.Preloads) == 0 {
		return
	}
	references, _ := p.ELF.References(p.Process.Libc.Kind)
	for i := range references {
		reference := &references[i]
		symbol := reference.Name.String()
		if reference.Optional || !runtimes.IsBuiltin(symbol) {
			continue
		}
		provider, _ := p.Process.Lookup(p.Process.Objects, reference)
		if own, _ := p.Process.Lookup(p.OwnScope(), reference); provider == nil || own != nil {
			continue
		}
		p.found.Add(report.Finding{
			Kind: report.BorrowedSymbol, Symbol: symbol, Object: p.Path.String(),
			Message: fmt.Sprintf("%s binds only because the host has loaded %s", symbol, provider.Path.Base()),
		}, finding.Evidence{Referrer: library, Reference: reference})
	}
}
