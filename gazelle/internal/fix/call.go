package fix

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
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
}

// callAt finds the statement that opens at a line. The error says why it cannot be edited.
func callAt(file *rule.File, line int, hints directives.Hints) (*call, error) {
	r, syntax := statementAt(file, line)
	if r == nil {
		return nil, errors.New("it is made in a loop or an expression, and not by a call of its own")
	}
	_, original := definitionOf(file, r.Kind())
	c := &call{file, r, syntax, hints.Attribute(r.Kind(), original)}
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

// definitionOf returns the .bzl file that a name is loaded from, and its name there.
func definitionOf(file *rule.File, name string) (bzl, original string) {
	for _, load := range file.Loads {
		if load.Has(name) {
			return load.Name(), load.Unalias(name)
		}
	}
	return "", name
}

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
// inputs are the labels that those targets have, and root is the folder of the main repository.
func (c *call) checkForwards(inputs []label.Label, root string) error {
	advice := fmt.Sprintf("name the right attribute with # gazelle:elfcheck_macro %s ATTRIBUTE", c.rule.Kind())
	written := labelsIn(c.rule.Attr(c.attribute), c.file.Pkg)
	reaches := func(l label.Label) bool {
		return slices.ContainsFunc(inputs, func(input label.Label) bool { return sameTarget(l, input) })
	}
	if len(written) > 0 && !slices.ContainsFunc(written, reaches) {
		return fmt.Errorf("%s does not pass %s to its C++ targets; %s", c.rule.Kind(), c.attribute, advice)
	}
	if c.rule.Attr(c.attribute) == nil && !c.mayTake(root) {
		return fmt.Errorf("%s takes no %s; %s", c.rule.Kind(), c.attribute, advice)
	}
	return nil
}

// mayTake is false only where the macro's definition is at hand, and lacks the parameter.
func (c *call) mayTake(root string) bool {
	bzl, name := definitionOf(c.file, c.rule.Kind())
	source := parseLabel(bzl, c.file.Pkg)
	content, err := os.ReadFile(filepath.Join(root, source.Pkg, source.Name))
	if err != nil || strings.Trim(source.Repo, "@") != "" {
		return true
	}
	definitions, err := build.ParseBzl(source.Name, content)
	if err != nil {
		return true
	}
	for _, statement := range definitions.Stmt {
		if def, ok := statement.(*build.DefStmt); ok && def.Name == name {
			return slices.ContainsFunc(def.Params, func(parameter build.Expr) bool {
				name, prefix := build.GetParamName(parameter)
				return name == c.attribute || prefix == "**"
			})
		}
	}
	return true
}

// add reports whether the file changed.
func (c *call) add(d dependency) bool {
	value, changed := d.addTo(c.rule.Attr(c.attribute), c.file.Pkg)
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
