package bazel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_elfcheck/internal/bazeltext"
)

// A Target is a rule as `bazel query` shows it, in no configuration.
type Target struct {
	Label string
	// File and Line are where the outermost call that made it opens.
	File string
	Line int
	// Inputs are the labels in its attributes, in every branch of any select().
	Inputs []string

	IsPublic, IsTestOnly, IsConstrained bool
}

type queriedRule struct {
	Name, Location string
	RuleInput      []string
	Attribute      []struct {
		Name            string
		BooleanValue    bool
		StringListValue []string
	}
}

func quote(label string) string {
	if strings.Contains(label, `"`) {
		return "'" + label + "'"
	}
	return `"` + label + `"`
}

// Targets describes those of the labels that are rules.
func (c Client) Targets(labels []string) ([]Target, error) {
	var quoted []string
	for _, label := range labels {
		quoted = append(quoted, quote(label))
	}
	return c.query("set(" + strings.Join(quoted, " ") + ")")
}

// CanSee reports whether the visibility of dep lets target depend on it.
func (c Client) CanSee(target, dep string) (bool, error) {
	found, err := c.query(fmt.Sprintf("visible(%s, %s)", quote(target), quote(dep)))
	return len(found) > 0, err
}

func (c Client) query(expression string) (targets []Target, err error) {
	const exitPartial = 3
	var output []byte
	err = withFile(expression, func(path string) error {
		output, err = c.run(false, []int{exitPartial}, "query", "--query_file="+path, "--keep_going", "--consistent_labels",
			"--output=streamed_jsonproto", "--proto:output_rule_attrs=visibility,testonly,target_compatible_with")
		return err
	})
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		var queried struct{ Rule *queriedRule }
		if err = decoder.Decode(&queried); queried.Rule != nil {
			targets = append(targets, queried.Rule.target())
		}
	}
	return targets, err
}

func (r *queriedRule) target() Target {
	target := Target{Label: bazeltext.MainLabel(fromLatin1(r.Name))}
	for _, input := range r.RuleInput {
		target.Inputs = append(target.Inputs, fromLatin1(input))
	}
	if parts := strings.Split(fromLatin1(r.Location), ":"); len(parts) > 2 {
		target.File = strings.Join(parts[:len(parts)-2], ":")
		target.Line, _ = strconv.Atoi(parts[len(parts)-2])
	}
	for _, attribute := range r.Attribute {
		switch attribute.Name {
		case "visibility":
			target.IsPublic = slices.ContainsFunc(attribute.StringListValue, func(v string) bool { return strings.HasSuffix(v, "//visibility:public") })
		case "testonly":
			target.IsTestOnly = attribute.BooleanValue
		case "target_compatible_with":
			target.IsConstrained = len(attribute.StringListValue) > 0
		}
	}
	return target
}
