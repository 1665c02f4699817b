package bazel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/parallel"
)

// A Target is a rule as `bazel query` shows it, in no configuration: a list has the entries of
// every branch of its select(). Labels are as labels.Normal spells them.
type Target struct {
	Label, Kind string
	// File and Line are where the outermost call that made it opens.
	File string
	Line int
	// Inputs are the labels in all its attributes, and Outputs the files that it declares.
	Inputs, Outputs []string
	// Deps has implementation_deps too, and Sources has headers.
	Deps, DynamicDeps, Sources []string
	Linkopts                   []string
	// Constraints are those of target_compatible_with.
	Constraints []string

	IsPublic, IsTestOnly, IsLinkShared bool
}

const queriedAttributes = "visibility,testonly,target_compatible_with,deps,implementation_deps,roots,dynamic_deps,srcs,hdrs,textual_hdrs,linkopts,linkshared"

type queriedRule struct {
	Name, RuleClass, Location string
	RuleInput, RuleOutput     []string
	Attribute                 []struct {
		Name            string
		BooleanValue    bool
		StringListValue []string
	}
}

// Quote makes one word of the query language of a label or a pattern.
func Quote(label string) string {
	if strings.Contains(label, `"`) {
		return "'" + label + "'"
	}
	return `"` + label + `"`
}

// Set is the query for some labels.
func Set(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, Quote(name))
	}
	return "set(" + strings.Join(quoted, " ") + ")"
}

// CanSee reports whether the visibility of dep lets target depend on it.
func (c Client) CanSee(target, dep string) (bool, error) {
	found, _, err := c.Query(fmt.Sprintf("visible(%s, %s)", Quote(target), Quote(dep)))
	return len(found) > 0, err
}

// Query describes the rules of a query's result. It goes on past packages that do not load, and
// returns Bazel's complaints about them, for the user to read.
func (c Client) Query(expression string) (targets []Target, complaints []string, err error) {
	const exitPartial = 3
	var output []byte
	var log bytes.Buffer
	err = withFile(expression, func(path string) error {
		output, err = c.run(&log, []int{exitPartial}, "query", "--query_file="+path, "--keep_going", "--consistent_labels", "--color=no", "--curses=no",
			"--noimplicit_deps", "--order_output=no", "--output=streamed_jsonproto", "--proto:output_rule_attrs="+queriedAttributes)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.SplitSeq(log.String(), "\n") {
		if complaint, ok := strings.CutPrefix(line, "ERROR: "); ok {
			complaints = append(complaints, complaint)
		}
	}
	targets, err = readTargets(output)
	return targets, complaints, err
}

func readTargets(output []byte) ([]Target, error) {
	lines := slices.DeleteFunc(bytes.Split(output, []byte("\n")), func(line []byte) bool { return len(line) == 0 })
	targets, errs := make([]Target, len(lines)), make([]error, len(lines))
	parallel.For(len(lines), func(i int) {
		var queried struct{ Rule *queriedRule }
		if errs[i] = json.Unmarshal(lines[i], &queried); queried.Rule != nil {
			targets[i] = queried.Rule.target()
		}
	})
	targets = slices.DeleteFunc(targets, func(t Target) bool { return t.Label == "" })
	slices.SortFunc(targets, func(a, b Target) int { return strings.Compare(a.Label, b.Label) })
	return targets, errors.Join(errs...)
}

func normal(names []string) []string {
	for i, name := range names {
		names[i] = labels.Normal(fromLatin1(name))
	}
	return names
}

func (r *queriedRule) target() Target {
	target := Target{Label: labels.Normal(fromLatin1(r.Name)), Kind: r.RuleClass, Inputs: normal(r.RuleInput), Outputs: normal(r.RuleOutput)}
	if parts := strings.Split(fromLatin1(r.Location), ":"); len(parts) > 2 {
		target.File = strings.Join(parts[:len(parts)-2], ":")
		target.Line, _ = strconv.Atoi(parts[len(parts)-2])
	}
	for _, attribute := range r.Attribute {
		switch values := attribute.StringListValue; attribute.Name {
		case "visibility":
			target.IsPublic = slices.ContainsFunc(values, func(v string) bool { return strings.HasSuffix(v, "//visibility:public") })
		case "testonly":
			target.IsTestOnly = attribute.BooleanValue
		case "linkshared":
			target.IsLinkShared = attribute.BooleanValue
		case "target_compatible_with":
			target.Constraints = normal(values)
		case "deps", "implementation_deps", "roots":
			target.Deps = append(target.Deps, normal(values)...)
		case "dynamic_deps":
			target.DynamicDeps = normal(values)
		case "srcs", "hdrs", "textual_hdrs":
			target.Sources = append(target.Sources, normal(values)...)
		case "linkopts":
			target.Linkopts = values
		}
	}
	return target
}
