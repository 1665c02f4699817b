package policy

import (
	"slices"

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
	switch {
	case f.Kind != report.MissingLibrary || c.Origin != inputs.Data:
		return ""
	case c.IsProgram():
		if slices.ContainsFunc(c.LinkInputs, func(near inputs.LinkInput) bool { return near.Path.Base() == f.Library }) {
			return "the runfiles have the library, and whatever starts the program may set LD_LIBRARY_PATH"
		}
		return ""
	case c.Site().Root.Base() == "lib-dynload":
		return "it is one of the interpreter's own modules, which the program may never import"
	// A module that the build copies, or gives an interpreter, is there to be imported. Only its package's code could help it.
	case c.IsExtension() && (c.IsCopy || !c.Request.Python.IsZero()):
		return ""
	}
	return "it is only data, and the code that loads it may supply the library"
}
