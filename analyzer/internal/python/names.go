// Package python knows how CPython finds and imports extension modules, and reads just enough
// of Python sources to tell what becomes of an import that fails.
package python

import (
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/prefix"
)

// A FileName is the name of a file that ends in .so, split as CPython splits it.
type FileName struct {
	// Module is the last part of the module's name.
	Module string
	// Suffix is all from the first dot.
	Suffix string
}

// ParseFileName returns false for a name that no interpreter would open.
func ParseFileName(file filetree.Path) (FileName, bool) {
	module, rest, _ := strings.Cut(file.Base(), ".")
	if module == "__init__" {
		module = file.Dir().Real().Base()
	}
	name := FileName{module, "." + rest}
	return name, module != "" && (name.Suffix == ".so" || name.IsTagged())
}

// IsTagged reports whether the suffix has an ABI tag, which only an extension module's does.
func (n FileName) IsTagged() bool {
	return strings.HasSuffix(n.Suffix, ".so") && prefix.Any(n.Suffix, ".cpython-", ".abi3", ".pypy", ".graalpy")
}

// MayBeLibrary tells libNAME.so, which Python could import, but which is far more often a plain library.
func (n FileName) MayBeLibrary() bool { return !n.IsTagged() && strings.HasPrefix(n.Module, "lib") }

// InitSymbols returns the function that CPython looks for, and the hook that 3.15 takes instead.
func (n FileName) InitSymbols() (function, hook string) {
	name := "_" + n.Module
	if strings.IndexFunc(n.Module, func(r rune) bool { return r >= 0x80 }) >= 0 {
		name = "U_" + punycode(n.Module)
	}
	name = strings.ReplaceAll(name, "-", "_")
	return "PyInit" + name, "PyModExport" + name
}

// A Build is what an ABI tag says of an interpreter.
type Build struct {
	// Version is such as "3.11", or empty for a suffix without one.
	Version string
	// Flags are "d" for a debug build and "t" for a free-threaded one.
	Flags string
}

// BuildOf reads a suffix such as .cpython-313td-x86_64-linux-gnu.so.
func BuildOf(suffix string) Build {
	tag, ok := strings.CutPrefix(strings.TrimSuffix(suffix, ".so"), ".cpython-")
	tag, _, _ = strings.Cut(tag, "-")
	flags := strings.TrimLeft(tag, "0123456789")
	if digits := strings.TrimSuffix(tag, flags); ok && len(digits) > 1 {
		return Build{digits[:1] + "." + digits[1:], flags}
	}
	return Build{}
}

func (b Build) String() string {
	text := strings.TrimSpace("Python " + b.Version)
	if strings.Contains(b.Flags, "t") {
		text = "free-threaded " + text
	}
	if strings.Contains(b.Flags, "d") {
		text = "a debug build of " + text
	}
	return text
}

// OnlyExportedBy names the kind of interpreter that alone has a symbol, if the name shows it.
func OnlyExportedBy(symbol string) string {
	switch symbol {
	case "_Py_RefTotal", "_Py_NegativeRefcount", "_Py_GetRefTotal", "_Py_INCREF_IncRefTotal", "_Py_DECREF_DecRefTotal",
		"_Py_IncRefTotal_DO_NOT_USE_THIS", "_Py_DecRefTotal_DO_NOT_USE_THIS", "_Py_DecRefSharedDebug",
		"_Py_ForgetReference", "PyModule_Create2TraceRefs", "PyModule_FromDefAndSpec2TraceRefs":
		return "a debug build of Python (Py_DEBUG)"
	case "_Py_DecRefShared", "_Py_MergeZeroLocalRefcount", "_Py_ExplicitMergeRefcount", "PyUnstable_Module_SetGIL":
		return "a free-threaded build of Python (Py_GIL_DISABLED)"
	}
	return ""
}

func join(packageName, name string) string {
	if packageName == "" || name == "" {
		return packageName + name
	}
	return packageName + "." + name
}

func parentOf(module string) string { return module[:max(strings.LastIndexByte(module, '.'), 0)] }

// TopPackage returns the first part of a dotted name.
func TopPackage(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}

// isWithin reports whether a module is the package, or lies below it.
func isWithin(module, packageName string) bool {
	rest, ok := strings.CutPrefix(module, packageName)
	return ok && (rest == "" || rest[0] == '.')
}

// wrapperOf names the package whose code imports a module. One outside any package, such as _foo, is usually wrapped by foo.
func wrapperOf(module string) string {
	if name := strings.TrimLeft(module, "_"); parentOf(module) == "" && name != "" {
		return name
	}
	return TopPackage(module)
}
