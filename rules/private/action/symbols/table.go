package symbols

import (
	"cmp"

	"rules_elfcheck/internal/linker"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/plan"
)

func newTable(set params.Set) *linker.Table {
	return &linker.Table{Label: set.Label("target"), Nodes: plan.ReadNodes(set.Records("node"))}
}

// writeTable first gives a prebuilt file, which is owned by its own label, to the target that lists it.
func writeTable(table *linker.Table, path string) error {
	owners := map[string]string{}
	for _, node := range table.Nodes {
		for _, dep := range node.Deps {
			owners[dep] = cmp.Or(owners[dep], node.Label)
		}
	}
	for _, node := range table.Nodes {
		owners[node.Label] = node.Label
	}
	for _, object := range table.Objects {
		object.Owner = cmp.Or(owners[object.Owner], object.Owner)
	}
	return table.WriteFile(path)
}
