package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/words"
)

type set = map[string]bool

// A graph is the workspace's targets and those that its C++ targets use, in all configurations at once.
type graph struct {
	targets map[string]bazel.Target
	// used holds the targets of the first query. Later ones add those that only a directive or a wider search reaches.
	used set
	// queried has the result of each later query.
	queried map[string][]string

	// The rest is derived from the targets.
	generators         map[string]string
	linkedInto, heldBy map[string][]string
	calls              map[place][]string
	dependents         map[string]set
	exporting          map[bool][]string
	sources            *sourceIndex
}

type place struct {
	file string
	line int
}

func (w *Workspace) query(expression string) []string {
	if w.err != nil {
		return nil
	}
	targets, complaints, err := w.Bazel.Query(fmt.Sprintf("kind(' rule$', %s)", expression))
	if w.err = err; len(complaints) > 0 {
		w.note("the search went on past packages that do not load, which may hide a library: " + words.Some(slices.Compact(complaints), 5))
	}
	var names []string
	for _, target := range targets {
		w.Targets[target.Label], names = target, append(names, target.Label)
	}
	w.graph.derive()
	return names
}

// loadGraph follows only the deps of C++ targets, since to follow a label is to fetch its repository.
// From a depth of 20 on, Bazel would load the implicit deps too, and it prints a target once for each operand of a sum.
func (w *Workspace) loadGraph(links []string) {
	if w.graph == nil {
		w.Explained = map[*report.Finding]bool{}
		w.graph, w.visible = &graph{targets: w.Targets, used: set{}, queried: map[string][]string{}, sources: newSourceIndex()}, map[[2]string]bool{}
	} else if !slices.ContainsFunc(links, func(link string) bool { return !w.graph.used[link] }) {
		return
	}
	const expression = `let all = //... in $all + (deps(kind('^cc_.* rule$', $all) + %s, 19) + deps(kind('^alias rule$', $all), 1) - $all)`
	for _, name := range w.query(fmt.Sprintf(expression, bazel.Set(links))) {
		w.graph.used[name] = true
	}
}

// matching returns the rules of some target patterns. One that starts with a dash takes away from those before it.
func (w *Workspace) matching(patterns []string) []string {
	expression := "set()"
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "-"); ok {
			expression += " - " + bazel.Quote(excluded)
		} else {
			expression += " + " + bazel.Quote(pattern)
		}
	}
	if _, ok := w.graph.queried[expression]; !ok {
		w.graph.queried[expression] = w.query(expression)
	}
	return w.graph.queried[expression]
}

func (g *graph) derive() {
	g.generators, g.linkedInto, g.heldBy, g.calls = map[string]string{}, map[string][]string{}, map[string][]string{}, map[place][]string{}
	g.dependents, g.exporting = map[string]set{}, map[bool][]string{}
	names := slices.Sorted(maps.Keys(g.targets))
	for _, name := range names {
		for _, output := range g.targets[name].Outputs {
			g.generators[output] = name
		}
	}
	for _, name := range names {
		target := g.targets[name]
		at := place{target.File, target.Line}
		g.calls[at] = append(g.calls[at], name)
		for _, dep := range g.linkDeps(name) {
			g.linkedInto[dep] = append(g.linkedInto[dep], name)
		}
		for _, input := range g.inputs(name) {
			g.heldBy[input] = append(g.heldBy[input], name)
		}
	}
}

// inputs returns the rules that must be built before a target.
func (g *graph) inputs(name string) []string {
	var rules []string
	for _, input := range g.targets[name].Inputs {
		if generator, ok := g.generators[input]; ok {
			rules = append(rules, generator)
		} else if _, ok := g.targets[input]; ok {
			rules = append(rules, input)
		}
	}
	return rules
}

// linkDeps returns the targets whose code a link of this one takes in. Which attributes of
// another language's rule those are is not known.
func (g *graph) linkDeps(name string) []string {
	target := g.targets[name]
	deps := target.Deps
	if !strings.HasPrefix(target.Kind, "cc_") {
		deps = g.inputs(name)
	}
	return slices.DeleteFunc(slices.Clone(deps), g.isLink)
}

func (g *graph) dynamicDeps(name string) []string { return g.targets[name].DynamicDeps }

func (g *graph) isLink(name string) bool {
	kind := g.targets[name].Kind
	return kind == "cc_shared_library" || strings.HasSuffix(kind, "_binary") || strings.HasSuffix(kind, "_test")
}

func (g *graph) isSharedObject(name string) bool {
	return g.targets[name].Kind == "cc_shared_library" || g.targets[name].IsLinkShared
}

func (g *graph) isCXXLink(name string) bool {
	return g.isLink(name) && strings.HasPrefix(g.targets[name].Kind, "cc_")
}

// isAlias covers the label_flag that rules_cc adds to the deps of every program.
func (g *graph) isAlias(name string) bool {
	return slices.Contains([]string{"alias", "label_flag", "label_setting", "bind"}, g.targets[name].Kind)
}

// isLibrary takes a rule of an unknown kind for one if a C++ target has it in its deps.
func (g *graph) isLibrary(name string) bool {
	switch kind := g.targets[name].Kind; {
	case g.isAlias(name) || kind == "proto_library" || g.isLink(name) || bazel.IsOurs(labels.Parse(name).Repo):
		return false
	case kind == "cc_library" || kind == "cc_import" || strings.HasPrefix(kind, "cc_") && strings.HasSuffix(kind, "proto_library"):
		return true
	}
	return slices.ContainsFunc(g.linkedInto[name], func(user string) bool {
		return strings.HasPrefix(g.targets[user].Kind, "cc_") && slices.Contains(g.targets[user].Deps, name)
	})
}

// reach returns the starts and all that next leads to from them.
func reach(next func(string) []string, starts ...string) set {
	seen := set{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, next(queue[0])...)
		}
	}
	return seen
}

// linksOf returns the linked targets that may have a library's code.
func (g *graph) linksOf(library string) set {
	if g.dependents[library] == nil {
		g.dependents[library] = reach(func(name string) []string { return g.linkedInto[name] }, library)
		maps.DeleteFunc(g.dependents[library], func(name string, _ bool) bool { return !g.isLink(name) })
	}
	return g.dependents[library]
}

// aliasesOf returns the aliases that lead to a target, in some configuration.
func (g *graph) aliasesOf(name string) []string {
	aliases := reach(func(name string) []string {
		return slices.DeleteFunc(slices.Clone(g.heldBy[name]), func(user string) bool { return g.targets[user].Kind != "alias" })
	}, name)
	delete(aliases, name)
	return slices.Sorted(maps.Keys(aliases))
}

// siblings returns the C++ targets that one BUILD call makes, to all of which it may pass a dep.
func (g *graph) siblings(name string) []string {
	target := g.targets[name]
	return slices.DeleteFunc(slices.Clone(g.calls[place{target.File, target.Line}]), func(each string) bool {
		return each != name && !strings.HasPrefix(g.targets[each].Kind, "cc_")
	})
}
