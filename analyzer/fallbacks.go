package analyzer

import (
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
)

// A sourceSet is where imports of a module are looked for.
type sourceSet struct {
	site python.Site
	// only, if set, limits the search to one package and the files beside it.
	only string
}

func (s sourceSet) files() []filetree.Path {
	if s.only == "" {
		return python.Sources(s.site.Root)
	}
	return append(filetree.Glob(s.site.Root, "*.py"), python.Sources(s.site.Root.Join(s.only))...)
}

func (s *subject) sourceSets(module string) []sourceSet {
	own := sourceSet{site: s.site()}
	if !own.site.Installed || s.Origin == Named {
		own.only = strings.TrimLeft(topPackage(own.site, s.Path), "_")
	}
	if s.interpreter != nil && !strings.Contains(module, ".") {
		if library, ok := s.interpreter.StandardLibrary(); ok {
			return []sourceSet{own, {site: python.Site{Root: library}}}
		}
	}
	return []sourceSet{own}
}

// addFallbacks finds the code that would hide each broken module's failure. It reads each
// source once, and none unless a module is broken.
func addFallbacks(outcomes []outcome) {
	var order []sourceSet
	broken := map[sourceSet][]*outcome{}
	for i := range outcomes {
		for _, set := range outcomes[i].importers {
			if broken[set] == nil {
				order = append(order, set)
			}
			broken[set] = append(broken[set], &outcomes[i])
		}
	}
	for _, set := range order {
		var modules []string
		for _, o := range broken[set] {
			modules = append(modules, o.Module)
		}
		places := set.site.Fallbacks(set.files(), modules)
		for _, o := range broken[set] {
			o.Fallbacks = append(o.Fallbacks, places[o.Module]...)
		}
	}
}
