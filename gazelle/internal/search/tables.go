package search

import (
	"errors"
	"maps"
	"slices"

	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// few is how many targets may be built on the chance that they matter. It is about what one more
// Bazel command would cost.
const few = 32

// errPending says that a table is wanted, and that the next round will have it.
var errPending = errors.New("pending")

// tables holds the tables of one configuration.
type tables struct {
	flags []string
	// built has an entry for each table that was asked for. It is nil if none came.
	built  map[bazel.Group]map[string]*linker.Table
	wanted map[bazel.Group]set
	broken set
	// actual has the target that each alias leads to, or "" if it did not build.
	actual map[string]string
	// system has one copy of each library that the driver adds to links.
	system map[string]*linker.Object
}

func newTables(flags []string) *tables {
	t := &tables{
		flags: flags, built: map[bazel.Group]map[string]*linker.Table{}, wanted: map[bazel.Group]set{},
		broken: set{}, actual: map[string]string{}, system: map[string]*linker.Object{},
	}
	for _, group := range []bazel.Group{bazel.Symbols, bazel.Closures, bazel.Exports} {
		t.built[group], t.wanted[group] = map[string]*linker.Table{}, set{}
	}
	return t
}

// need returns errPending unless each of the targets has been asked for its table.
func (t *tables) need(group bazel.Group, targets ...string) (err error) {
	for _, target := range targets {
		if _, ok := t.built[group][target]; !ok {
			t.wanted[group][target], err = true, errPending
		}
	}
	return err
}

// prefetch wants, for the first round, the tables that a plan is likely to want in later ones.
func (s *search) prefetch(links []string) {
	_ = s.need(bazel.Symbols, links...)
	neighbours := set{}
	for _, label := range links {
		for _, f := range s.jobs[label].findings {
			s.graph.sources.expect(f.Symbol)
		}
	}
	for _, label := range links {
		patterns := s.hintsOf(label).Providers
		for _, f := range s.jobs[label].findings {
			_ = s.need(bazel.Symbols, s.candidates(stageKey{f.Symbol, patterns, 0})...)
			for _, user := range f.Users {
				if len(neighbours) <= few {
					maps.Copy(neighbours, s.graph.linksOf(labels.Normal(user.Label)))
				}
			}
		}
	}
	for neighbour := range neighbours {
		if _, isBuilt := s.linked[neighbour]; isBuilt && len(neighbours) <= few {
			_ = s.need(bazel.Symbols, neighbour)
		}
	}
}

// fetch builds the wanted tables.
func (s *search) fetch() {
	symbols, closures := slices.Sorted(maps.Keys(s.wanted[bazel.Symbols])), slices.Sorted(maps.Keys(s.wanted[bazel.Closures]))
	if s.areCheapToClose(symbols) {
		s.buildTables(slices.Concat(symbols, closures), bazel.Symbols, bazel.Closures)
	} else {
		s.buildTables(symbols, bazel.Symbols)
		s.buildTables(closures, bazel.Closures)
	}
	s.buildTables(slices.Sorted(maps.Keys(s.wanted[bazel.Exports])), bazel.Exports)
	for _, wanted := range s.wanted {
		clear(wanted)
	}
}

// areCheapToClose reports whether the deps of some libraries are few, but for those that are compiled already.
func (s *search) areCheapToClose(targets []string) bool {
	libraries := slices.DeleteFunc(slices.Clone(targets), s.graph.isLink)
	compiled, more := reach(s.graph.linkDeps, slices.Collect(maps.Keys(s.linked))...), 0
	for name := range reach(s.graph.linkDeps, libraries...) {
		if !compiled[name] && !s.wanted[bazel.Symbols][name] {
			more++
		}
	}
	return len(libraries) <= few && more <= few
}

func (s *search) buildTables(targets []string, groups ...bazel.Group) *bazel.Tables {
	if len(targets) == 0 || s.err != nil {
		return &bazel.Tables{}
	}
	result, err := s.Bazel.Tables(targets, s.flags, groups...)
	if s.err = err; err != nil {
		return &bazel.Tables{}
	}
	for _, group := range groups {
		for _, target := range targets {
			if _, ok := s.built[group][target]; !ok {
				s.built[group][target] = nil
			}
		}
		for name, table := range result.Of[group] {
			if s.built[group][name] == nil {
				s.built[group][name] = s.share(table)
			}
		}
	}
	for _, name := range result.Broken {
		s.broken[name] = true
	}
	return result
}

func (t *tables) share(table *linker.Table) *linker.Table {
	for i, object := range table.Objects {
		if !object.IsSystem || object.Owner != "" {
			continue
		}
		if known := t.system[object.Name]; known != nil && slices.Equal(known.Strong, object.Strong) {
			table.Objects[i] = known
		} else {
			t.system[object.Name] = object
		}
	}
	return table
}

// follow returns the library that a label stands for in this configuration, or "" if it is none or does not build.
func (s *search) follow(name string) string {
	target, isKnown := s.Targets[name]
	if isKnown && !s.graph.isAlias(name) {
		return name
	}
	if target.Kind == "alias" && len(target.Inputs) == 1 {
		return s.follow(target.Inputs[0])
	}
	if _, ok := s.actual[name]; !ok {
		s.actual[name] = ""
		for actual := range s.buildTables([]string{name}, bazel.Closures).Of[bazel.Closures] {
			s.actual[name] = actual
		}
	}
	return s.actual[name]
}
