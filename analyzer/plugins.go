package analyzer

import (
	"bytes"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/loader"
	"rules_elfcheck/analyzer/python"
)

// A pluginKind is a well-known sort of host, known by the entry symbol of its plugins.
type pluginKind struct {
	api     string
	isEntry func(symbol string) bool
	isAPI   func(symbol string) bool
}

var (
	pythonPlugin = &pluginKind{"Python's C API", python.IsInitSymbol, python.IsAPISymbol}
	nodePlugin   = &pluginKind{
		"Node.js's API",
		func(symbol string) bool { return hasPrefix(symbol, "napi_register_module_v", "node_register_module_v") },
		func(symbol string) bool {
			return hasPrefix(symbol, "napi_", "node_", "uv_", "_ZN2v8", "_ZNK2v8", "_ZTVN2v8", "_ZN4node", "_ZNK4node")
		},
	}
	luaPlugin = &pluginKind{
		"Lua's API",
		func(symbol string) bool { return hasPrefix(symbol, "luaopen_") },
		func(symbol string) bool { return hasPrefix(symbol, "lua_", "luaL_", "luaopen_", "luaJIT_") },
	}
)

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func defines(file *loader.File, symbol string) bool {
	_, ok := loader.Glibc.Find(file.File, loader.Named(symbol))
	return ok
}

// pluginKindOf reads a file's whole table of exports only if it uses some host's API.
func pluginKindOf(s *subject, flavor loader.Flavor) *pluginKind {
	name, importable := python.ParseFileName(s.Path)
	function, hook := name.InitSymbols()
	if importable && (name.IsTagged() || defines(s.file, function) || defines(s.file, hook)) {
		return pythonPlugin
	}
	references, _ := s.file.References(flavor)
	for _, kind := range []*pluginKind{pythonPlugin, nodePlugin, luaPlugin} {
		if !slices.ContainsFunc(references, kind.isNamedBy) {
			continue
		}
		if len(kind.entries(s.file)) > 0 || kind == pythonPlugin && importable && unexportedInit(s.file, function) != "" {
			return kind
		}
	}
	return nil
}

func (k *pluginKind) isNamedBy(reference loader.Reference) bool {
	// Most names are ruled out without being copied.
	name := reference.Name.Text
	return reference.Version == nil && len(name) > 0 && bytes.IndexByte([]byte("P_nul"), name[0]) >= 0 && k.isAPI(string(name))
}

func (k *pluginKind) entries(file *loader.File) []string {
	var entries []string
	for name := range file.Exports() {
		if k.isEntry(string(name)) {
			entries = append(entries, string(name))
		}
	}
	slices.Sort(entries)
	return entries
}
