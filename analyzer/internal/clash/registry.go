package clash

import (
	"bytes"
	"slices"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// isRegistration knows the functions through which a constructor enters a name in a table: those
// of most registries, of protobuf's descriptors and of LLVM's options.
func isRegistration(name []byte) bool {
	// Python's, and those of the start files and sanitizers, are a runtime's wherever they are defined.
	if prefix.Any(name, python.APIPrefixes...) || prefix.Any(name, "_ITM_", "__register_frame", "__deregister_frame", "_Jv_", "__asan_") {
		return false
	}
	// Most of a C++ name is its parameters, so none of this is anchored.
	for _, word := range []string{"regist", "Regist", "REGIST", "AddDescriptors", "addArgument"} {
		if bytes.Contains(name, []byte(word)) {
			return true
		}
	}
	return false
}

// isRuntime tells the libraries with which every file registers something, and which do not mind.
func isRuntime(process *loader.Process, object *loader.Object) bool {
	return object.File == process.Libc.File || loader.IsGlibcPart(object.SOName) ||
		prefix.Any(object.SOName, "libstdc++", "libc++", "libgcc_s", "libunwind", "libitm", "libcudart", "libamdhip", "libasan", "libclang_rt")
}

// registries returns the objects that an object's constructors may register with.
func (x *Index) registries(process *loader.Process, object *loader.Object) (found []*loader.Object) {
	if !hasConstructors(object) {
		return nil
	}
	for _, reference := range x.registrations.of(object.File, process.Libc.Kind, isRegistration) {
		provider, symbol := process.Lookup(process.Objects, reference)
		if provider != nil && provider != object && symbol.IsFunction() && !isRuntime(process, provider) && !slices.Contains(found, provider) {
			found = append(found, provider)
		}
	}
	return found
}

func (x *Index) commonRegistry(process *loader.Process, p pair) *loader.Object {
	if !hasConstructors(p.first) || !hasConstructors(p.second) {
		return nil
	}
	others := x.registries(process, p.first)
	for _, registry := range x.registries(process, p.second) {
		// A file's calls of its own registry are in no table.
		if registry == p.first || slices.Contains(others, registry) {
			return registry
		}
	}
	return nil
}
