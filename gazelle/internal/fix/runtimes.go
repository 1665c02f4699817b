package fix

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
)

// ownRuntimes checks whether a target may depend on one of the workspace's own runtimes. The built-in
// ones are public, and link nothing where they do not apply.
type ownRuntimes struct {
	client Bazel
	// builds are the distinct configurations that were analyzed.
	builds    []*report.Build
	described map[string]bazel.Target
	visible   map[[2]string]bool
}

func newOwnRuntimes(client Bazel, reports []*report.Report) ownRuntimes {
	c := ownRuntimes{client: client, described: map[string]bazel.Target{}, visible: map[[2]string]bool{}}
	for _, r := range reports {
		if !slices.ContainsFunc(c.builds, func(b *report.Build) bool {
			return b.Machine == r.Build.Machine && slices.Equal(b.Runtimes, r.Build.Runtimes)
		}) {
			c.builds = append(c.builds, r.Build)
		}
	}
	return c
}

// conditionFor returns the platform that the dep must be limited to, if any, or why the site cannot have it.
func (c ownRuntimes) conditionFor(dep string, site bazel.Target, build *report.Build) (string, error) {
	if !slices.Contains(build.Runtimes, dep) {
		return "", nil
	}
	provider, err := c.describe(dep)
	if err != nil {
		return "", brokenTool{err}
	}
	if err := c.checkVisible(dep, provider, site); err != nil {
		return "", err
	}
	limited := len(provider.Constraints) > 0
	for _, other := range c.builds {
		if slices.Contains(other.Runtimes, dep) {
			continue
		}
		if limited = true; other.Machine == build.Machine {
			return "", &leftToUser{"another configuration for the same machine cannot link it, so it needs a select() of your own"}
		}
	}
	if limited && build.Condition == "" {
		return "", &leftToUser{"other platforms cannot link it, so it needs a select() of your own"}
	}
	if limited {
		return build.Condition, nil
	}
	return "", nil
}

func (c ownRuntimes) describe(dep string) (bazel.Target, error) {
	if _, ok := c.described[dep]; !ok {
		found, _, err := c.client.Query(bazel.Quote(dep))
		if err != nil || len(found) != 1 {
			return bazel.Target{}, fmt.Errorf("cannot query %s: %w", dep, err)
		}
		c.described[dep] = found[0]
	}
	return c.described[dep], nil
}

func (c ownRuntimes) checkVisible(dep string, provider, site bazel.Target) error {
	if provider.IsTestOnly && !site.IsTestOnly {
		return &leftToUser{dep + " is testonly, and it is not"}
	}
	pkg, _, _ := strings.Cut(site.Label, ":")
	key := [2]string{pkg, dep}
	if _, asked := c.visible[key]; !asked && !provider.IsPublic {
		visible, err := c.client.CanSee(site.Label, dep)
		if err != nil {
			return brokenTool{err}
		}
		c.visible[key] = visible
	}
	if !provider.IsPublic && !c.visible[key] {
		return &leftToUser{fmt.Sprintf("it cannot see %s: add \"%s:__pkg__\" to the visibility of that target", dep, pkg)}
	}
	return nil
}
