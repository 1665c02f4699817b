// Package search finds the libraries that define the symbols which links lack, and the targets
// that should depend on them. It tries each edit on tables of symbols, and changes no file.
//
// Every Bazel command is slow, so the search runs in rounds. A link's plan is worked out from the
// tables at hand until it wants one that is not, and the wants of all links are then built together.
package search

import (
	"cmp"
	"errors"
	"maps"
	"path"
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
	// Explained gets the findings that those messages are about.
	Explained map[*report.Finding]bool

	graph   *graph
	visible map[[2]string]bool
	// err is the first failure to run Bazel. It ends the search.
	err error
}

// A job is a linked target, and the findings that a library in its link may fix.
type job struct {
	label string
	build *report.Build
	// output is the name of the linked file, and host the path of the program that it was checked in, if any.
	output, host string
	findings     []*report.Finding
}

// A search is that of one configuration.
type search struct {
	*Workspace
	*tables
	jobs map[string]*job
	// linked holds the targets whose files the first build linked, and whether they load.
	linked map[string]bool
	// committed holds the library deps of the finished plans, and gained the libraries with state that they add to each link.
	committed []*step
	gained    map[string][]string

	// The rest keeps each round from working out again what the last one did.
	scopes       map[string][]string
	candidatesOf map[stageKey][]string
	definersOf   map[stageKey][]definer
	conflicts    map[conflictKey]string
	processes    map[[2]string][]string
	edited       map[*linker.Table]*link
	unedited     map[*linker.Table]*link
}

// Run gives the wanted findings their edits, where all that a link lacks can be fixed. The reports
// are those of one build, which had the flags.
func (w *Workspace) Run(reports []*report.Report, flags []string, isWanted func(*report.Finding) bool) error {
	s := &search{
		Workspace: w, tables: newTables(flags), jobs: map[string]*job{}, linked: map[string]bool{},
		gained: map[string][]string{}, definersOf: map[stageKey][]definer{}, conflicts: map[conflictKey]string{},
		scopes: map[string][]string{}, candidatesOf: map[stageKey][]string{}, processes: map[[2]string][]string{}, edited: map[*linker.Table]*link{}, unedited: map[*linker.Table]*link{},
	}
	for _, r := range reports {
		for i := range r.Files {
			s.addJobs(r.Build, &r.Files[i], isWanted)
		}
	}
	pending := slices.Sorted(maps.Keys(s.jobs))
	if len(pending) == 0 {
		return nil
	}
	w.loadGraph(pending)
	s.prefetch(pending)
	var left []leftover
	for len(pending) > 0 && w.err == nil {
		s.fetch()
		pending = slices.DeleteFunc(pending, func(label string) bool {
			problems, err := s.fix(s.jobs[label])
			left = append(left, problems...)
			return !errors.Is(err, errPending)
		})
	}
	s.describe(left)
	return errors.Join(w.err, w.Repositories.Err)
}

// addJobs gives a finding in a shared object that the file links to that one's own link.
func (s *search) addJobs(build *report.Build, file *report.File, isWanted func(*report.Finding) bool) {
	if name := labels.Parse(file.Label); file.Label != "" && name.IsMain() {
		s.linked[name.String()] = !file.Fails()
	}
	for i := range file.Findings {
		f := &file.Findings[i]
		if f.Link == "" || !isWanted(f) {
			continue
		}
		label := s.Repositories.Resolve(f.Link, labels.Label{}).String()
		if s.jobs[label] == nil {
			s.jobs[label] = &job{label: label, build: build, output: path.Base(f.Object)}
		}
		j := s.jobs[label]
		if j.findings = append(j.findings, f); f.Link == file.Label {
			j.output, j.host = path.Base(file.Path), cmp.Or(j.host, file.Host)
		}
	}
}

// fix prefers a plan for all of a link's findings. Those of the baseline do not hold up the others.
func (s *search) fix(j *job) ([]leftover, error) {
	p, err := s.solve(j, j.findings)
	if err != nil {
		return nil, err
	}
	left := p.leftovers()
	fresh := slices.DeleteFunc(slices.Clone(j.findings), func(f *report.Finding) bool { return f.Baselined })
	if len(left) > 0 && len(fresh) > 0 && len(fresh) < len(j.findings) {
		if p, err = s.solve(j, fresh); err != nil {
			return nil, err
		}
		left = p.leftovers()
	}
	if len(left) == 0 {
		p.commit()
		return nil, nil
	}
	for _, f := range j.findings {
		// With no link, the finding no longer points to Gazelle for its fix.
		s.Explained[f], f.Link = true, ""
	}
	return left, nil
}
