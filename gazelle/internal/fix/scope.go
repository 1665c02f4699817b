package fix

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"rules_elfcheck/gazelle/internal/labels"
)

// maxIndirections ends chains of variables that are defined by one another.
const maxIndirections = 16

// A scope is a BUILD or .bzl file, in which names are looked up without evaluating it.
type scope struct {
	*build.File
	// root is the main repository's folder, and pkg the file's package.
	root, pkg string
}

func packageOf(label string) string {
	pkg, _, _ := strings.Cut(label, ":")
	return pkg
}

// origin returns the .bzl file that a name is loaded from, and its name there.
func (s scope) origin(name string) (bzl, original string) {
	for _, statement := range s.Stmt {
		if load, ok := statement.(*build.LoadStmt); ok {
			if i := slices.IndexFunc(load.To, func(local *build.Ident) bool { return local.Name == name }); i >= 0 {
				return load.Module.Value, load.From[i].Name
			}
		}
	}
	return "", name
}

// definition returns the def or the value that a name stands for, and the file that has it. It is
// nil for a name of another repository.
func (s scope) definition(name string) (build.Expr, scope) {
	if bzl, original := s.origin(name); bzl != "" {
		source := labels.Parse(bzl)
		if !strings.Contains(bzl, "//") {
			source = labels.Label{Pkg: s.pkg, Name: strings.TrimPrefix(bzl, ":")}
		}
		content, err := os.ReadFile(filepath.Join(s.root, source.Pkg, source.Name))
		if err != nil || !source.IsMain() {
			return nil, s
		}
		if s.File, err = build.ParseBzl(source.Name, content); err != nil {
			return nil, s
		}
		s.pkg, name = source.Pkg, original
	}
	for _, statement := range s.Stmt {
		switch statement := statement.(type) {
		case *build.DefStmt:
			if statement.Name == name {
				return statement, s
			}
		case *build.AssignExpr:
			if variable, ok := statement.LHS.(*build.Ident); ok && variable.Name == name {
				return statement.RHS, s
			}
		}
	}
	return nil, s
}

// isTuple reports whether the files show that a value is a tuple.
func (s scope) isTuple(value build.Expr, depth int) bool {
	return slices.ContainsFunc(operands(value), func(part build.Expr) bool {
		switch part := part.(type) {
		case *build.TupleExpr:
			return true
		case *build.CallExpr:
			return build.FormatString(part.X) == "tuple"
		case *build.ConditionalExpr:
			return s.isTuple(part.Then, depth)
		case *build.Ident:
			defined, in := s.definition(part.Name)
			return defined != nil && depth < maxIndirections && in.isTuple(defined, depth+1)
		}
		return false
	})
}

// otherSystem matches the whole name of a condition that says a system other than Linux, and at most
// a CPU or a compiler besides. A name such as not_windows or sliding_windows does not match.
var otherSystem = regexp.MustCompile(`^((is|on|os|target|platform)[-_])*(windows|macos|macosx|osx|darwin|ios)` +
	`([-_](x86|64|x64|amd64|arm64|aarch64|msvc|mingw|clang))*$`)

// excludesLinux reports whether the key of a select() branch can never match on Linux.
func (s scope) excludesLinux(key build.Expr) bool {
	if alternatives := entries(key); len(alternatives) > 0 {
		return !slices.ContainsFunc(alternatives, func(each build.Expr) bool { return !s.excludesLinux(each) })
	}
	text, ok := key.(*build.StringExpr)
	if !ok {
		return false
	}
	if pkg, name, _ := strings.Cut(text.Value, ":"); pkg == "" || pkg == "//"+s.pkg {
		for _, setting := range s.Rules("config_setting") {
			if constraints := setting.AttrStrings("constraint_values"); setting.Name() == name && len(constraints) > 0 {
				return slices.ContainsFunc(constraints, namesOtherSystem)
			}
		}
	}
	return namesOtherSystem(text.Value)
}

func namesOtherSystem(label string) bool {
	name := label[strings.LastIndexAny(label, ":/")+1:]
	return otherSystem.MatchString(name) || packageOf(label) == "@platforms//os" && !slices.Contains([]string{"linux", "android", "nixos", "chromiumos"}, name)
}
