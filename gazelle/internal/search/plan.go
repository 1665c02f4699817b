package search

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/directives"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// A need is a symbol that is undefined for the objects of one target.
type need struct {
	symbol, owner string
}

// A step is one dep to add.
type step struct {
	edit report.Edit
	site string
	// choice is empty for a runtime.
	choice
	symbols []string
}

// A plan is the deps that one link needs.
type plan struct {
	*search
	*job
	// findings are those of the job that this plan is for.
	findings []*report.Finding
	// wanted holds the symbols of the findings.
	wanted            set
	original, current *link
	steps             []*step
	// outcomes has each need that was looked at, with the reason if no step serves it.
	outcomes map[need]error
}

// solve adds deps until nothing is undefined that was not so before, without a finding.
func (s *search) solve(j *job, findings []*report.Finding) (*plan, error) {
	p := &plan{search: s, job: j, findings: findings, wanted: set{}, outcomes: map[need]error{}}
	for _, f := range findings {
		p.wanted[f.Symbol] = true
	}
	table := s.built[bazel.Symbols][p.label]
	if table == nil {
		return p, nil
	}
	p.original, p.current = s.linkOf(table), s.editedLinkOf(table)
	for p.steps = slices.Clone(p.current.inherited); ; {
		needs := slices.DeleteFunc(p.needs(), func(n need) bool { _, isSettled := p.outcomes[n]; return isSettled })
		if len(needs) == 0 {
			return p, nil
		}
		for _, n := range needs {
			s.graph.sources.expect(n.symbol)
		}
		var pending error
		for _, n := range needs {
			if p.outcomes[n] = p.serve(n); errors.Is(p.outcomes[n], errPending) {
				pending = errPending
			}
		}
		if pending != nil {
			return nil, pending
		}
	}
}

// needs lists short names first, since a dep's comment has the first symbol that asks for it.
func (p *plan) needs() []need {
	var needs []need
	lengths := map[string]int{}
	for symbol, referrers := range p.current.Undefined {
		// Where the system's libraries are not known, only a finding shows that a symbol is missing.
		if !p.wanted[symbol] && (p.current.supplies(symbol) || p.original.tables[0].Incomplete != "") {
			continue
		}
		for _, object := range referrers {
			isTolerated := !p.wanted[symbol] && slices.Contains(p.original.Undefined[symbol], object)
			// A runtime's archive serves only the referrers whose owner has the dep.
			isNew := p.original.Undefined[symbol] == nil || p.current.runtimesFor(symbol) != nil
			if !isTolerated && (p.wanted[symbol] || isNew) && !p.isFixedElsewhere(symbol, object) {
				needs, lengths[symbol] = append(needs, need{symbol, object.Owner}), len(shortName(symbol))
			}
		}
	}
	slices.SortFunc(needs, func(a, b need) int {
		return cmp.Or(lengths[a.symbol]-lengths[b.symbol], cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.owner, b.owner))
	})
	return slices.Compact(needs)
}

// isFixedElsewhere reports whether a referrer is a shared object that lacks the symbol in its own link.
func (p *plan) isFixedElsewhere(symbol string, referrer *linker.Object) bool {
	if referrer.IsShared {
		for _, other := range p.jobs {
			if other != p.job && other.output == referrer.Name &&
				slices.ContainsFunc(other.findings, func(f *report.Finding) bool { return f.Symbol == symbol }) {
				return true
			}
		}
	}
	return false
}

// serve adds the step for a need, or says why there is none.
func (p *plan) serve(n need) error {
	if runtimes := p.current.runtimesFor(n.symbol); runtimes != nil && !p.wanted[n.symbol] {
		return p.addRuntimes(n, runtimes)
	}
	if n.owner != p.label && p.graph.isSharedObject(n.owner) {
		return problem{p.display(n.owner) + " needs it, so run Gazelle on the folder of that target too"}
	}
	sites := []string{p.label}
	ownChoice, chosen := p.chosenIn(n.owner, n.symbol), p.chosenIn(p.label, n.symbol)
	// The choice of the linked target's folder is not for the owner's other links.
	if _, isNode := p.current.nodes[n.owner]; isNode && n.owner != p.label && (chosen == "" || chosen == ownChoice) {
		sites = []string{n.owner, p.label}
	}
	chosen = cmp.Or(chosen, ownChoice)
	linked := p.definersInLink(n.symbol)
	definers, err := p.findDefiners(n, chosen != "" || len(linked) > 0)
	if err != nil {
		return err
	}
	var reasons problem
	for _, site := range sites {
		c, err := p.choose(n.symbol, site, chosen, definers, linked)
		if err == nil {
			err = p.try(n, site, c, definers)
		}
		var refusal *refusal
		if !errors.As(err, &refusal) {
			if others, ok := err.(problem); ok { //nolint:errorlint // A problem is never wrapped.
				return append(reasons, others...)
			}
			return err
		}
		reasons = append(reasons, fmt.Sprintf("%s cannot depend on %s: %s", p.display(site), p.display(c.name), refusal.reason))
	}
	return reasons
}

func (p *plan) addRuntimes(n need, runtimes []linker.Runtime) error {
	for _, runtime := range runtimes {
		edit, reasons := report.Edit{Dep: runtime.Dep, Symbol: shortName(runtime.Symbol)}, problem{}
		// One of the workspace's own may be a bare archive, which must follow its referrer.
		sites := []string{n.owner, p.label}
		if slices.Contains(p.build.Runtimes, runtime.Dep) && p.current.OrderMatters {
			sites = sites[:1]
		}
		placed := slices.ContainsFunc(sites, func(site string) bool {
			err := p.checkEditable(&edit, site)
			if err == nil {
				p.steps = append(p.steps, &step{edit: edit, site: site})
			} else {
				reasons = append(reasons, fmt.Sprintf("%s cannot depend on %s: %v", p.display(site), runtime.Dep, err))
			}
			return err == nil
		})
		if !placed {
			return reasons
		}
	}
	return errSupplied
}

// commit gives each finding its own dep, and those that the added libraries need in turn.
func (p *plan) commit() {
	var chained []report.Edit
	own := map[string][]*step{}
	for _, step := range p.steps {
		if step.library != "" && !slices.Contains(p.committed, step) {
			p.committed = append(p.committed, step)
		}
		for _, symbol := range step.symbols {
			own[symbol] = append(own[symbol], step)
		}
		if !slices.ContainsFunc(step.symbols, func(symbol string) bool { return p.wanted[symbol] }) {
			chained = append(chained, step.edit)
		}
	}
	if len(p.steps) > 0 {
		p.gained[p.label] = slices.Collect(maps.Keys(withState(p.current.gains(p.original))))
	}
	for _, f := range p.findings {
		steps := own[f.Symbol]
		// It had no step of its own, and came with the dep for another symbol.
		if len(steps) == 0 && len(p.steps) > 0 && p.current.Bound[f.Symbol] != nil {
			steps = p.steps
		}
		for _, step := range steps {
			f.Edits, f.Advice = append(f.Edits, step.edit), ""
		}
		if len(steps) > 0 {
			f.Edits, f.Providers = append(f.Edits, chained...), []report.Provider{{Library: f.Edits[0].Dep, Label: f.Edits[0].Dep}}
		}
	}
}

func (s *search) display(label string) string { return s.Repositories.Display(label) }

// hintsOf gives a target of another repository the directives of the top folder.
func (s *search) hintsOf(target string) directives.Hints {
	if l := labels.Parse(target); l.IsMain() {
		return s.Editor.Hints(l.Pkg)
	}
	return s.Editor.Hints("")
}
