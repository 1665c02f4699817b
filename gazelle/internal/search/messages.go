package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/words"
)

// A problem says, line by line, why a need gets no dep and what the user can do.
type problem []string

func (p problem) Error() string { return strings.Join(p, "\n") }

// A leftover is a symbol that a link will still lack.
type leftover struct {
	link, symbol string
	problem      problem
	isBaselined  bool
}

// leftovers returns what keeps the link from succeeding. If there is any, none of the plan's steps is taken.
func (p *plan) leftovers() []leftover {
	name := p.display(p.label)
	isBaselined := !slices.ContainsFunc(p.findings, func(f *report.Finding) bool { return !f.Baselined })
	if p.original == nil {
		return []leftover{{name, shortName(p.findings[0].Symbol), problem{"its inputs could not be built by its label alone"}, isBaselined}}
	}
	var left []leftover
	for _, n := range p.needs() {
		lines := problem{"a later dep would leave it undefined again"}
		if err := p.outcomes[n]; errors.Is(err, errSupplied) {
			continue
		} else if err != nil {
			errors.As(err, &lines)
		}
		if _, isLinked := p.original.nodes[n.owner]; !isLinked && !p.wanted[n.symbol] {
			lines = append(problem{fmt.Sprintf("%s needs it, and would come with the deps for the other symbols", p.display(n.owner))}, lines...)
		}
		left = append(left, leftover{name, shortName(n.symbol), lines, isBaselined})
	}
	var deps []string
	for _, step := range p.steps {
		if !slices.Contains(p.committed, step) {
			deps = append(deps, step.edit.Dep)
		}
	}
	if len(left) > 0 && len(deps) > 0 {
		slices.Sort(deps)
		last := &left[len(left)-1]
		last.problem = append(slices.Clip(last.problem), "once that is settled, Gazelle will also add "+words.Some(slices.Compact(deps), 5))
	}
	return left
}

func (w *Workspace) note(message string) {
	if message = words.Printable(message); !slices.Contains(w.Notes, message) {
		w.Notes = append(w.Notes, message)
	}
}

// describe gives one message to all the links and symbols that have the same problem.
func (s *search) describe(left []leftover) {
	type group struct {
		leftover
		links, symbols set
	}
	var groups []*group
	byText := map[string]*group{}
	for _, each := range left {
		text := fmt.Sprint(each.isBaselined, each.problem)
		if byText[text] == nil {
			byText[text] = &group{each, set{}, set{}}
			groups = append(groups, byText[text])
		}
		byText[text].links[each.link], byText[text].symbols[each.symbol] = true, true
	}
	some := func(names set) string { return words.Some(slices.Sorted(maps.Keys(names)), 5) }
	for _, g := range groups {
		message := words.Printable(fmt.Sprintf("no dep was added for %s in %s:", some(g.symbols), some(g.links)))
		for _, line := range g.problem {
			message += "\n  " + words.Printable(line)
		}
		if g.isBaselined {
			s.Notes = append(s.Notes, message)
		} else {
			s.Manual = append(s.Manual, message)
		}
	}
	broken := set{}
	for name := range s.broken {
		if _, isTarget := s.Targets[labels.Normal(name)]; isTarget {
			name = s.display(name)
		}
		broken[name] = true
	}
	if len(broken) > 0 {
		s.note(words.Some(slices.Sorted(maps.Keys(broken)), 20) + " does not build, so the search went on without it; it may hide another definer")
	}
}
