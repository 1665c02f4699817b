package search

import (
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// A definer is a library whose own files define a symbol.
type definer struct {
	label   string
	binding linker.Binding
}

// The search for a symbol widens in stages: the workspace's libraries by their likelihood, then
// the unused libraries of the repositories that it uses, and last all the rest.
const (
	otherRepositories = int(spellsNothing)
	lastStage         = otherRepositories + 1
)

// A stageKey names one stage of the search for a symbol. Patterns has a line for each elfcheck_providers directive.
type stageKey struct {
	symbol, patterns string
	stage            int
}

// scope returns the libraries of the patterns, and those of other repositories that they use.
func (s *search) scope(patterns string) []string {
	if _, ok := s.scopes[patterns]; !ok {
		in := s.graph.used
		if patterns != "" {
			named := s.matching(strings.Split(patterns, "\n"))
			in = reach(s.graph.linkDeps, named...)
			maps.DeleteFunc(in, func(name string, _ bool) bool { return labels.Parse(name).IsMain() })
			for _, name := range named {
				in[name] = true
			}
		}
		s.scopes[patterns] = slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(name string) bool { return !s.graph.isLibrary(name) })
	}
	return s.scopes[patterns]
}

// candidates returns the libraries to read in a stage. Some are those of earlier stages.
func (s *search) candidates(key stageKey) []string {
	if found, ok := s.candidatesOf[key]; ok {
		return found
	}
	var found []string
	switch scope := s.scope(key.patterns); key.stage {
	case otherRepositories:
		if key.patterns == "" {
			ranks := s.graph.rank(key.symbol, s.neighboursOf(scope))
			found = slices.Concat(ranks[:spellsQualifier]...)
		}
	case lastStage:
		found = s.graph.rank(key.symbol, scope)[spellsNothing]
	default:
		// The more is read at once, the less likely it is that a second definer goes unseen.
		for rank, libraries := range s.graph.rank(key.symbol, scope) {
			if rank > key.stage && len(found) > 0 && len(found)+len(libraries) > few || rank == int(spellsNothing) && len(libraries) > few {
				break
			}
			found = append(found, libraries...)
		}
	}
	s.candidatesOf[key] = found
	return found
}

// neighboursOf returns all the libraries of the other repositories that some libraries are from.
func (s *search) neighboursOf(libraries []string) []string {
	patterns := set{}
	for _, library := range libraries {
		// The rule sets have empty libraries as the defaults of their settings.
		target := s.Targets[library]
		isEmpty := target.Kind == "cc_library" && len(target.Sources) == 0
		if repository := labels.Parse(library).Repo; repository != "" && !isEmpty {
			patterns["@@"+repository+"//..."] = true
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.matching(slices.Sorted(maps.Keys(patterns)))), func(name string) bool { return !s.graph.isLibrary(name) })
}

// definers returns those of a stage's candidates that define the symbol.
func (s *search) definers(key stageKey) ([]definer, error) {
	if found, ok := s.definersOf[key]; ok {
		return found, nil
	}
	candidates := s.candidates(key)
	if err := s.need(bazel.Symbols, candidates...); err != nil {
		return nil, err
	}
	var found []definer
	for _, library := range candidates {
		if table := s.built[bazel.Symbols][library]; table != nil {
			if table.Incomplete != "" {
				s.note("the symbols of " + s.Repositories.Display(library) + " could not be read: " + table.Incomplete)
			}
			if binding := bindingIn(table.Objects, key.symbol); binding != linker.Undefined {
				found = append(found, definer{library, binding})
			}
		}
	}
	s.definersOf[key] = found
	return found, nil
}

// bindingIn counts the system libraries that a library's linkopts name only if it has no code of its own.
func bindingIn(objects []*linker.Object, symbol string) (binding linker.Binding) {
	hasCode := slices.ContainsFunc(objects, func(o *linker.Object) bool { return !o.IsSystem })
	for _, object := range objects {
		if !object.IsSystem || !hasCode {
			binding = max(binding, object.Defines(symbol))
		}
	}
	return binding
}

// findDefiners widens the search until it finds a library that is not only for tests, or has
// nowhere left to look. A shared object's search may end at a program that exports the symbol.
func (p *plan) findDefiners(need need, firstStageOnly bool) ([]definer, error) {
	patterns := p.hintsOf(need.owner).Providers
	if patterns == "" {
		patterns = p.hintsOf(p.label).Providers
	}
	var all []definer
	for stage := 0; stage <= lastStage; stage++ {
		found, err := p.definers(stageKey{need.symbol, patterns, stage})
		if err != nil {
			return nil, err
		}
		for _, each := range found {
			if !slices.Contains(all, each) {
				all = append(all, each)
			}
		}
		if err := p.checkExporters(need.symbol, all); err != nil {
			return nil, err
		}
		if firstStageOnly || slices.ContainsFunc(all, func(d definer) bool { return !p.Targets[d.label].IsTestOnly || p.Targets[need.owner].IsTestOnly }) {
			break
		}
	}
	return all, nil
}
