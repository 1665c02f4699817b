package check

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/rules/private/action/contents"
	"rules_elfcheck/rules/private/action/plan"
)

// readLinks returns the libraries with state in each linked file. Link is nil in the check of what a target holds.
func (c *check) readLinks(link *plan.Link) ([]analyzer.Link, error) {
	var links []analyzer.Link
	byLabel := map[string]analyzer.StaticLibrary{}
	for _, name := range c.flags["contents"] {
		list, err := contents.Read(name)
		if err != nil {
			return nil, err
		}
		list.Libraries = slices.DeleteFunc(list.Libraries, func(library analyzer.StaticLibrary) bool { return c.isRuntime(library.Route) })
		for _, library := range list.Libraries {
			byLabel[library.Label] = library
		}
		if len(list.Libraries) > 0 {
			links = append(links, analyzer.Link{Output: c.layout.InRunfiles(list.Linked), Libraries: list.Libraries})
		}
	}
	// A link that is not static, as a cc_test's by default, takes each cc_library as a shared object of its own.
	for _, file := range c.files {
		library, isKnown := byLabel[file.Owner]
		if name := file.Owner[strings.LastIndexAny(file.Owner, ":/")+1:]; !isKnown || !strings.HasSuffix(file.ShortPath, mangledName(name)) {
			continue
		}
		library.IsDynamic = true
		if library.Route = []string{library.Label}; link != nil && link.Route(library.Label) != nil {
			library.Route = link.Route(library.Label)
		}
		links = append(links, analyzer.Link{Output: c.layout.InRunfiles(file.ShortPath), Libraries: []analyzer.StaticLibrary{library}})
	}
	return links, nil
}

// mangledName returns how the name of a cc_library's own shared object ends in _solib.
func mangledName(name string) string { return "lib" + strings.ReplaceAll(name, "_", "_U") + ".so" }

// isRuntime tells the compiler's runtimes, which are made to be linked into every file.
func (c *check) isRuntime(route []string) bool {
	return slices.ContainsFunc(c.env.Config.Runtimes, func(runtime plan.Runtime) bool { return slices.Contains(route, runtime.Actual) })
}
