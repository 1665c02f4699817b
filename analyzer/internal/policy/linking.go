package policy

import (
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/runtimes"
)

// failsOnlyUnderDlopen tells a fault that a program which links the library does not have, where nothing shows that any opens it.
func failsOnlyUnderDlopen(c *check, f finding.Finding) bool {
	return (f.Kind == report.StaticTLS || f.Kind == report.SanitizerOrder) &&
		c.Origin == inputs.Found && c.Plugin == nil && c.Host().IsZero() && strings.HasPrefix(c.ELF.SOName, "lib")
}

func isLinkedRuntime(c *check, f finding.Finding) bool {
	return failsOnlyUnderDlopen(c, f) && runtimes.IsSanitizer(c.ELF.SOName)
}

func mayBeLinked(c *check, f finding.Finding) string {
	if !failsOnlyUnderDlopen(c, f) {
		return ""
	}
	return "this stops only dlopen, and a program that links the library will start"
}
