package bazel

import (
	"encoding/json"
	"errors"

	"github.com/bazelbuild/buildtools/build"
)

// Mapping returns the canonical name behind each name that a repository may use. The main
// repository's canonical name is "". Without Bzlmod there is no mapping, and the result is nil.
func (c Client) Mapping(canonical string) (map[string]string, error) {
	output, err := c.run(false, nil, "mod", "dump_repo_mapping", canonical)
	if errors.Is(err, ErrInterrupted) {
		return nil, err
	}
	var mapping map[string]string
	if err == nil {
		return mapping, json.Unmarshal(output, &mapping)
	}
	return nil, nil
}

// BuildFileOf returns the build_file attribute of a repository's rule, if it has one.
func (c Client) BuildFileOf(canonical string, usesBzlmod bool) (string, error) {
	arguments := []string{"query", "--output=build", quote("//external:" + canonical)}
	if usesBzlmod {
		arguments = []string{"mod", "show_repo", "@@" + canonical}
	}
	output, err := c.run(false, nil, arguments...)
	if err != nil {
		return "", err
	}
	definition, err := build.ParseBuild(canonical, output)
	if err != nil {
		return "", err
	}
	for _, rule := range definition.Rules("") {
		if file := rule.AttrString("build_file"); file != "" {
			return file, nil
		}
	}
	return "", nil
}
