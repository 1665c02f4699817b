package search

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/directives"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
)

// A fake stands for Bazel and the BUILD files of a workspace that has one line for each target:
//
//	KIND LABEL WORD...
//
// A word is a dep, data=LABEL, dynamic=LABEL, otherwise=LABEL for a dep of another configuration,
// a symbol that is defined as =strong or ~weak or that is ?used, a | between two objects, or a flag.
// A line "PACKAGE # gazelle:..." is a directive.
type fake struct {
	targets    map[string]*fakeTarget
	directives map[string]string
	gold       bool
	// builds counts Bazel's commands, and read has the targets whose tables they made.
	builds int
	read   set
}

type fakeTarget struct {
	bazel.Target
	deps    []string
	objects []*linker.Object
	flags   set
}

func newFake(t *testing.T, text string) *fake {
	t.Helper()
	f, root := &fake{targets: map[string]*fakeTarget{}, directives: map[string]string{}, read: set{}}, t.TempDir()
	for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
		switch fields := strings.Fields(line); {
		case fields[0] == "gold":
			f.gold = true
		case fields[1] == "#":
			f.directives[strings.TrimPrefix(fields[0], "//")] += strings.Join(fields[1:], " ") + "\n"
		default:
			target, source := parseTarget(fields)
			l := labels.Parse(target.Label)
			folder := filepath.Join(root, "@"+l.Repo, l.Pkg)
			target.File, target.Line, f.targets[target.Label] = filepath.Join(folder, "BUILD"), i, target
			if source != "" {
				target.Sources = []string{target.Label + ".c"}
				if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, l.Name+".c"), []byte(source), 0o644)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	return f
}

func parseTarget(fields []string) (t *fakeTarget, source string) {
	kinds := map[string]string{"lib": "cc_library", "bin": "cc_binary", "so": "cc_binary", "test": "cc_test", "shared": "cc_shared_library"}
	t = &fakeTarget{Label: labels.Normal(fields[1]), Kind: fields[0], IsLinkShared: fields[0] == "so", flags: set{}}
	if kind, ok := kinds[t.Kind]; ok {
		t.Kind = kind
	}
	object := &linker.Object{}
	for _, word := range append(fields[2:], "|") {
		switch attribute, value, _ := strings.Cut(word, "="); {
		case word == "|" && len(object.Strong)+len(object.Weak)+len(object.Uses) > 0:
			t.objects, object = append(t.objects, object), &linker.Object{}
		case word[0] == '=':
			object.Strong, source = append(object.Strong, value), source+"int "+value+"(void) { return 0; }\n"
		case word[0] == '~':
			object.Weak, source = append(object.Weak, word[1:]), source+"WEAK int "+word[1:]+"(void) { return 0; }\n"
		case word[0] == '?':
			object.Uses, source = append(object.Uses, word[1:]), source+fmt.Sprintf("int %[1]s(void);\nvoid g(void) { %[1]s(); }\n", word[1:])
		case strings.Contains(attribute, "//"):
			t.deps, t.Deps, t.Inputs = append(t.deps, labels.Normal(word)), append(t.Deps, labels.Normal(word)), append(t.Inputs, labels.Normal(word))
		case value != "":
			if t.Inputs = append(t.Inputs, labels.Normal(value)); attribute == "dynamic" {
				t.DynamicDeps = append(t.DynamicDeps, labels.Normal(value))
			} else if attribute == "otherwise" {
				t.Deps = append(t.Deps, labels.Normal(value))
			}
		default:
			t.flags[word] = true
		}
	}
	for _, o := range t.objects {
		o.LacksPIC = t.flags["nopic"]
		o.Owner, o.IsLazy, o.HasState = t.Label, fields[0] == "lib" && !t.flags["alwayslink"], t.flags["state"]
	}
	t.IsPublic, t.IsTestOnly = !t.flags["private"], t.flags["testonly"] || t.Kind == "cc_test"
	if t.flags["rdynamic"] {
		t.Linkopts = []string{"-rdynamic"}
	}
	for _, constraint := range [][2]string{{"linux", "@@platforms//os:linux"}, {"x86", "@@platforms//cpu:x86_64"}, {"gnu", "//libc:gnu"}, {"windows", "@@platforms//os:windows"}} {
		if t.flags[constraint[0]] {
			t.Constraints = append(t.Constraints, constraint[1])
		}
	}
	if t.flags["pasted"] {
		source = "DEFINE(a, b)\n"
	}
	return t, source
}

func (f *fake) Query(expression string) (targets []bazel.Target, _ []string, _ error) {
	isFirst := strings.Contains(expression, "let all")
	used := reach(func(name string) []string { return f.targets[name].Inputs }, slices.DeleteFunc(slices.Collect(maps.Keys(f.targets)), func(name string) bool {
		return !labels.Parse(name).IsMain()
	})...)
	for name, target := range f.targets {
		l := labels.Parse(name)
		pattern := strings.TrimSuffix(l.Package(), "/") + "/..."
		if isFirst && used[name] || strings.Contains(expression, `+ "`+pattern) {
			targets = append(targets, target.Target)
		}
	}
	return targets, nil, nil
}

