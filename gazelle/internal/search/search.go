// Package search finds the libraries that define the symbols which links lack, and the targets
// that should depend on them. It tries each edit on tables of symbols, and changes no file.
//
// Every Bazel command is slow, so the search runs in rounds. A link's plan is worked out from the
// tables at hand until it wants one that is not, and the wants of all links are then built together.
package search

import (
	"errors"
	"maps"
	"slices"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/directives"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// Bazel is what the search asks of a bazel.Client.
type Bazel interface {
	Query(expression string) (targets []bazel.Target, complaints []string, err error)
	CanSee(target, dep string) (bool, error)
	Tables(targets, flags []string, groups ...bazel.Group) (*bazel.Tables, error)
}

// An Editor knows the workspace's BUILD files.
type Editor interface {
	// Hints returns the directives in force in a package of the main repository.
	Hints(pkg string) directives.Hints
	// CheckSite says why an edit cannot be made at its one site.
	CheckSite(edit report.Edit, build *report.Build) error
}

// ErrNotVisited is what CheckSite wraps where another run of Gazelle could make the edit.
var ErrNotVisited = errors.New("Gazelle was not asked to visit its folder") //nolint:staticcheck // Gazelle is a name.

// A Workspace is searched once for each configuration. It keeps what they share.
type Workspace struct {
	Bazel        Bazel
	Editor       Editor
	Repositories *labels.Repositories
	// Targets gets every rule that the search has queried.
	Targets map[string]bazel.Target
	// Manual has one message for each problem that is left to the user. Notes only inform.
	Manual, Notes []string
	// Explained gets the files that those messages are about.
	Explained map[*report.File]bool

	graph   *graph
	visible map[[2]string]bool
	// err is the first failure to run Bazel. It ends the search.
	err error
}

// A Link is a linked target, and the findings of its check that a library may fix.
type Link struct {
	Build    *report.Build
	File     *report.File
	Findings []*report.Finding

	label string
}

// A search is that of one configuration.
type search struct {
	*Workspace
	*tables
	links map[string]*Link
	// linked holds the targets whose files the first build linked, and whether they load.
	linked map[string]bool
	// planned holds the deps of the finished plans, and gained the libraries with state that they add to each link.
	planned map[string][]string
	gained  map[string][]string

	// The rest keeps each round from working out again what the last one did.
	scopes       map[string][]string
	candidatesOf map[stageKey][]string
	definersOf   map[stageKey][]definer
	conflicts    map[conflictKey]string
	unedited     map[*linker.Table]*link
}

// Run gives the findings their edits, where all that a link lacks can be fixed. The reports are
// those of the whole build, which had the flags.
func (w *Workspace) Run(links []*Link, reports []*report.Report, flags []string) error {
	if len(links) == 0 {
		return nil
	}
	s := &search{
		Workspace: w, tables: newTables(flags), links: map[string]*Link{}, linked: map[string]bool{}, planned: map[string][]string{},
		gained: map[string][]string{}, definersOf: map[stageKey][]definer{}, conflicts: map[conflictKey]string{},
		scopes: map[string][]string{}, candidatesOf: map[stageKey][]string{}, unedited: map[*linker.Table]*link{},
	}
	for _, link := range links {
		link.label = w.Repositories.Resolve(link.File.Label, labels.Label{}).String()
		if first := s.links[link.label]; first != nil {
			first.Findings = append(first.Findings, link.Findings...)
		} else {
			s.links[link.label] = link
		}
	}
	for _, r := range reports {
		for _, file := range r.Files {
			if file.Label != "" && labels.Parse(file.Label).IsMain() {
				s.linked[labels.Normal(file.Label)] = !file.Fails()
			}
		}
	}
	pending := slices.Sorted(maps.Keys(s.links))
	w.loadGraph(pending)
	s.prefetch(pending)
	var left []leftover
	for len(pending) > 0 && w.err == nil {
		s.fetch()
		pending = slices.DeleteFunc(pending, func(label string) bool {
			problems, err := s.fix(s.links[label])
			left = append(left, problems...)
			return !errors.Is(err, errPending)
		})
	}
	s.describe(left)
	return errors.Join(w.err, w.Repositories.Err)
}

// fix prefers a plan for all of a link's findings. Those of the baseline do not hold up the others.
func (s *search) fix(link *Link) ([]leftover, error) {
	p, err := s.solve(link, link.Findings)
	if err != nil {
		return nil, err
	}
	left := p.leftovers()
	fresh := slices.DeleteFunc(slices.Clone(link.Findings), func(f *report.Finding) bool { return f.Baselined })
	if len(left) > 0 && len(fresh) > 0 && len(fresh) < len(link.Findings) {
		if p, err = s.solve(link, fresh); err != nil {
			return nil, err
		}
		left = p.leftovers()
	}
	if s.Explained[link.File] = len(left) > 0; len(left) == 0 {
		p.commit()
	}
	return left, nil
}
