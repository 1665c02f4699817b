package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// A refusal rules out one site. The next may do.
type refusal struct{ reason string }

func (r *refusal) Error() string { return r.reason }

func refuse(format string, arguments ...any) error {
	return &refusal{fmt.Sprintf(format, arguments...)}
}

// try adds a step, if a dep of the site on the library serves the need and harms nothing.
func (p *plan) try(n need, site string, c choice, definers []definer) error {
	if i := slices.IndexFunc(p.steps, func(s *step) bool { return s.site == site && s.library == c.library }); i >= 0 && !p.current.lacks(n) {
		p.steps[i].symbols = append(p.steps[i].symbols, n.symbol)
		return nil
	}
	if p.wouldCycle(site, c.library) {
		return refuse("that would make a cycle")
	}
	if err := p.need(bazel.Closures, c.library); err != nil {
		return err
	}
	closure := p.built[bazel.Closures][c.library]
	switch {
	case closure == nil:
		return problem{p.display(c.name) + " is the library for it, but that or one of its deps does not build for this platform"}
	case closure.Incomplete != "":
		return problem{fmt.Sprintf("%s defines it, but a link with it cannot be tried: %s", p.display(c.name), closure.Incomplete)}
	case !slices.ContainsFunc(closure.Objects, func(o *linker.Object) bool { return o.Defines(n.symbol) != linker.Undefined }):
		return problem{fmt.Sprintf("a resolve directive names %s, which does not define it", p.display(c.name))}
	}
	next := p.inherit(p.current.with(site, c.name, closure))
	if err := p.checkOwnLink(n, c, next); err != nil {
		return err
	}
	if err := p.checkCopies(p.label, next.gains(p.current), nil); err != nil {
		return err
	}
	edit := report.Edit{Dep: p.display(c.name), Symbol: shortName(n.symbol)}
	if err := p.limitToPlatform(&edit, n.symbol, site, c, definers); err != nil {
		return err
	}
	if err := p.checkEditable(&edit, site); errors.Is(err, ErrNotVisited) {
		return problem{fmt.Sprintf("add %s to the deps of %s: %v", edit.Dep, p.display(site), err)}
	} else if err != nil {
		return &refusal{err.Error()}
	}
	if err := p.checkOtherLinks(n.symbol, site, c, definers, next); err != nil {
		return err
	}
	p.steps = slices.Concat(p.steps, []*step{{edit, site, c, []string{n.symbol}}}, next.inherited[len(p.current.inherited):])
	p.current = next
	return nil
}

func (l *link) lacks(n need) bool {
	return slices.ContainsFunc(l.Undefined[n.symbol], func(o *linker.Object) bool { return o.Owner == n.owner })
}

// wouldCycle looks at every branch of every select(), and at data and tools as well as deps.
func (p *plan) wouldCycle(site, library string) bool {
	planned := map[string][]string{}
	for _, each := range p.committed {
		planned[each.site] = append(planned[each.site], each.library)
	}
	below := reach(func(name string) []string {
		next := slices.Concat(p.graph.inputs(name), planned[name], p.current.deps(name))
		if closure := p.built[bazel.Closures][library]; closure != nil && name == library {
			for _, node := range closure.Nodes {
				next = append(next, node.Label)
			}
		}
		return next
	}, library)
	return below[site] || slices.ContainsFunc(p.graph.siblings(site), func(sibling string) bool { return below[sibling] })
}

