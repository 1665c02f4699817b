package python

import (
	"fmt"
	"slices"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
)

// UnexportedInit says how a file has the init function without offering it to dlsym, if it does.
func UnexportedInit(file *loader.File, function string) string {
	mangled := fmt.Sprintf("_Z%d%sv", len(function), function)
	if file.Defines(mangled) {
		return fmt.Sprintf(`it exports the C++ name %s: the definition lacks extern "C"`, mangled)
	}
	for name, symbol := range elffile.ParseSections(file.Bytes).Symbols() {
		if symbol.Defined() && (string(name) == function || string(name) == mangled) {
			return "the file defines it, but it is hidden"
		}
	}
	return ""
}

// TakesExportHook reports whether the interpreter may call PyModExport_NAME in place of PyInit_NAME.
func (b Build) TakesExportHook() bool {
	release, _ := loader.ParseRelease(b.Version)
	return release == nil || slices.Compare(release, []int{3, 15}) >= 0
}
