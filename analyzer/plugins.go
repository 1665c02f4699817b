package analyzer

import (
	"slices"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// A pluginKind is a well-known sort of host, known by the entry symbol of its plugins.
type pluginKind struct {
	api                        string
	entryPrefixes, apiPrefixes []string
	// registrars are what a plugin with no entry symbol calls from a constructor.
	registrars []string
}

var (
	pythonPlugin = &pluginKind{
		api: "Python's C API", apiPrefixes: []string{"Py", "_Py"},
		entryPrefixes: []string{"PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_"},
	}
	luaPlugin = &pluginKind{
		api: "Lua's API", apiPrefixes: []string{"lua_", "luaL_", "luaopen_", "luaJIT_"},
		entryPrefixes: []string{"luaopen_"},
	}
	nodePlugin = &pluginKind{
		api: "Node.js's API", apiPrefixes: []string{"napi_", "node_", "uv_", "_ZN2v8", "_ZNK2v8", "_ZTVN2v8", "_ZN4node", "_ZNK4node"},
		entryPrefixes: []string{"napi_register_module_v", "node_register_module_v"},
		registrars:    []string{"napi_module_register", "node_module_register"},
	}
)

func (k *pluginKind) isAPI(symbol string) bool { return prefix.Any(symbol, k.apiPrefixes...) }

func defines(file *loader.File, symbol string) bool {
	_, ok := loader.Glibc.Find(file.File, loader.Named(symbol))
	return ok
}

// pluginKindOf reads a file's whole table of exports only if it uses some host's API.
func pluginKindOf(s *subject, libcKind loader.LibcKind) *pluginKind {
	name, importable := python.ParseFileName(s.Path)
	function, hook := name.InitSymbols()
	if importable && (name.IsTagged() || defines(s.file, function) || defines(s.file, hook)) {
		return pythonPlugin
	}
	references, _ := s.file.References(libcKind)
	for _, kind := range []*pluginKind{pythonPlugin, nodePlugin, luaPlugin} {
		if !slices.ContainsFunc(references, kind.isNamedBy) {
			continue
		}
		if slices.ContainsFunc(references, kind.isRegistrar) || len(kind.entries(s.file)) > 0 ||
			kind == pythonPlugin && importable && unexportedInit(s.file, function) != "" {
			return kind
		}
	}
	return nil
}

func (k *pluginKind) isNamedBy(reference loader.Reference) bool {
	return reference.Version == nil && prefix.Any(reference.Name.Text, k.apiPrefixes...)
}

func (k *pluginKind) isRegistrar(reference loader.Reference) bool {
	return prefix.Any(reference.Name.Text, k.registrars...)
}

func (k *pluginKind) entries(file *loader.File) []string {
	var entries []string
	for name := range file.Exports() {
		if prefix.Any(name, k.entryPrefixes...) {
			entries = append(entries, string(name))
		}
	}
	slices.Sort(entries)
	return entries
}
