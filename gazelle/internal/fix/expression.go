package fix

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/buildtools/build"

	"rules_elfcheck/internal/words"
)

// A dependency is an entry to put into a list of deps.
type dependency struct {
	// spelling is the label as the edited file must write it.
	spelling string
	// symbol is one that it provides.
	symbol string
	// condition, if set, is the only platform that may have it.
	condition string
}

func (d dependency) comment() string { return "# keep: elfcheck " + words.Printable(d.symbol) }

// String returns the line as it would stand in a list.
func (d dependency) String() string {
	return build.FormatString(&build.StringExpr{Value: d.spelling}) + ",  " + d.comment()
}

func (d dependency) appendTo(list *build.ListExpr) *build.ListExpr {
	entry := &build.StringExpr{Value: d.spelling}
	entry.Suffix = []build.Comment{{Token: d.comment()}}
	list.List, list.ForceMultiLine = append(list.List, entry), true
	return list
}

// operand returns a value that holds the dependency alone.
func (d dependency) operand() build.Expr {
	list := d.appendTo(&build.ListExpr{})
	if d.condition == "" {
		return list
	}
	return &build.CallExpr{X: &build.Ident{Name: "select"}, List: []build.Expr{&build.DictExpr{ForceMultiLine: true, List: []*build.KeyValueExpr{
		{Key: &build.StringExpr{Value: d.condition}, Value: list},
		{Key: &build.StringExpr{Value: "//conditions:default"}, Value: &build.ListExpr{}},
	}}}}
}

// operands splits a sum.
func operands(value build.Expr) []build.Expr {
	switch value := value.(type) {
	case *build.BinaryExpr:
		if value.Op == "+" {
			return append(operands(value.X), operands(value.Y)...)
		}
	case *build.ParenExpr:
		return operands(value.X)
	}
	return []build.Expr{value}
}

func branches(value build.Expr) []*build.KeyValueExpr {
	if call, ok := value.(*build.CallExpr); ok && len(call.List) > 0 {
		if dict, ok := call.List[0].(*build.DictExpr); ok && slices.Contains([]string{"select", "selects.with_or"}, build.FormatString(call.X)) {
			return dict.List
		}
	}
	return nil
}

// labelsIn returns the labels that a value spells out, in any branch, as seen from a package.
func labelsIn(value build.Expr, pkg string) []label.Label {
	var labels []label.Label
	for _, operand := range operands(value) {
		for _, branch := range branches(operand) {
			labels = append(labels, labelsIn(branch.Value, pkg)...)
		}
		if list, ok := operand.(*build.ListExpr); ok {
			for _, entry := range list.List {
				if text, ok := entry.(*build.StringExpr); ok {
					labels = append(labels, parseLabel(text.Value, pkg))
				}
			}
		}
	}
	return labels
}

func parseLabel(text, pkg string) label.Label {
	parsed, _ := label.Parse(text)
	return parsed.Abs("", pkg)
}

// sameTarget leaves the repository aside, whose name differs with who spells it.
func sameTarget(a, b label.Label) bool { return a.Pkg == b.Pkg && a.Name == b.Name }

func (d dependency) isIn(value build.Expr, pkg string) bool {
	own := parseLabel(d.spelling, pkg)
	return slices.ContainsFunc(labelsIn(value, pkg), func(other label.Label) bool { return sameTarget(own, other) })
}

// addTo returns the value with the dependency in it, and keeps all else that was written.
// Bazel rejects a label that one configuration gets twice, so where a select() has it in some
// branches, it goes into the others.
func (d dependency) addTo(value build.Expr, pkg string) (result build.Expr, changed bool) {
	if name, ok := value.(*build.Ident); value == nil || ok && name.Name == "None" {
		return d.operand(), true
	}
	parts := operands(value)
	if i := slices.IndexFunc(parts, func(part build.Expr) bool { return d.isIn(part, pkg) }); i >= 0 {
		return value, d.addToBranches(parts[i], pkg)
	}
	for _, part := range parts {
		if list, ok := part.(*build.ListExpr); ok && d.condition == "" {
			d.appendTo(list)
			return value, true
		}
	}
	return &build.BinaryExpr{X: value, Op: "+", Y: d.operand()}, true
}

func (d dependency) addToBranches(choice build.Expr, pkg string) (changed bool) {
	all := branches(choice)
	if d.condition != "" && all != nil {
		if slices.ContainsFunc(all, func(b *build.KeyValueExpr) bool { return strings.Contains(build.FormatString(b.Key), d.condition) }) {
			return false
		}
		dict := choice.(*build.CallExpr).List[0].(*build.DictExpr)
		dict.List = slices.Insert(dict.List, 0, branches(d.operand())[0])
		return true
	}
	for _, branch := range all {
		condition := build.FormatString(branch.Key)
		if !slices.ContainsFunc([]string{"windows", "macos", "osx", "darwin"}, func(system string) bool { return strings.Contains(condition, system) }) {
			var added bool
			branch.Value, added = d.addTo(branch.Value, pkg)
			changed = changed || added
		}
	}
	return changed
}
