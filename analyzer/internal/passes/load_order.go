package passes

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
)

// checkLoadOrder names each sibling plugin that the subject's host must have loaded before it.
func checkLoadOrder(p *pass) {
	for _, sibling := range p.Siblings {
		p.found.Add(report.Finding{
			Kind: report.LoadOrder, Object: p.Path.String(), Library: sibling.Base(),
			Message: "it needs another plugin of its host to be loaded first, with RTLD_GLOBAL",
			Meaning: "a user of " + sibling.String() + ", which it does not link",
			Advice:  "have the host load " + sibling.Base() + " before it",
		}, finding.Evidence{})
	}
}
