package python

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// maxFallbacks bounds the places of one module: a broken numpy has hundreds, which tell nothing new.
const maxFallbacks = 20

// fallbacks returns, for each of the modules, the places that would swallow its failure: first those
// of its own package, and among each the nearest first.
func (s Site) fallbacks(sources []filetree.Path, modules []string, absent bool) map[string][]report.Place {
	g := &importGraph{site: s, absent: absent, catchers: map[string][]catcher{}, importers: map[string][]importer{}}
	packages := map[string]bool{}
	for _, module := range modules {
		packages[TopPackage(module)] = true
	}
	// Within its package a failure is followed however far it goes. Any other source must name a module that fails.
	var own, others []filetree.Path
	for _, source := range sources {
		if packages[TopPackage(s.ModuleName(source))] {
			own = append(own, source)
		} else {
			others = append(others, source)
		}
	}
	g.read(own, nil)
	others = g.read(others, g.failing(modules))
	// A module outside any package has a wrapper of another name, whose importers have not been read yet.
	topLevel := slices.DeleteFunc(slices.Clone(modules), func(module string) bool { return parentOf(module) != "" })
	if failing := g.failing(topLevel); len(failing) > len(topLevel) {
		g.read(others, failing)
	}
	places := map[string][]report.Place{}
	for _, module := range modules {
		if found := g.places(module); len(found) > 0 {
			places[module] = found
		}
	}
	return places
}

// An importGraph has, for each module, the sources that swallow its failure and those that fail with it.
type importGraph struct {
	site      Site
	absent    bool
	catchers  map[string][]catcher
	importers map[string][]importer
}

type catcher struct {
	report.Place
	module string
}

type importer struct {
	module string
	attempt
}

// failing returns the modules that are known to fail with any of the given ones.
func (g *importGraph) failing(modules []string) []string {
	failing, _ := g.failingWith(modules, func(importer) bool { return true })
	return failing
}

// namesAny reports whether a source spells the first and last parts of any module's name, as one
// that imports it from outside its package must.
func namesAny(content []byte, sortedModules []string) bool {
	top, hasTop := "", false
	for _, module := range sortedModules {
		if top != TopPackage(module) {
			top = TopPackage(module)
			hasTop = bytes.Contains(content, []byte(top))
		}
		if hasTop && bytes.Contains(content, []byte(module[strings.LastIndexByte(module, '.')+1:])) {
			return true
		}
	}
	return false
}

// read adds the sources that may import any of the modules, or all if none is given, and returns the others.
func (g *importGraph) read(sources []filetree.Path, modules []string) (unread []filetree.Path) {
	// For a few names, looking for them is far cheaper than parsing each source.
	const few = 32
	slices.Sort(modules)
	type facts struct {
		module          string
		caught, escapes []attempt
	}
	for i, f := range scan(sources, func(source filetree.Path, content []byte) *facts {
		if len(modules) > 0 && len(modules) <= few && !namesAny(content, modules) {
			return nil
		}
		module := g.site.ModuleName(source)
		caught, escapes := followFailures(parse(content, module, packageOf(source, module), false), module, g.absent)
		return &facts{module, detach(caught), detach(escapes)}
	}) {
		if f == nil {
			unread = append(unread, sources[i])
			continue
		}
		for _, a := range f.caught {
			g.catchers[a.module] = append(g.catchers[a.module], catcher{g.site.place(sources[i], a.line), f.module})
		}
		for _, a := range f.escapes {
			g.importers[a.module] = append(g.importers[a.module], importer{f.module, a})
		}
	}
	return unread
}

// detach lets go of the source that the names are cut from.
func detach(attempts []attempt) []attempt {
	for i := range attempts {
		attempts[i].module = strings.Clone(attempts[i].module)
	}
	return attempts
}

// failingWith returns the modules and those whose import fails through the chosen edges, the nearest first.
func (g *importGraph) failingWith(modules []string, follows func(importer) bool) ([]string, map[string]bool) {
	order, failing := slices.Clone(modules), map[string]bool{}
	for _, module := range modules {
		failing[module] = true
	}
	for i := 0; i < len(order); i++ {
		for _, edge := range g.importers[order[i]] {
			if !failing[edge.module] && follows(edge) {
				order, failing[edge.module] = append(order, edge.module), true
			}
		}
	}
	return order, failing
}

// places leaves out a source whose own import fails anyway, since no program gets past it.
func (g *importGraph) places(module string) []report.Place {
	_, doomed := g.failingWith([]string{module}, func(edge importer) bool { return edge.certain })
	isDoomed := func(source string) bool {
		for source != "" && (source == module || !doomed[source]) {
			source = parentOf(source)
		}
		return source != ""
	}
	failing, _ := g.failingWith([]string{module}, func(edge importer) bool { return edge.raises <= importError })
	var places []report.Place
	seen := map[string]bool{}
	for _, inOwnPackage := range []bool{true, false} {
		for _, name := range failing {
			for _, c := range g.catchers[name] {
				if len(places) < maxFallbacks && isWithin(c.module, wrapperOf(module)) == inOwnPackage && !seen[c.File] && !isDoomed(c.module) {
					places, seen[c.File] = append(places, c.Place), true
				}
			}
		}
	}
	return places
}

// A Broken is a module that will not load.
type Broken struct {
	Site   Site
	Module string
	// WholeSite widens the search from the module's own package to all that is installed with it.
	WholeSite bool
	// StandardLibrary, if set, is the folder of further sources that may import the module.
	StandardLibrary filetree.Path
	// Absent says that an import does not find the module at all, and so raises ModuleNotFoundError.
	Absent bool
}

// FindFallbacks returns the places that would swallow the failure of each module. However many
// modules are broken, it goes through the sources of each site once.
func FindFallbacks(broken []Broken) [][]report.Place {
	type scope struct {
		Site
		absent bool
	}
	type search struct {
		indexes  []int
		modules  []string
		packages map[string]bool
	}
	const wholeSite = ""
	var sites []scope
	searches := map[scope]*search{}
	add := func(i int, in Site, packageName string) {
		site := scope{in, broken[i].Absent}
		if searches[site] == nil {
			sites, searches[site] = append(sites, site), &search{packages: map[string]bool{}}
		}
		s := searches[site]
		s.indexes, s.modules, s.packages[packageName] = append(s.indexes, i), append(s.modules, broken[i].Module), true
	}
	for i, b := range broken {
		if b.WholeSite || b.Site.Package != "" {
			add(i, b.Site, wholeSite)
		} else {
			add(i, b.Site, wrapperOf(b.Module))
		}
	}
	for i, b := range broken {
		if !b.StandardLibrary.IsZero() {
			add(i, Site{Root: b.StandardLibrary}, wholeSite)
		}
	}
	places := make([][]report.Place, len(broken))
	for _, site := range sites {
		s := searches[site]
		var sources []filetree.Path
		if s.packages[wholeSite] {
			sources = Sources(site.Root)
		} else {
			sources = filetree.Glob(site.Root, "*.py")
			for _, name := range slices.Sorted(maps.Keys(s.packages)) {
				sources = append(sources, Sources(site.Root.Join(name))...)
			}
		}
		found := site.fallbacks(sources, s.modules, site.absent)
		for _, i := range s.indexes {
			places[i] = append(places[i], found[broken[i].Module]...)
		}
	}
	return places
}
