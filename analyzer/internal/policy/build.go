package policy

import (
	"cmp"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/runtimes"
)

// usualLibraries are those that the manylinux tags let a prebuilt file expect of any system, beside the C library.
var usualLibraries = []string{
	"libgcc_s.so.1", "libstdc++.so.6", "libatomic.so.1", "libz.so.1", "libexpat.so.1", "libcrypt.so.1", "libnsl.so.1",
	"libX11.so.6", "libXext.so.6", "libXrender.so.1", "libICE.so.6", "libSM.so.6", "libGL.so.1",
	"libglib-2.0.so.0", "libgobject-2.0.so.0", "libgthread-2.0.so.0",
}

// beyondToolchain keeps a compiler's sysroot, which has little but the C library, from failing a prebuilt file.
func beyondToolchain(c *check, f finding.Finding) string {
	isLinkedHere := c.Origin == inputs.Linked && f.Object == c.Path.String()
	if !c.Request.RootIsPartial || f.Kind != report.MissingLibrary || isLinkedHere || !slices.Contains(usualLibraries, f.Library) {
		return ""
	}
	return "most systems have it, but only the toolchain's own libraries were searched; to search a system's, " + c.Request.Hints.Sysroot
}

// sanitizedModule matches the first of a module's needs of a sanitizer. The build instruments its own programs, but not the interpreter.
func sanitizedModule(c *check, f finding.Finding) string {
	if c.Interpreter == nil || c.lacksSanitizer || !isInstrumentation(c, f) {
		return ""
	}
	if family, _ := runtimes.Classify(f.Symbol); cmp.Or(family, runtimes.FamilyOfLibrary(f.Library)) != runtimes.Sanitizer {
		return ""
	}
	c.lacksSanitizer = true
	return "it is built with a sanitizer and the interpreter is not, so the import works only with the sanitizer's runtime in LD_PRELOAD"
}