// checkOwnLink wants the symbol defined, and every definition that the link had still in use.
func (p *plan) checkOwnLink(n need, c choice, next *link) error {
	if next.lacks(n) {
		return refuse("GNU ld and gold would pass it before they reach %s, which needs it; set alwayslink = True on %s, or link with lld",
			p.display(n.owner), p.display(c.library))
	}
	for _, object := range next.gains(p.current) {
		if object.LacksPIC && next.IsShared && !next.MayBindLocally {
			return problem{fmt.Sprintf("%s defines it, but %s in %s cannot go into a shared object: compile it with -fPIC",
				p.display(c.name), object.Name, p.display(object.Owner))}
		}
	}
	// The same COMDAT definitions may look like duplicates in a link that works.
	for _, d := range next.Duplicates {
		if !slices.ContainsFunc(p.current.Duplicates, func(old linker.Duplicate) bool { return old.Symbol == d.Symbol }) {
			return refuse("both %s and %s would define %s", p.display(d.First.Owner), p.display(d.Second.Owner), shortName(d.Symbol))
		}
	}
	var displaced []string
	for symbol, object := range p.current.Bound {
		if now := next.Bound[symbol]; now != nil && now.Owner != object.Owner && object.Defines(symbol) == linker.Strong && now.Defines(symbol) == linker.Strong {
			displaced = append(displaced, symbol)
		}
	}
	if len(displaced) > 0 {
		symbol := slices.Min(displaced)
		return refuse("%s would then come from %s, and no longer from %s", shortName(symbol), p.display(next.Bound[symbol].Owner), p.display(p.current.Bound[symbol].Owner))
	}
	return nil
}

// limitToPlatform keeps the dep from the platforms that cannot build the library, and from the
// configurations in which the link has another definer.
func (p *plan) limitToPlatform(edit *report.Edit, symbol, site string, c choice, definers []definer) error {
	constraints := set{}
	for _, node := range p.built[bazel.Closures][c.library].Nodes {
		for _, constraint := range p.Targets[node.Label].Constraints {
			if _, isLinked := p.current.nodes[node.Label]; !isLinked && !slices.Contains(p.Targets[site].Constraints, constraint) {
				constraints[constraint] = true
			}
		}
	}
	isInOtherBranch := func(library string) bool {
		_, isLinked := p.current.nodes[library]
		return !isLinked && library != c.library && p.graph.linksOf(library)[p.label]
	}
	for _, d := range strongest(definers) {
		if isInOtherBranch(d.label) {
			return problem{fmt.Sprintf("%s defines it, but a select() gives the link %s in other configurations; add a branch for this one",
				p.display(c.name), p.display(d.label))}
		}
	}
	// A library for another platform has no table, so only its sources show that it may define the symbol.
	if len(constraints) == 0 && !slices.ContainsFunc(p.graph.rank(symbol, p.incompatible())[spellsDefinition], isInOtherBranch) {
		return nil
	}
	if edit.Condition = p.conditionFor(slices.Collect(maps.Keys(constraints)), labels.Parse(site)); edit.Condition == "" {
		return problem{p.display(c.name) + " defines it, but is not for every platform, so it needs a select() of your own"}
	}
	return nil
}

// conditionFor returns a label for select() that holds here, and only where the constraints do, or "".
func (p *plan) conditionFor(constraints []string, site labels.Label) string {
	isStandard := func(constraint string) bool {
		return strings.TrimRight(labels.Parse(constraint).Repo, "~+") == "platforms"
	}
	if len(constraints) == 1 {
		only := labels.Parse(constraints[0])
		if _, isKnown := p.Repositories.Spell(only, site); isKnown && (only.Name == "linux" || !isStandard(constraints[0]) && p.canSee(site, only)) {
			return p.display(constraints[0])
		}
	}
	if slices.ContainsFunc(constraints, func(constraint string) bool { return !isStandard(constraint) }) {
		return ""
	}
	return p.build.Condition
}

// incompatible returns the targets that Bazel has skipped for their constraints.
func (s *search) incompatible() []string {
	var names []string
	for name, table := range s.built[bazel.Symbols] {
		if table == nil && len(s.Targets[name].Constraints) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// checkEditable gives the edit its one site.
func (p *plan) checkEditable(edit *report.Edit, target string) error {
	node, isNode := p.current.nodes[target]
	if !isNode || node.IsExempt {
		return errors.New("its check is turned off")
	}
	site := report.Site{Target: target, Call: node.Call}
	for _, sibling := range p.graph.siblings(target) {
		if _, isLinked := p.current.nodes[sibling]; isLinked && sibling != target {
			site.Siblings = append(site.Siblings, sibling)
		}
	}
	edit.Sites = []report.Site{site}
	return p.Editor.CheckSite(*edit, p.build)
}
