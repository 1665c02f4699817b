package bazel

import (
	"cmp"
	"strings"

	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/parallel"
)

const tableSuffix = ".elfcheck.table"

// A Group is an output group of rules/private/symbols.bzl.
type Group string

// The groups that hold tables of symbols.
const (
	Symbols  Group = "elfcheck_symbols"
	Closures Group = "elfcheck_closures"
	Exports  Group = "elfcheck_exports"
)

// Tables holds what a build of tables made, by group and by the label that aliases lead to.
type Tables struct {
	Of map[Group]map[string]*linker.Table
	// Broken names what failed to build. A target that is incompatible with the platform is in neither.
	Broken []string
}

// Tables builds some groups for each of the targets. It goes on past those that are broken.
func (c Client) Tables(targets, flags []string, groups ...Group) (*Tables, error) {
	var names []string
	for _, group := range groups {
		names = append(names, string(group))
	}
	outcome, err := c.build(targets, flags, "symbols", strings.Join(names, ","))
	if err != nil {
		return nil, err
	}
	paths := outcome.tablePaths
	read, errs := make([]*linker.Table, len(paths)), make([]error, len(paths))
	parallel.For(len(paths), func(i int) { read[i], errs[i] = linker.ReadFile(paths[i]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	tables := &Tables{map[Group]map[string]*linker.Table{Symbols: {}, Closures: {}, Exports: {}}, outcome.Broken}
	for i, table := range read {
		normalize(table)
		tables.Of[groupOf(paths[i])][table.Label] = table
	}
	return tables, nil
}

func groupOf(path string) Group {
	switch stem := strings.TrimSuffix(path, tableSuffix); {
	case strings.HasSuffix(stem, ".closure"):
		return Closures
	case strings.HasSuffix(stem, ".exports"):
		return Exports
	}
	return Symbols
}

// normalize spells labels as a query's result has them, which differs from str() without Bzlmod.
func normalize(table *linker.Table) {
	table.Label = labels.Normal(table.Label)
	for i := range table.Nodes {
		node := &table.Nodes[i]
		node.Label, node.Call, node.Deps = labels.Normal(node.Label), labels.Normal(node.Call), normal(node.Deps)
	}
	for _, object := range table.Objects {
		if object.Owner != "" {
			object.Owner = labels.Normal(object.Owner)
		}
	}
}

// IsOurs reports whether a canonical repository name is this module's.
func IsOurs(name string) bool { return name != "" && name == strings.TrimLeft(repository, "@") }
