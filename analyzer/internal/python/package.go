package python

import (
	"bytes"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// A Package is what a top-level package's sources show of how it loads native code.
type Package struct {
	// Loads are its calls of ctypes, cffi and the like.
	Loads []Load
	// Imports holds each module that it imports, and the top-level package of each.
	Imports map[string]bool
}

// A Load is a statement that loads a library, or changes how libraries are loaded.
type Load struct {
	report.Place
	// Global says that the source asks for RTLD_GLOBAL.
	Global bool
	source filetree.Path
}

// ReadPackage scans the given sources of a site.
func (s Site) ReadPackage(sources []filetree.Path) *Package {
	whole := &Package{Imports: map[string]bool{}}
	for _, part := range scan(sources, s.readSource) {
		whole.Loads = append(whole.Loads, part.loads...)
		for _, module := range part.imports {
			top, _, _ := strings.Cut(module, ".")
			whole.Imports[module], whole.Imports[top] = true, true
		}
	}
	return whole
}

type sourceFacts struct {
	loads   []Load
	imports []string
}

func (s Site) readSource(source filetree.Path, content []byte) (facts sourceFacts) {
	calls := []string{"CDLL(", "PyDLL(", "LoadLibrary(", "dlopen(", "load_library(", "setdlopenflags("}
	packageName, global := s.packageOf(source), false
	for statement := range statements(content) {
		if keyword := statement.keyword(); keyword == "import" || keyword == "from" {
			facts.imports = append(facts.imports, imports(statement.text, packageName)...)
		} else if keyword != "def" && slices.ContainsFunc(calls, func(call string) bool { return strings.Contains(statement.text, call) }) {
			place := report.Place{File: strings.TrimPrefix(source.Name, s.Root.Name+"/"), Line: statement.line}
			facts.loads = append(facts.loads, Load{Place: place, source: source})
		}
		global = global || strings.Contains(statement.text, "RTLD_GLOBAL")
	}
	for i := range facts.loads {
		facts.loads[i].Global = global
	}
	return facts
}

// Mentions reports whether the load's source names a library, such as libfoo.so.1, by any usual spelling.
func (l Load) Mentions(library string) (found bool) {
	stem, _, _ := strings.Cut(library, ".so")
	short := strings.TrimPrefix(stem, "lib")
	_ = l.source.Use(func(content []byte) {
		found = slices.ContainsFunc([]string{"lib" + short, stem + ".so", `"` + short + `"`, "'" + short + "'"}, func(spelling string) bool {
			return bytes.Contains(content, []byte(spelling))
		})
	})
	return found
}
