package bazel

import (
	"slices"
	"strings"
)

// The output groups of rules/private/aspects.bzl and symbols.bzl.
const (
	reportsGroup     = "elfcheck_reports"
	linkReportsGroup = "elfcheck_link_reports"
)

// A Request is one configuration to analyze.
type Request struct {
	Patterns []string
	Flags    []string
	// BuildTargets builds the targets too, and not only what their reports need.
	BuildTargets bool
}

// Reports builds the reports of some targets. It goes on past those that are broken.
func (c Client) Reports(request Request) (*Outcome, error) {
	group := reportsGroup
	if request.BuildTargets {
		group = "+" + group
	}
	outcome, err := c.build(request.Patterns, request.Flags, "reports", group)
	if err != nil || len(outcome.failedLinks) == 0 {
		return outcome, err
	}
	links, err := c.build(outcome.failedLinks, request.Flags, "symbols", linkReportsGroup)
	if err != nil {
		return nil, err
	}
	outcome.Reports = append(outcome.Reports, links.Reports...)
	return outcome, nil
}

func (c Client) build(patterns, userFlags []string, aspect, group string) (outcome *Outcome, err error) {
	const exitBuildFailed = 1
	err = withFile(strings.Join(patterns, "\n")+"\n", func(patternFile string) error {
		return withFile("", func(eventFile string) error {
			_, err := c.run(nil, []int{exitBuildFailed}, slices.Concat([]string{"build"}, userFlags, []string{
				"--aspects=@" + repository + "//rules/private:aspects.bzl%" + aspect,
				"--output_groups=" + group,
				"--target_pattern_file=" + patternFile,
				"--keep_going",
				"--norun_validations",
				"--skip_incompatible_explicit_targets",
				"--show_result=0",
				"--experimental_convenience_symlinks=ignore",
				`--remote_download_regex=.*\.elfcheck\.(json|table)`,
				"--build_event_json_file=" + eventFile,
				"--nobuild_event_json_file_path_conversion",
			})...)
			if err == nil {
				outcome, err = readEvents(eventFile, true)
			}
			return err
		})
	})
	return outcome, err
}
