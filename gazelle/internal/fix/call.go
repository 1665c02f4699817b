package fix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"rules_elfcheck/gazelle/internal/directives"
)

// A call is a statement of a BUILD file that can be given a dep.
type call struct {
	file      *rule.File
	rule      *rule.Rule
	syntax    *build.CallExpr
	attribute string
	// root is the folder of the main repository.
	root string
}

// callAt finds the statement that opens at a line. The error says why it cannot be edited.
func callAt(root string, file *rule.File, line int, hints directives.Hints) (*call, error) {
	r, syntax := statementAt(file, line)
	if r == nil {
		return nil, errors.New("it is made in a loop or an expression, and not by a call of its own")
	}
	c := &call{file: file, rule: r, syntax: syntax, root: root}
	_, original := c.scope().origin(r.Kind())
	c.attribute = hints.Attribute(r.Kind(), original)
	return c, c.checkEditable()
}

func statementAt(file *rule.File, line int) (*rule.Rule, *build.CallExpr) {
	file.Sync()
	for _, r := range file.Rules {
		if syntax, ok := file.File.Stmt[r.Index()].(*build.CallExpr); ok && syntax.ListStart.Line == line {
			return r, syntax
		}
	}
	return nil, nil
}

func (c *call) scope() scope { return scope{c.file.File, c.root, c.file.Pkg} }

func isKept(comments *build.Comments) bool {
	return comments != nil && slices.ContainsFunc(slices.Concat(comments.Before, comments.Suffix), func(comment build.Comment) bool {
		text := strings.TrimSpace(strings.TrimPrefix(comment.Token, "#"))
		return text == "keep" || strings.HasPrefix(text, "keep: ") && !strings.HasPrefix(text, "keep: elfcheck ")
	})
}

func isUnpacking(argument build.Expr) bool {
	unary, ok := argument.(*build.UnaryExpr)
	return ok && unary.Op == "**"
}

func (c *call) checkEditable() error {
	switch {
	case c.rule.ShouldKeep() || isKept(c.rule.AttrComments(c.attribute)):
		return errors.New("it is marked # keep")
	case c.rule.Attr(c.attribute) == nil && (len(c.rule.Args()) > 1 || slices.ContainsFunc(c.rule.Args(), isUnpacking)):
		return fmt.Errorf("its %s may be among its unnamed arguments", c.attribute)
	}
	return nil
}

// checkForwards looks for evidence that a macro would not pass the attribute on to its C++ targets.
// reaches reports whether a label of the file is among the inputs of those targets.
func (c *call) checkForwards(reaches func(label string) bool) error {
	advice := fmt.Sprintf("name the right attribute with # gazelle:elfcheck_macro %s ATTRIBUTE", c.rule.Kind())
	if written := labelsIn(c.rule.Attr(c.attribute)); len(written) > 0 && !slices.ContainsFunc(written, reaches) {
		return fmt.Errorf("%s does not pass %s to its C++ targets; %s", c.rule.Kind(), c.attribute, advice)
	}
	if c.rule.Attr(c.attribute) == nil && !c.mayTake() {
		return fmt.Errorf("%s takes no %s; %s", c.rule.Kind(), c.attribute, advice)
	}
	return nil
}

// mayTake is false only where the macro's definition is at hand, and lacks the parameter.
func (c *call) mayTake() bool {
	definition, _ := c.scope().definition(c.rule.Kind())
	def, ok := definition.(*build.DefStmt)
	return !ok || slices.ContainsFunc(def.Params, func(parameter build.Expr) bool {
		name, prefix := build.GetParamName(parameter)
		return name == c.attribute || prefix == "**"
	})
}

// wouldAdd tries add on a copy of the attribute.
func (c *call) wouldAdd(d dependency) bool {
	value := c.rule.Attr(c.attribute)
	if !d.isIn(value) {
		return true
	}
	copied, err := build.ParseBuild("", []byte("_ = "+build.FormatString(value)))
	if err != nil {
		return false
	}
	_, changed := d.addTo(copied.Stmt[0].(*build.AssignExpr).RHS, c.scope())
	return changed
}

// add reports whether the file changed.
func (c *call) add(d dependency) bool {
	value, changed := d.addTo(c.rule.Attr(c.attribute), c.scope())
	if !changed {
		return false
	}
	// A rule that is set sorts its srcs and deps, even where a comment says not to.
	sorted := c.rule.SortedAttrs()
	c.rule.SetSortedAttrs(nil)
	c.rule.SetAttr(c.attribute, value)
	c.file.Sync()
	c.rule.SetSortedAttrs(sorted)
	return true
}
