package policy

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// ifLoadFails limits a downgrade to the loader's own failures, which the code that loads a file may prevent.
func ifLoadFails(reasonFor func(*check, finding.Finding) string) matcher {
	return because(func(c *check, f finding.Finding) string {
		if f.Condition != passes.LoadFails {
			return ""
		}
		return reasonFor(c, f)
	})
}

func downgradedByCaller(c *check, _ finding.Finding) string { return c.Downgrade }

// dataForOtherSystem tells the copies that a package carries for other platforms.
func dataForOtherSystem(c *check, _ finding.Finding) string {
	if c.Origin != inputs.Data || c.HasHost() {
		return ""
	}
	kind, known := loader.LibcKindOf(c.ELF.File)
	if built := c.Root.Toolchain.Interpreter; !c.ELF.IsForLinux() || known && built != "" && kind != loader.LibcKindOfLoader(built) {
		return "it is only data, and is for another C library or operating system than this build"
	}
	return ""
}

func mayBeSuppliedToData(c *check, f finding.Finding) string {
	// A copy of an extension module is there to be imported, and nothing will help it.
	if f.Kind == report.MissingLibrary && c.Origin == inputs.Data && (!c.IsCopy || !c.IsExtension()) {
		return "it is only data, and the code that loads it may supply the library"
	}
	return ""
}
