// Package fix turns the edits that reports ask for into changes of BUILD files. It reads no ELF.
package fix

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/gazelle/internal/search"
	"rules_elfcheck/internal/words"
)

// A Result is what was changed, in memory, and what is left to the user.
type Result struct {
	// Changed holds the edited files.
	Changed []*rule.File
	// Manual has one message for each dep that could not be inserted.
	Manual []string
	// Notes say what the search for libraries could not see.
	Notes []string
	// Explained holds the findings that a message of the search is about.
	Explained map[*report.Finding]bool

	fixer   *fixer
	inserts map[*report.Finding][]insertion
}

type insertion struct {
	*call
	dependency
}

type fixer struct {
	*Workspace
	client       Bazel
	repositories *labels.Repositories
	targets      map[string]bazel.Target
	runtimes     ownRuntimes
	// done holds the calls and deps that are settled, with the insertion if there was one.
	done     map[[2]string][]insertion
	forwards map[*rule.Rule]error
}

// Bazel is what a fix asks of a bazel.Client.
type Bazel interface {
	search.Bazel
	Mapping(canonical string) (map[string]string, error)
}

// A Build is the reports of one configuration.
type Build struct {
	Flags   []string
	Reports []*report.Report
	// Searches reports whether the workspace's libraries should be searched for a finding's provider.
	Searches func(*report.Finding) bool
}

// Apply looks for the providers that are not known yet, and makes the edits of the findings that wanted accepts.
func Apply(workspace *Workspace, client Bazel, builds []Build, wanted func(*report.Finding) bool) (*Result, error) {
	var reports []*report.Report
	for _, build := range builds {
		reports = append(reports, build.Reports...)
	}
	f := &fixer{
		Workspace: workspace, client: client, targets: map[string]bazel.Target{}, done: map[[2]string][]insertion{},
		repositories: &labels.Repositories{Mapping: client.Mapping},
		runtimes:     newOwnRuntimes(client, reports), forwards: map[*rule.Rule]error{},
	}
	result := &Result{fixer: f, inserts: map[*report.Finding][]insertion{}}
	if err := f.search(builds, result); err != nil {
		return nil, err
	}
	tasks := f.collect(reports, wanted)
	if err := f.describeTargets(tasks); err != nil {
		return nil, err
	}
	for _, t := range tasks {
		for _, edit := range t.finding.Edits {
			made, err := f.apply(t, edit)
			if left, ok := errors.AsType[*leftToUser](err); ok {
				result.Manual = append(result.Manual, left.message)
			} else if err != nil {
				return nil, err
			}
			result.inserts[t.finding] = append(result.inserts[t.finding], made...)
			if len(made) > 0 && !slices.Contains(result.Changed, made[0].file) {
				result.Changed = append(result.Changed, made[0].file)
			}
		}
	}
	return result, f.repositories.Err
}

// A task is a finding, and the report that has it.
type task struct {
	build   *report.Build
	file    *report.File
	finding *report.Finding
}

func (f *fixer) collect(reports []*report.Report, wanted func(*report.Finding) bool) []task {
	var tasks []task
	for _, r := range reports {
		for i := range r.Files {
			file := &r.Files[i]
			for j := range file.Findings {
				if finding := &file.Findings[j]; wanted(finding) {
					if f.isOff(file.Label) {
						finding.Edits = nil
					}
					tasks = append(tasks, task{r.Build, file, finding})
				}
			}
		}
	}
	// A dep's comment names the first symbol that asks for it, and a short one reads best.
	slices.SortStableFunc(tasks, func(a, b task) int { return len(a.finding.Symbol) - len(b.finding.Symbol) })
	return tasks
}

func (f *fixer) isOff(target string) bool {
	linked := labels.Parse(target)
	return linked.IsMain() && f.Hints(linked.Pkg).Off
}

