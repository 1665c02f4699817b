package fix

import (
	"errors"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/directives"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/gazelle/internal/search"
)

// search gives their edits to the findings that one of the workspace's libraries fixes.
func (f *fixer) search(builds []Build, result *Result) error {
	workspace := search.Workspace{Bazel: f.client, Editor: f, Repositories: f.repositories, Targets: f.targets}
	for _, build := range builds {
		isWanted := func(finding *report.Finding) bool { return build.Searches(finding) && !f.isOff(finding.Link) }
		if err := workspace.Run(build.Reports, build.Flags, isWanted); err != nil {
			return err
		}
	}
	result.Manual, result.Notes, result.Explained = workspace.Manual, workspace.Notes, workspace.Explained
	return nil
}

// Hints implements search.Editor.
func (f *fixer) Hints(pkg string) directives.Hints { return f.buildPackage(pkg).hints }

// CheckSite implements search.Editor. It changes nothing.
func (f *fixer) CheckSite(edit report.Edit, build *report.Build) error {
	site := edit.Sites[0]
	declared, target := f.target(site.Target), labels.Parse(site.Target)
	c, err := f.callOf(declared, target)
	if errors.Is(err, errNotVisited) {
		return search.ErrNotVisited
	}
	if err != nil {
		return err
	}
	d := f.dependency(edit, target)
	if err := f.checkCall(c, d, site); err != nil {
		return err
	}
	if d.condition, err = f.conditionFor(edit, declared, build); err != nil {
		return err
	}
	if !c.wouldAdd(d) {
		return errors.New("it has that dep already, in a select() that Gazelle cannot extend, or to no effect")
	}
	return nil
}
