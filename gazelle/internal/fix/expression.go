package fix

import (
	"slices"

	"github.com/bazelbuild/buildtools/build"

	"rules_elfcheck/internal/words"
)

const defaultCondition = "//conditions:default"

// A dependency is an entry to put into a list of deps.
type dependency struct {
	// spelling is the label as the edited file must write it.
	spelling string
	// symbol is one that it provides.
	symbol string
	// condition, if set, is the only platform that may have it.
	condition string
	// isSpelled reports whether a label of the edited file names the same target.
	isSpelled func(label string) bool
}

func (d dependency) comment() string { return "# keep: elfcheck " + words.Printable(d.symbol) }

// String returns the line as it would stand in a list.
func (d dependency) String() string {
	return build.FormatString(&build.StringExpr{Value: d.spelling}) + ",  " + d.comment()
}

// appendTo reports whether the value is a list or a tuple, which now ends with the dependency.
func (d dependency) appendTo(value build.Expr) bool {
	entry := &build.StringExpr{Value: d.spelling}
	entry.Suffix = []build.Comment{{Token: d.comment()}}
	switch value := value.(type) {
	case *build.ListExpr:
		value.List, value.ForceMultiLine = append(value.List, entry), true
	case *build.TupleExpr:
		value.List, value.ForceMultiLine, value.ForceCompact = append(value.List, entry), true, false
	default:
		return false
	}
	return true
}

// operand returns a value that holds the dependency alone. It takes an empty list or tuple.
func (d dependency) operand(sequence build.Expr) build.Expr {
	if d.appendTo(sequence); d.condition == "" {
		return sequence
	}
	return &build.CallExpr{X: &build.Ident{Name: "select"}, List: []build.Expr{&build.DictExpr{ForceMultiLine: true, List: []*build.KeyValueExpr{
		{Key: &build.StringExpr{Value: d.condition}, Value: sequence},
		{Key: &build.StringExpr{Value: defaultCondition}, Value: &build.ListExpr{}},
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

// entries returns the items of a list or a tuple.
func entries(value build.Expr) []build.Expr {
	switch value := value.(type) {
	case *build.ListExpr:
		return value.List
	case *build.TupleExpr:
		return value.List
	}
	return nil
}

// labelsIn returns the labels that a value spells out, in any branch.
func labelsIn(value build.Expr) []string {
	var labels []string
	for _, operand := range operands(value) {
		for _, branch := range branches(operand) {
			labels = append(labels, labelsIn(branch.Value)...)
		}
		if choice, ok := operand.(*build.ConditionalExpr); ok {
			labels = slices.Concat(labels, labelsIn(choice.Then), labelsIn(choice.Else))
		}
		for _, entry := range entries(operand) {
			if text, ok := entry.(*build.StringExpr); ok {
				labels = append(labels, text.Value)
			}
		}
	}
	return labels
}

func (d dependency) isIn(value build.Expr) bool {
	return slices.ContainsFunc(labelsIn(value), d.isSpelled)
}

// addTo returns the value with the dependency in it, and keeps all else that was written.
// Bazel rejects a label that one configuration gets twice, so where a select() has it in some
// branches, it goes into the others.
func (d dependency) addTo(value build.Expr, in scope) (result build.Expr, changed bool) {
	if name, ok := value.(*build.Ident); value == nil || ok && name.Name == "None" {
		return d.operand(&build.ListExpr{}), true
	}
	parts := operands(value)
	present := slices.IndexFunc(parts, d.isIn)
	if choice, ok := parts[max(present, 0)].(*build.ConditionalExpr); ok && (present >= 0 || len(parts) == 1) {
		var inElse bool
		choice.Then, changed = d.addTo(choice.Then, in)
		choice.Else, inElse = d.addTo(choice.Else, in)
		return value, changed || inElse
	}
	if present >= 0 {
		return value, d.addToBranches(parts[present], in)
	}
	if d.condition == "" && slices.ContainsFunc(parts, d.appendTo) {
		return value, true
	}
	// Starlark cannot add a list to a tuple.
	if d.condition == "" && in.isTuple(value, 0) {
		return &build.BinaryExpr{X: value, Op: "+", Y: d.operand(&build.TupleExpr{})}, true
	}
	return &build.BinaryExpr{X: value, Op: "+", Y: d.operand(&build.ListExpr{})}, true
}

func (d dependency) addToBranches(choice build.Expr, in scope) (changed bool) {
	if d.condition != "" {
		return d.addPlatform(choice)
	}
	for _, branch := range branches(choice) {
		if !in.excludesLinux(branch.Key) {
			var added bool
			branch.Value, added = d.addTo(branch.Value, in)
			changed = changed || added
		}
	}
	return changed
}

// addPlatform extends a select() that an earlier run wrote for another machine. In any other, a new
// branch could match together with an old one, or take the default's deps away from the platform.
func (d dependency) addPlatform(choice build.Expr) bool {
	all := branches(choice)
	for _, branch := range all {
		key, isText := branch.Key.(*build.StringExpr)
		isEmptyDefault := isText && key.Value == defaultCondition && build.FormatString(branch.Value) == "[]"
		if !isEmptyDefault && (!isText || key.Value == d.condition || packageOf(key.Value) != packageOf(d.condition)) {
			return false
		}
	}
	if all != nil {
		dict := choice.(*build.CallExpr).List[0].(*build.DictExpr)
		dict.List = slices.Insert(dict.List, 0, branches(d.operand(&build.ListExpr{}))[0])
	}
	return all != nil
}
