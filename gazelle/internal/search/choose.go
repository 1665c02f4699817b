package search

import (
	"fmt"
	"maps"
	"slices"

	"rules_elfcheck/gazelle/internal/directives"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/words"
)

// A choice is a library, and the name by which a site can depend on it.
type choice struct {
	library, name string
}

// chosenIn returns the label that a resolve directive of a target's folder gives to a symbol, or "".
func (s *search) chosenIn(target, symbol string) string {
	text := s.hintsOf(target).Resolve(symbol, mangling.BareName(symbol))
	if text == "" {
		return ""
	}
	return s.Repositories.Resolve(text, labels.Label{}).String()
}

// definersInLink returns the link's libraries that define a symbol, and that the linker has passed too early.
func (p *plan) definersInLink(symbol string) []definer {
	bindings := map[string]linker.Binding{}
	for _, object := range p.original.objects {
		if _, isNode := p.original.nodes[object.Owner]; isNode && object.IsLazy && object.Defines(symbol) != linker.Undefined {
			bindings[object.Owner] = max(bindings[object.Owner], object.Defines(symbol))
		}
	}
	var found []definer
	for _, owner := range slices.Sorted(maps.Keys(bindings)) {
		found = append(found, definer{owner, bindings[owner]})
	}
	return found
}

// strongest drops the weak definers, if there is a strong one.
func strongest(definers []definer) []definer {
	isStrong := func(d definer) bool { return d.binding == linker.Strong }
	if !slices.ContainsFunc(definers, isStrong) {
		return definers
	}
	return slices.DeleteFunc(slices.Clone(definers), func(d definer) bool { return !isStrong(d) })
}

// choose returns the one library that a site should get for a symbol. linked are the definers
// that the link has already, which shows that its author wants them.
func (p *plan) choose(symbol, site, chosen string, definers, linked []definer) (choice, error) {
	if chosen != "" {
		return p.obey(site, chosen)
	}
	if len(linked) > 0 && strongest(linked)[0].binding == strongest(slices.Concat(linked, definers))[0].binding {
		definers = linked
	}
	if len(definers) == 0 {
		return choice{}, p.describeAbsence()
	}
	// A fake may override a weak default, and so does not count as the stronger one.
	isFake := func(d definer) bool { return p.Targets[d.label].IsTestOnly && !p.Targets[site].IsTestOnly }
	if others := slices.DeleteFunc(slices.Clone(definers), isFake); len(others) > 0 {
		definers = others
	}
	var usable []choice
	var obstacles problem
	for _, d := range strongest(definers) {
		if name, obstacle := p.nameFor(d.label, site); obstacle == "" {
			usable = append(usable, choice{d.label, name})
		} else {
			obstacles = append(obstacles, obstacle)
		}
	}
	switch len(usable) {
	case 0:
		return choice{}, obstacles
	case 1:
		return usable[0], nil
	}
	return choice{}, p.describeAmbiguity(symbol, site, usable)
}

// obey takes the label of a directive as it is written.
func (p *plan) obey(site, chosen string) (choice, error) {
	library := p.follow(chosen)
	if library == "" || p.graph.isLink(library) {
		return choice{}, problem{fmt.Sprintf("a resolve directive names %s, which is no C++ library that builds for this platform", p.display(chosen))}
	}
	if obstacle := p.obstacle(chosen, site); obstacle != "" {
		return choice{}, problem{obstacle}
	}
	return choice{library, chosen}, nil
}

// nameFor returns a library's own label if a site can use that, or else one of its aliases.
func (p *plan) nameFor(library, site string) (name, obstacle string) {
	if obstacle = p.obstacle(library, site); obstacle == "" {
		return library, ""
	}
	for _, alias := range p.graph.aliasesOf(library) {
		if p.obstacle(alias, site) == "" && p.follow(alias) == library {
			return alias, ""
		}
	}
	return "", obstacle
}

// obstacle says what to change so that a site may depend on a label, if anything.
func (p *plan) obstacle(name, site string) string {
	dep, from := labels.Parse(name), labels.Parse(site)
	if p.Targets[name].IsTestOnly && !p.Targets[site].IsTestOnly {
		advice := "make one of them like the other"
		if p.Targets[p.label].IsTestOnly {
			advice = fmt.Sprintf("if it is meant for the test, add it to the deps of %s", p.display(p.label))
		}
		return fmt.Sprintf("%s defines it, but is testonly, and %s is not: %s", p.display(name), p.display(site), advice)
	}
	if !p.canSee(from, dep) {
		return fmt.Sprintf("%s defines it, but %s cannot see it: add %q to its visibility, or give it a public alias",
			p.display(name), p.display(site), from.Package()+":__pkg__")
	}
	if _, isKnown := p.Repositories.Spell(dep, from); !isKnown && from.IsMain() {
		return fmt.Sprintf("%s defines it, but this module has no name for that repository: add a bazel_dep or use_repo for it", p.display(name))
	}
	return ""
}

func (w *Workspace) canSee(from, dep labels.Label) bool {
	if w.Targets[dep.String()].IsPublic || from.Package() == dep.Package() {
		return true
	}
	key := [2]string{from.Package(), dep.String()}
	if _, isKnown := w.visible[key]; !isKnown && w.err == nil {
		w.visible[key], w.err = w.Bazel.CanSee(from.String(), dep.String())
	}
	return w.visible[key]
}

func (p *plan) describeAbsence() problem {
	lines := problem{"no library that builds for this platform defines it"}
	if p.current.IsShared && p.host == "" {
		lines = append(lines, "if the program that loads it does, name that program in `hosts` of elfcheck_config")
	}
	return lines
}

func (p *plan) describeAmbiguity(symbol, site string, usable []choice) problem {
	folder := labels.Parse(site)
	if !folder.IsMain() {
		folder = labels.Parse(p.label)
	}
	lines := problem{fmt.Sprintf("%s could provide it; choose with one of these lines, in the BUILD file of %s or of a folder above it:",
		words.Plural(len(usable), "target"), folder.Package())}
	for _, c := range usable {
		lines = append(lines, "  "+directives.ResolveLine(symbol, p.display(c.name)))
	}
	return lines
}
