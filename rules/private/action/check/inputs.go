package check

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/rules/private/action/params"
)

// A hostedInput is an input, and the exec path of the program that loads it, if one is named.
type hostedInput struct {
	analyzer.Input
	host string
}

func (c *check) inputs() []hostedInput {
	if c.linked.Path != "" {
		return c.withHosts(c.linkedInput(), c.linked.ShortPath)
	}
	var inputs []hostedInput
	for _, fields := range c.flags.Records("data") {
		input := analyzer.Input{Path: c.layout.InRunfiles(fields[0]), Origin: analyzer.Data, ForPython: fields[1] == "python"}
		if fields[1] == "import" {
			input.Downgrade = "it is meant to be linked into a program, and is checked in full as part of each"
		}
		for _, original := range fields[2:] {
			input.Originals = append(input.Originals, params.OnDisk(original))
		}
		inputs = append(inputs, c.withHosts(input, fields[0])...)
	}
	return inputs
}

func (c *check) linkedInput() analyzer.Input {
	if c.flags.Has("program") {
		return analyzer.Input{Path: c.layout.InOutputTree(c.linked.Path), Origin: analyzer.Linked}
	}
	input := analyzer.Input{Path: c.layout.InRunfiles(c.linked.ShortPath), Origin: analyzer.Linked, LinkInputs: c.env.LinkInputs(c.flags.Artifacts("part"))}
	for _, file := range c.files {
		if file != c.linked && strings.Contains(file.ShortPath, ".so") {
			input.LinkInputs = append(input.LinkInputs, analyzer.LinkInput{Path: c.layout.InRunfiles(file.ShortPath), Label: file.Owner})
		}
	}
	return input
}

// withHosts repeats an input for each program that loads it.
func (c *check) withHosts(input analyzer.Input, shortPath string) []hostedInput {
	var hosted []hostedInput
	for _, fields := range c.flags.Records("host") {
		if len(fields) == 1 || slices.Contains(fields[1:], shortPath) {
			hosted = append(hosted, hostedInput{input, fields[0]})
		}
	}
	if hosted == nil {
		return []hostedInput{{Input: input}}
	}
	return hosted
}
