package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// A link is a link's inputs as they would be after some edits. It is never changed.
type link struct {
	linker.Options
	top     string
	objects []*linker.Object
	nodes   map[string]linker.Node
	// tables are the link's own, and those of the libraries that it has gained.
	tables []*linker.Table
	// inherited are the committed steps that have reached it.
	inherited []*step
	*linker.Resolution
}

// linkOf returns a target's link as it is today.
func (s *search) linkOf(table *linker.Table) *link {
	if s.unedited[table] == nil {
		l := &link{Options: table.Options, top: table.Label, objects: table.Objects, nodes: map[string]linker.Node{}, tables: []*linker.Table{table}}
		for _, node := range table.Nodes {
			l.nodes[node.Label] = node
		}
		l.Resolution = linker.Resolve(l.objects, l.OrderMatters)
		s.unedited[table] = l
	}
	return s.unedited[table]
}

// editedLinkOf returns a target's link as the finished plans leave it.
func (s *search) editedLinkOf(table *linker.Table) *link {
	s.edited[table] = s.inherit(cmp.Or(s.edited[table], s.linkOf(table)))
	return s.edited[table]
}

// inherit applies the committed steps whose sites a link has.
func (s *search) inherit(l *link) *link {
	for {
		// One step may bring the site of an earlier one into the link.
		i := slices.IndexFunc(s.committed, func(each *step) bool {
			_, isLinked := l.nodes[each.site]
			return isLinked && !slices.Contains(l.inherited, each)
		})
		if i < 0 {
			return l
		}
		next := s.committed[i]
		l = l.with(next.site, next.name, s.built[bazel.Closures][next.library])
		l.inherited = append(slices.Clip(l.inherited), next)
	}
}

func (l *link) deps(name string) []string { return l.nodes[name].Deps }

// with returns the link after a site has gained a dep, by that name, on the library of a closure.
//
// Bazel puts a library after the last of those that depend on it. So the closure goes behind the
// site, but for the members that stand further back already.
func (l *link) with(site, name string, closure *linker.Table) *link {
	next := &link{Options: l.Options, top: l.top, inherited: l.inherited, nodes: maps.Clone(l.nodes), tables: append(slices.Clip(l.tables), closure)}
	for _, node := range closure.Nodes {
		if _, ok := l.nodes[node.Label]; !ok {
			next.nodes[node.Label] = node
		}
	}
	edited := l.nodes[site]
	edited.Deps = append(slices.Clip(edited.Deps), closure.Label)
	next.nodes[site] = edited

	at, members := l.placeFor(site, name), reach(next.deps, closure.Label)
	present, moved := set{}, map[string][]*linker.Object{}
	for i, object := range l.objects {
		if present[object.Owner] = true; i < at && members[object.Owner] {
			moved[object.Owner] = append(moved[object.Owner], object)
		} else if i < at {
			next.objects = append(next.objects, object)
		}
	}
	for _, object := range closure.Objects {
		// A target of the graph that has no object in the link is served by one of the dynamic_deps.
		if _, isNode := l.nodes[object.Owner]; !isNode && !present[object.Owner] {
			next.objects = append(next.objects, l.asLinked(object, site == l.top && object.Owner == closure.Label))
		}
		next.objects = append(next.objects, moved[object.Owner]...)
		delete(moved, object.Owner)
	}
	// What is left to move are the deps that earlier edits gave to the members.
	for _, object := range l.objects[:at] {
		if moved[object.Owner] != nil {
			next.objects = append(next.objects, object)
		}
	}
	next.objects = append(next.objects, l.objects[at:]...)
	next.Resolution = linker.Resolve(next.objects, next.OrderMatters)
	return next
}

// placeFor returns the index at which a site's new dep would stand. Among the deps of the linked
// target, that follows from how BUILD files are sorted.
func (l *link) placeFor(site, name string) int {
	if site != l.top {
		for i, object := range slices.Backward(l.objects) {
			if object.Owner == site {
				return i + 1
			}
		}
	}
	from := labels.Parse(site)
	later := reach(l.deps, slices.DeleteFunc(slices.Clone(l.deps(site)), func(dep string) bool { return sortKey(dep, from) < sortKey(name, from) })...)
	at := 0
	for i, object := range l.objects {
		if later[object.Owner] {
			return i
		}
		if _, isNode := l.nodes[object.Owner]; isNode {
			at = i + 1
		}
	}
	return at
}

// sortKey orders labels as buildifier does: those of the package, of the repository, and then the others.
func sortKey(name string, from labels.Label) string {
	group := "3"
	if l := labels.Parse(name); l.Package() == from.Package() {
		group = "1"
	} else if l.Repo == from.Repo {
		group = "2"
	}
	return group + strings.NewReplacer(":", "\x00", ".", "\x00").Replace(name)
}

// asLinked returns a library's object as this link would take it.
func (l *link) asLinked(o *linker.Object, isDirectDep bool) *linker.Object {
	isShared := l.IsDynamic && o.MayBeShared
	if !isShared && !(l.TakesDepsWhole && isDirectDep && o.IsLazy) {
		return o
	}
	return &linker.Object{Name: o.Name, Owner: o.Owner, IsShared: isShared, HasState: o.HasState, LacksPIC: o.LacksPIC, Strong: o.Strong, Weak: o.Weak, Uses: o.Uses}
}

// gains returns the objects that are part of the link only since an earlier state of it.
func (l *link) gains(before *link) []*linker.Object {
	return slices.DeleteFunc(slices.Clone(l.objects), func(o *linker.Object) bool { return !l.Taken[o] || before.Taken[o] })
}

func (l *link) supplies(symbol string) bool {
	return slices.ContainsFunc(l.tables, func(t *linker.Table) bool { return t.Supplies(symbol, l.Options) })
}

// runtimesFor returns the runtimes that would provide a symbol which a gained library uses.
func (l *link) runtimesFor(symbol string) []linker.Runtime {
	for _, table := range l.tables {
		if runtimes := table.Runtimes[symbol]; runtimes != nil {
			return runtimes
		}
	}
	return nil
}