func (f *fake) CanSee(string, string) (bool, error) { return false, nil }

func (f *fake) actual(name string) string {
	if kind := f.targets[name].Kind; kind == "alias" || kind == "label_flag" {
		return f.actual(f.targets[name].deps[0])
	}
	return name
}

// closure orders libraries as Bazel does: each after the last that depends on it.
func (f *fake) closure(name string) *linker.Table {
	table, seen := &linker.Table{Label: name, Runtimes: map[string][]linker.Runtime{"__udivti3": {{Dep: "@e//:builtins", Symbol: "__udivti3"}}}}, set{}
	var visit func(*fakeTarget)
	visit = func(t *fakeTarget) {
		node := linker.Node{Label: t.Label, Call: t.Label}
		for _, dep := range slices.Backward(t.deps) {
			if dep = f.actual(dep); !seen[dep] {
				seen[dep] = true
				visit(f.targets[dep])
			}
			node.Deps = append(node.Deps, dep)
		}
		table.Nodes, table.Objects = append(table.Nodes, node), slices.Concat(t.objects, table.Objects)
	}
	visit(f.targets[name])
	table.Options = linker.Options{IsShared: f.targets[name].IsLinkShared || f.targets[name].Kind == "cc_shared_library", OrderMatters: f.gold}
	if f.targets[name].Kind == "cc_shared_library" {
		for i, o := range table.Objects {
			table.Objects[i] = &linker.Object{Owner: o.Owner, Strong: o.Strong, Uses: o.Uses, HasState: o.HasState}
		}
	}
	return table
}

func (f *fake) Tables(targets, _ []string, groups ...bazel.Group) (*bazel.Tables, error) {
	f.builds++
	result := &bazel.Tables{Of: map[bazel.Group]map[string]*linker.Table{bazel.Symbols: {}, bazel.Closures: {}, bazel.Exports: {}}}
	for _, name := range targets {
		if f.targets[name] == nil || f.targets[name].flags["broken"] {
			result.Broken = append(result.Broken, name)
			continue
		}
		t := f.targets[f.actual(name)]
		for _, group := range groups {
			table := f.closure(t.Label)
			if group == bazel.Symbols && t.Kind == "cc_library" {
				table = &linker.Table{Label: t.Label, Objects: t.objects}
			}
			if group == bazel.Exports && !t.flags["rdynamic"] {
				table = &linker.Table{Label: t.Label}
			}
			for _, object := range table.Objects {
				f.read[object.Owner] = true
			}
			if !t.flags["windows"] {
				result.Of[group][t.Label] = table
			}
		}
	}
	return result, nil
}

func (f *fake) Hints(pkg string) (hints directives.Hints) {
	if pkg != "" {
		hints = f.Hints(strings.TrimSuffix(path.Dir(pkg), "."))
	}
	file, _ := rule.LoadData("BUILD", pkg, []byte(f.directives[pkg]))
	hints, _ = hints.Inherit(file)
	return hints
}

func (f *fake) CheckSite(edit report.Edit, _ *report.Build) error {
	if site := f.targets[edit.Sites[0].Target]; site.flags["keep"] {
		return errors.New("it is marked # keep")
	} else if site.flags["unvisited"] {
		return ErrNotVisited
	}
	return nil
}

// run returns the edits as sorted "SITE DEP SYMBOL" lines, and all that the search says.
func (f *fake) run(t *testing.T) (edits []string, said string) {
	t.Helper()
	all := &report.Report{Build: &report.Build{Condition: "@e//:linux_x86_64"}}
	for _, name := range slices.Sorted(maps.Keys(f.targets)) {
		if target := f.targets[name]; target.Kind != "cc_library" && strings.HasPrefix(target.Kind, "cc_") {
			file, table := report.File{Label: name}, f.closure(name)
			for symbol := range linker.Resolve(table.Objects, f.gold).Undefined {
				if !target.flags["hosted"] {
					file.Findings = append(file.Findings, report.Finding{Link: name, Symbol: symbol, Severity: report.Error, Baselined: symbol == "old"})
				}
			}
			all.Files = append(all.Files, file)
		}
	}
	w := Workspace{Bazel: f, Editor: f, Targets: map[string]bazel.Target{}}
	w.Repositories = &labels.Repositories{Mapping: func(string) (map[string]string, error) {
		return map[string]string{"z": "zlib", "fork": "fork", "platforms": "platforms"}, nil
	}}
	if err := w.Run([]*report.Report{all}, nil, func(*report.Finding) bool { return true }); err != nil {
		t.Fatal(err)
	}
	for _, file := range all.Files {
		for _, finding := range file.Findings {
			for _, edit := range finding.Edits {
				edits = append(edits, strings.TrimSpace(strings.Join([]string{edit.Sites[0].Target, edit.Dep, edit.Symbol, edit.Condition}, " ")))
			}
		}
	}
	slices.Sort(edits)
	return slices.Compact(edits), strings.Join(slices.Concat(w.Manual, w.Notes), "\n")
}