// describeTargets asks Bazel, once, where the targets of the findings were declared.
func (f *fixer) describeTargets(tasks []task) error {
	var names []string
	for _, t := range tasks {
		names = append(names, t.file.Label+t.file.Holder)
		for _, edit := range t.finding.Edits {
			for _, site := range edit.Sites {
				names = append(append(names, site.Target), site.Siblings...)
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return f.target(name).Label != "" })
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	targets, _, err := f.client.Query(bazel.Set(slices.Compact(names)))
	for _, target := range targets {
		f.targets[target.Label] = target
	}
	return err
}

func (f *fixer) target(name string) bazel.Target { return f.targets[labels.Normal(name)] }

// A leftToUser ends the search for a site. Any other error of a site moves it on to the next.
type leftToUser struct{ message string }

func (l *leftToUser) Error() string { return l.message }

// A brokenTool is an error that no other site would escape.
type brokenTool struct{ error }

func (b brokenTool) Unwrap() error { return b.error }

// apply edits the nearest site that can be edited.
func (f *fixer) apply(t task, edit report.Edit) ([]insertion, error) {
	key := [2]string{t.file.Label, edit.Dep}
	if len(edit.Sites) > 0 {
		key[0] = fmt.Sprint(edit.Sites[0].Call, edit.Sites[len(edit.Sites)-1].Call, t.build.Machine)
	}
	if made, ok := f.done[key]; ok {
		return made, nil
	}
	f.done[key] = nil
	var reasons []string
	for _, site := range edit.Sites {
		made, err := f.applyAt(t, edit, site)
		if err == nil {
			f.done[key] = []insertion{made}
			return f.done[key], nil
		}
		if errors.As(err, &brokenTool{}) {
			return nil, err
		}
		if reasons = append(reasons, fmt.Sprintf("%s: %v", site.Call, err)); errors.As(err, new(*leftToUser)) {
			return nil, f.leave(t, edit, site, reasons)
		}
	}
	if edit.Unwrapped {
		reasons = append(reasons, edit.Dep+" is a bare archive, which would resolve it nowhere else: wrap it with runtime_library, and run Gazelle again")
	}
	site := report.Site{Target: t.file.Label, Call: t.file.Label}
	if len(edit.Sites) > 0 {
		site = edit.Sites[0]
	}
	return nil, f.leave(t, edit, site, reasons)
}

// leave words the exact line to add, and why it was not added.
func (f *fixer) leave(t task, edit report.Edit, site report.Site, reasons []string) error {
	target := labels.Parse(site.Target)
	where := "in a patch for that repository"
	if declared := f.target(site.Target); target.IsMain() {
		where = report.Place{File: path.Join(target.Pkg, path.Base(declared.File)), Line: declared.Line}.String()
	}
	lines := []string{
		fmt.Sprintf("%s lacks %s. Add this to the deps of %s (%s):", t.file.Name(), edit.Symbol, site.Call, where),
		"    " + f.dependency(edit, target).String(),
	}
	for _, reason := range reasons {
		lines = append(lines, "  "+reason)
	}
	for i, line := range lines {
		lines[i] = words.Printable(line)
	}
	return &leftToUser{strings.Join(lines, "\n")}
}

func (f *fixer) dependency(edit report.Edit, from labels.Label) dependency {
	d := dependency{spelling: f.repositories.Respell(edit.Dep, from), symbol: edit.Symbol}
	d.isSpelled = func(label string) bool { return f.repositories.Same(label, d.spelling, from) }
	return d
}

func (f *fixer) applyAt(t task, edit report.Edit, site report.Site) (insertion, error) {
	declared, target := f.target(site.Target), labels.Parse(site.Target)
	c, err := f.callOf(declared, target)
	if err != nil {
		return insertion{}, err
	}
	d, key := f.dependency(edit, target), [2]string{site.Call, edit.Dep}
	if f.done[key] == nil {
		if err := f.checkCall(c, d, site); err != nil {
			return insertion{}, err
		}
	}
	if d.condition, err = f.conditionFor(edit, declared, t.build); err != nil {
		return insertion{}, err
	}
	if !c.add(d) && f.done[key] == nil {
		return insertion{}, errPresent
	}
	f.done[key] = []insertion{{c, d}}
	return f.done[key][0], nil
}

// conditionFor returns the platform that a dep must be limited to, if any, as the site's file spells it.
func (f *fixer) conditionFor(edit report.Edit, site bazel.Target, build *report.Build) (string, error) {
	condition, err := f.runtimes.conditionFor(edit.Dep, site, build)
	if condition = cmp.Or(edit.Condition, condition); err != nil || condition == "" {
		return "", err
	}
	return f.repositories.Respell(condition, labels.Parse(site.Label)), nil
}

var (
	errPresent    = &leftToUser{"it has that dep already, to no effect; if that is a bare archive, wrap it with runtime_library"}
	errNotVisited = &leftToUser{search.ErrNotVisited.Error()}
)

func (f *fixer) checkCall(c *call, d dependency, site report.Site) error {
	if site.Present {
		return errPresent
	}
	from := labels.Parse(site.Target)
	isInput := func(label string) bool {
		return slices.ContainsFunc(append([]string{site.Target}, site.Siblings...), func(sibling string) bool {
			return slices.ContainsFunc(f.target(sibling).Inputs, func(input string) bool { return f.repositories.Means(label, from, labels.Parse(input)) })
		})
	}
	if isInput(d.spelling) && !d.isIn(c.rule.Attr(c.attribute)) {
		return &leftToUser{"a variable or macro gives it that dep in some configurations, and Bazel would reject a second copy"}
	}
	// What this run has written is not among the inputs yet, so a call is checked only before its first edit.
	if _, checked := f.forwards[c.rule]; !checked {
		f.forwards[c.rule] = c.checkForwards(isInput)
	}
	return f.forwards[c.rule]
}

func (f *fixer) callOf(declared bazel.Target, target labels.Label) (*call, error) {
	name, folder := path.Join(target.Pkg, path.Base(declared.File)), target.Pkg
	if !target.IsMain() {
		name = bazel.SourceOf(declared.File, target.Pkg, f.Root)
		if folder = parentOf(name); name == "" {
			return nil, errors.New("it is in another repository")
		}
		if f.buildPackage(folder).hints.Off {
			return nil, f.checkOpen(folder)
		}
	} else if err := f.checkOpen(folder); err != nil {
		return nil, err
	} else if f.CanWrite != nil && !f.CanWrite(folder) {
		return nil, errNotVisited
	}
	file, err := f.file(name, target.Pkg)
	if err != nil {
		return nil, err
	}
	return callAt(f.Root, file, declared.Line, f.buildPackage(folder).hints)
}
