package gazelle

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"rules_elfcheck/gazelle/internal/directives"
)

// A visit is a folder that Gazelle was asked to update.
type visit struct {
	pkg   string
	hints directives.Hints
	// file is nil where the folder has no BUILD file yet.
	file *rule.File
	// path is the BUILD file that Gazelle may write, and onDisk what it held, if anything.
	path   string
	onDisk []byte
	// mayLink is as the file is on disk, which is what Bazel will see.
	mayLink bool
	// changedByOthers says that another language changed the package, so that Bazel saw an old one.
	changedByOthers bool
	// afterEdits is the file's text once this language is done with it.
	afterEdits []byte
}

func newVisit(args language.GenerateArgs, hints directives.Hints) *visit {
	v := &visit{pkg: args.Rel, hints: hints, file: args.File}
	if v.file != nil {
		v.path, v.onDisk, v.mayLink = v.file.Path, v.file.Content, mayLink(v.file)
	} else {
		v.path = filepath.Join(args.Dir, args.Config.DefaultBuildFileName())
		v.onDisk, _ = os.ReadFile(v.path) // It is there only if it is excluded.
		v.changedByOthers = slices.ContainsFunc(args.OtherGen, func(r *rule.Rule) bool { return strings.HasPrefix(r.Kind(), "cc_") })
	}
	return v
}

// wasSaved reports whether the file was written, made or removed since Gazelle read it.
func (v *visit) wasSaved() bool {
	now, _ := os.ReadFile(v.path)
	return !bytes.Equal(now, v.onDisk)
}

// differsFromDisk leaves mere formatting aside.
func (v *visit) differsFromDisk() bool {
	text := v.file.Format()
	if bytes.Equal(text, v.file.Content) {
		return false
	}
	original, err := rule.LoadData(v.file.Path, v.pkg, v.file.Content)
	return err != nil || !bytes.Equal(text, original.Format())
}

// mayLink reports whether a file has a C++ rule, a macro that might make one, or data from another repository.
func mayLink(file *rule.File) (found bool) {
	macros := map[string]bool{}
	for _, load := range file.Loads {
		source, _ := label.Parse(load.Name())
		for _, symbol := range load.Symbols() {
			macros[symbol] = !linksNothing(source.Repo, load.Unalias(symbol))
		}
	}
	build.Walk(file.File, func(expression build.Expr, _ []build.Expr) {
		call, ok := expression.(*build.CallExpr)
		if !ok || found {
			return
		}
		kind := build.FormatString(call.X)
		symbol, _, _ := strings.Cut(kind, ".")
		found = strings.HasPrefix(kind, "cc_") || macros[symbol] || holdsOtherRepository(kind, build.NewRule(call))
	})
	return found
}

// linksNothing knows the common rule sets that make no C++ target.
func linksNothing(repository, symbol string) bool {
	switch strings.TrimPrefix(strings.TrimPrefix(repository, "io_bazel_"), "bazel_") {
	case "rules_go", "gazelle", "skylib", "rules_java", "rules_proto", "rules_shell", "rules_license":
		return true
	case "rules_python":
		return symbol == "py_library" || symbol == "py_binary" || symbol == "py_test"
	}
	return symbol == "proto_library" || symbol == "elfcheck_config"
}

func holdsOtherRepository(kind string, call *build.Rule) bool {
	attributes := []string{"data", "actual", "srcs", "tests"}
	if strings.HasPrefix(kind, "py_") {
		attributes = append(attributes, "deps")
	}
	return slices.ContainsFunc(attributes, func(attribute string) bool {
		value := call.Attr(attribute)
		return value != nil && strings.Contains(build.FormatString(value), `"@`)
	})
}
