package hosts

import (
	"slices"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// A PluginKind is a well-known sort of host, known by the entry symbol of its plugins.
type PluginKind struct {
	API                        string
	entryPrefixes, apiPrefixes []string
	// registrars are what a plugin with no entry symbol calls from a constructor.
	registrars []string
	// releasesCoexist says that a system has the plugins for several releases of the host, installed or not.
	releasesCoexist bool
	// Libraries are those that such a host has loaded before any plugin.
	Libraries []string
}

// The kinds of plugin whose API is known by name.
var (
	Python = &PluginKind{API: "Python's C API", apiPrefixes: python.APIPrefixes, entryPrefixes: python.EntryPrefixes}
	// PythonLibrary is for a library that calls the C API and is no module, such as nanobind's shared runtime.
	PythonLibrary = &PluginKind{API: Python.API, apiPrefixes: Python.apiPrefixes}
	Java          = &PluginKind{
		API: "the Java machine's API", apiPrefixes: []string{"JNI_", "JVM_", "JNU_", "JAWT_", "jio_", "AsyncGetCallTrace"},
		entryPrefixes: []string{"Java_", "JNI_OnLoad", "Agent_OnLoad", "Agent_OnAttach"},
		Libraries:     []string{"libjvm.so", "libjava.so", "libjli.so", "libjawt.so"},
	}
	Lua = &PluginKind{
		API: "Lua's API", apiPrefixes: []string{"lua_", "luaL_", "luaopen_", "luaJIT_"},
		entryPrefixes: []string{"luaopen_"}, releasesCoexist: true,
	}
	// Debugger is the host of libthread_db, which every glibc installs, with a debugger or without.
	Debugger = &PluginKind{API: "a debugger's proc_service API", apiPrefixes: []string{"ps_p", "ps_l", "ps_get"}, entryPrefixes: []string{"td_ta_new"}}
	// Bare is a JavaScript runtime whose addons npm packages carry beside those for Node.js.
	Bare = &PluginKind{API: "Bare's API", apiPrefixes: []string{"js_", "bare_", "uv_", "napi_"}, entryPrefixes: []string{"bare_register_module_v"}}
	Node = &PluginKind{
		API: "Node.js's API", apiPrefixes: []string{"napi_", "node_", "uv_", "_ZN2v8", "_ZNK2v8", "_ZTVN2v8", "_ZN4node", "_ZNK4node"},
		entryPrefixes: []string{"napi_register_module_v", "node_register_module_v"},
		registrars:    []string{"napi_module_register", "node_module_register"},
	}
)

// IsAPI reports whether such a host defines the symbol.
func (k *PluginKind) IsAPI(symbol string) bool { return prefix.Any(symbol, k.apiPrefixes...) }

// IsPluginAPI reports whether any well-known host defines the symbol.
func IsPluginAPI(symbol string) bool {
	return Python.IsAPI(symbol) || Node.IsAPI(symbol) || Lua.IsAPI(symbol)
}

// pluginKindOf reads a file's whole table of exports only if it uses some host's API.
func pluginKindOf(s *Subject, libcKind loader.LibcKind) *PluginKind {
	name, importable := python.ParseFileName(s.Path)
	function, hook := name.InitSymbols()
	if importable && (name.IsTagged() || s.ELF.Defines(function) || s.ELF.Defines(hook)) {
		return Python
	}
	references, _ := s.ELF.References(libcKind)
	for _, kind := range []*PluginKind{Python, Node, Bare, Lua, Java, Debugger} {
		if !slices.ContainsFunc(references, kind.IsNamedBy) && !slices.ContainsFunc(s.ELF.Dependencies, kind.hasLoaded) {
			continue
		}
		if slices.ContainsFunc(references, kind.isRegistrar) || len(kind.Entries(s.ELF)) > 0 ||
			kind == Python && importable && python.UnexportedInit(s.ELF, function) != "" {
			return kind
		}
	}
	return nil
}

// IsNamedBy reports whether a reference is to such a host.
func (k *PluginKind) IsNamedBy(reference loader.Reference) bool {
	return reference.Version == nil && prefix.Any(reference.Name.Text, k.apiPrefixes...)
}

// IsPlugin reports whether an object offers itself to such a host, by an entry symbol or from a constructor.
func (k *PluginKind) IsPlugin(object *loader.Object) bool {
	references, _ := object.References(loader.Glibc)
	return slices.ContainsFunc(references, k.isRegistrar) || len(k.Entries(object.File)) > 0
}

func (k *PluginKind) hasLoaded(dependency elffile.Dependency) bool {
	return slices.Contains(k.Libraries, dependency.Name)
}

// callsInterpreter reports whether a process lacks Python's C API. A library that starts an interpreter must link one.
func callsInterpreter(process *loader.Process) (calls bool) {
	for _, problem := range process.Problems {
		for _, reference := range problem.Undefined {
			if python.StartsInterpreter(reference.Name.Text) {
				return false
			}
			calls = calls || Python.IsNamedBy(*reference)
		}
	}
	return calls
}

func (k *PluginKind) isRegistrar(reference loader.Reference) bool {
	return prefix.Any(reference.Name.Text, k.registrars...)
}

// Entries returns the exports that such a host would look for.
func (k *PluginKind) Entries(file *loader.File) []string {
	var entries []string
	for name := range file.Exports() {
		if prefix.Any(name, k.entryPrefixes...) {
			entries = append(entries, string(name))
		}
	}
	slices.Sort(entries)
	return entries
}
