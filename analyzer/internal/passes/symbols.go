package passes

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkSymbols reports each reference that nothing in the process defines.
func checkSymbols(p *pass) {
	const start = "undefined symbol "
	problems, count := p.Problems(), 0
	for _, problem := range problems {
		count += len(problem.Undefined)
	}
	p.found.Grow(count)
	for _, problem := range problems {
		if problem.Kind != loader.UndefinedSymbol {
			continue
		}
		object := p.NameOf(problem.Object)
		for _, reference := range problem.Undefined {
			f := report.Finding{Kind: report.UnresolvedSymbol, Object: object, Message: start + string(reference.Name.Text)}
			f.Symbol = f.Message[len(start):]
			if version := reference.Version; version != nil {
				f.Version, f.Library, f.Message = version.Name, version.Library, f.Message+", version "+version.Name
			}
			p.found.Add(f, finding.Evidence{Condition: LoadFails, Referrer: problem.Object, Reference: reference})
		}
	}
}
