package passes

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkSymbols reports each reference that nothing in the process defines.
func checkSymbols(p *pass) {
	const start = "undefined symbol "
	problems := p.Problems()
	p.found.Grow(len(problems))
	var referrer *loader.Object
	var object string
	for _, problem := range problems {
		if problem.Kind != loader.UndefinedSymbol {
			continue
		}
		if problem.Object != referrer {
			referrer, object = problem.Object, p.NameOf(problem.Object)
		}
		f := report.Finding{Kind: report.UnresolvedSymbol, Object: object, Message: start + string(problem.Reference.Name.Text)}
		f.Symbol = f.Message[len(start):]
		if version := problem.Reference.Version; version != nil {
			f.Version, f.Library, f.Message = version.Name, version.Library, f.Message+", version "+version.Name
		}
		p.found.Add(f, finding.Evidence{Condition: LoadFails, Referrer: referrer, Reference: problem.Reference})
	}
}
