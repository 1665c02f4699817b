package passes

import (
	"strings"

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
		// The messages share one text, and each has its symbol in it. There may be very many.
		var text strings.Builder
		size := 0
		for _, reference := range problem.Undefined {
			size += len(start) + len(reference.Name.Text)
		}
		text.Grow(size)
		for _, reference := range problem.Undefined {
			at := text.Len()
			text.WriteString(start)
			text.Write(reference.Name.Text)
			f := report.Finding{Kind: report.UnresolvedSymbol, Object: object, Message: text.String()[at:]}
			f.Symbol = f.Message[len(start):]
			if version := reference.Version; version != nil {
				f.Version, f.Library, f.Message = version.Name, version.Library, f.Message+", version "+version.Name
			}
			p.found.Add(f, finding.Evidence{Condition: LoadFails, Referrer: problem.Object, Reference: reference})
		}
	}
}
