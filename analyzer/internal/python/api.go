package python

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// apiList has, sorted, each name that a release of CPython up to newestListed exports. tools/python-api writes it.
//
//go:embed api.txt
var apiList string

var (
	apiNames     = sync.OnceValue(func() []string { return strings.Fields(apiList) })
	newestListed = []int{3, 15}
)

// IsAPI reports whether some Python may export a symbol to a module with that suffix.
func IsAPI(symbol, suffix string) bool {
	names := apiNames()
	if _, listed := slices.BinarySearch(names, symbol); listed || OnlyExportedBy(symbol) != "" {
		return true
	}
	// PyPy and GraalPy have names of their own.
	if prefix.Any(strings.TrimPrefix(symbol, "_"), "PyPy", "GraalPy", "PyTruffle") {
		return true
	}
	// A release that is newer than the list adds to its families, such as PyLong_.
	if release, _ := loader.ParseRelease(BuildOf(suffix).Version); slices.Compare(release, newestListed) <= 0 {
		return false
	}
	head, _, hasFamily := strings.Cut(strings.TrimPrefix(symbol, "_"), "_")
	family := head + "_"
	at, _ := slices.BinarySearch(names, family)
	return hasFamily && at < len(names) && strings.HasPrefix(names[at], family)
}

// APIPrefixes start every name of the C API, and some that are not. EntryPrefixes start the functions that an import calls.
var (
	APIPrefixes   = []string{"Py", "_Py"}
	EntryPrefixes = []string{"PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_"}
)

// StartsInterpreter tells the functions that only code which embeds Python calls.
func StartsInterpreter(symbol []byte) bool {
	return prefix.Any(symbol, "Py_Initialize", "Py_BytesMain", "Py_Main")
}

// EndsThreadsByReturning tells CPython from 3.11, which has Py_Version. Only its shutdown may still call pthread_exit.
func EndsThreadsByReturning(file *loader.File) bool {
	return file.Defines("PyThread_exit_thread") && file.Defines("Py_Version")
}

// CoreOf returns the object that exports the C API to a process, or nil.
func CoreOf(p *loader.Process) *loader.Object {
	core, _ := p.Lookup(p.Objects, loader.Named("PyModuleDef_Init"))
	return core
}
