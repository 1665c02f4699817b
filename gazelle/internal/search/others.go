package search

import (
	"fmt"
	"maps"
	"slices"

	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/internal/linker"
)

// A conflictKey names a dep, and a link that would get it.
type conflictKey struct {
	symbol, site, library, link string
	// committed counts the steps that had been taken.
	committed int
}

// checkOtherLinks refuses a dep that would change what another link of the site does.
func (p *plan) checkOtherLinks(symbol, site string, c choice, definers []definer, next *link) error {
	reached := set{}
	for _, sibling := range p.graph.siblings(site) {
		maps.Copy(reached, p.graph.linksOf(sibling))
	}
	delete(reached, p.label)
	others := slices.Sorted(maps.Keys(reached))
	for _, other := range others {
		for _, d := range strongest(definers) {
			if d.label != c.library && p.graph.linksOf(d.label)[other] && !p.graph.linksOf(d.label)[p.label] {
				return refuse("%s links it too, and gets the symbol from %s", p.display(other), p.display(d.label))
			}
		}
		if p.jobs[other] != nil {
			if chosen := p.chosenIn(other, symbol); chosen != "" && p.follow(chosen) != c.library {
				return refuse("%s links it too, and its folder chooses %s", p.display(other), p.display(chosen))
			}
		}
	}
	// A link that has the library already gains nothing, and only the order of its inputs can change.
	isMany := len(others) > few
	others = slices.DeleteFunc(others, func(other string) bool {
		return !p.graph.isCXXLink(other) || isMany && p.graph.linksOf(c.library)[other]
	})
	if err := p.need(bazel.Symbols, others...); err != nil {
		return err
	}
	for _, other := range others {
		key := conflictKey{symbol, site, c.library, other, len(p.committed)}
		if _, ok := p.conflicts[key]; !ok {
			p.conflicts[key] = p.findConflict(key, c.name, next)
		}
		if conflict := p.conflicts[key]; conflict != "" {
			return refuse("%s links it too, and %s", p.display(other), conflict)
		}
	}
	return nil
}

// findConflict tries the dep on another link, and says what it would change there. own is the plan's link with the dep.
func (p *plan) findConflict(key conflictKey, name string, own *link) string {
	table := p.built[bazel.Symbols][key.link]
	if table == nil {
		return ""
	}
	before, closure := p.editedLinkOf(table), p.built[bazel.Closures][key.library]
	sites := append([]string{key.site}, p.graph.siblings(key.site)...)
	i := slices.IndexFunc(sites, func(site string) bool { _, isLinked := before.nodes[site]; return isLinked })
	if i < 0 {
		return ""
	}
	if table.Incomplete != "" {
		return "its link cannot be tried: " + table.Incomplete
	}
	// Which of two definitions wins depends on the order of deps, so any second one is a conflict.
	for _, object := range closure.Objects {
		if _, isLinked := before.nodes[object.Owner]; isLinked || object.IsSystem {
			continue
		}
		for _, symbol := range append(slices.Clip(object.Strong), key.symbol) {
			if bound := before.Bound[symbol]; bound != nil && bound.Owner != object.Owner && (symbol == key.symbol || bound.Defines(symbol) == linker.Strong) {
				return fmt.Sprintf("gets %s from %s", shortName(symbol), p.display(bound.Owner))
			}
		}
	}
	after := p.inherit(before.with(sites[i], name, closure))
	gains := after.gains(before)
	if len(before.gains(after)) > 0 || len(after.Duplicates) > len(before.Duplicates) {
		return "would get other definitions than it has"
	}
	if len(gains) == 0 {
		return ""
	}
	// A shared object may leave the symbol to its host, and only its check can tell that it does not.
	loads, isChecked := p.linked[key.link]
	if before.Undefined[key.symbol] == nil && p.jobs[key.link] == nil || before.IsShared && (loads || !isChecked) && p.jobs[key.link] == nil {
		return "works without the code that it would gain from " + p.display(gains[0].Owner)
	}
	if before.IsShared && p.checkCopies(key.link, gains, withState(own.gains(p.original))) != nil {
		return "would get a second copy of a library that its process has"
	}
	if before.IsShared && p.jobs[key.link] != nil && p.jobs[key.link].host == "" && len(p.mayExport(key.link, key.symbol, []definer{{label: key.library}})) > 0 {
		return "may be meant to get the symbol from the program that loads it"
	}
	return ""
}
