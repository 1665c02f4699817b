package policy

import (
	"path"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/runtimes"
)

func isAllowed(c *check, f finding.Finding) bool {
	allows := c.Request.Allows
	switch {
	case len(c.Request.Allow) == 0:
		return false
	case f.Symbol != "":
		return allows(f.Symbol, mangling.Demangle(f.Symbol))
	case f.Version != "":
		return allows(f.Version, f.Library) || len(f.Symbols) > 0 && !slices.ContainsFunc(f.Symbols, func(symbol string) bool { return !allows(symbol) })
	default:
		return f.Library != "" && allows(f.Library, path.Base(f.Library))
	}
}

func isInstrumentation(c *check, f finding.Finding) bool {
	if !c.Request.Instrumented || c.IsProgram() {
		return false
	}
	switch f.Kind {
	case report.UnresolvedSymbol:
		family, _ := runtimes.Classify(f.Symbol)
		return family.Instruments()
	case report.MissingLibrary, report.StaticTLS, report.SanitizerOrder:
		return runtimes.FamilyOfLibrary(path.Base(f.Library)).Instruments()
	}
	return false
}

func isCheckedAtOriginal(c *check, f finding.Finding) bool {
	return c.IsCopy && (f.Reference != nil || f.Kind == report.MissingVersion || f.Condition == passes.IgnoredPreload)
}

func isRepeatedVersion(c *check, f finding.Finding) bool {
	return f.Kind == report.MissingVersion && c.versions[[2]string{f.Library, f.Version}]
}
