package fix

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/directives"
	"rules_elfcheck/gazelle/internal/labels"
)

const macros = `
TUPLE = (":a",)
def takes_all(name, **kwargs): pass
def takes_none(name): pass
`

// lastCall returns the call that opens on the last line of a BUILD file of package p.
func lastCall(t *testing.T, text string) (*call, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "defs.bzl"), []byte(macros), 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := rule.LoadData("p/BUILD", "p", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return callAt(root, file, strings.Count(text, "\n")+1, directives.Hints{})
}

// squeezed drops what formatting adds, and shows each comment of ours as a star.
func squeezed(text string) string {
	text = regexp.MustCompile(`,\s*# keep: elfcheck f\n`).ReplaceAllString(text, "*,")
	return strings.NewReplacer(",]", "]", ",}", "}", ",)", ")").Replace(strings.Join(strings.Fields(text), ""))
}

func TestAdd(t *testing.T) {
	const linux = "@e//r:linux_arm"
	cases := []struct{ name, before, deps, condition, want string }{
		{name: "list", deps: `[":a"]`, want: `[":a", "@rt//:lib"*]`},
		{name: "none", deps: `None`, want: `["@rt//:lib"*]`},
		{name: "present", deps: `["@rt//:lib"]`},
		{name: "present by its canonical name", deps: `["@@rt~//:lib"]`},
		{name: "same name in another repository", deps: `["@zlib//:lib"]`, want: `["@rt//:lib"*, "@zlib//:lib"]`},
		{name: "same name in this repository", deps: `["//:lib"]`, want: `["//:lib", "@rt//:lib"*]`},
		{name: "variable", before: `V = [":a"]`, deps: `V`, want: `V + ["@rt//:lib"*]`},
		{name: "sum", deps: `V + [":a"]`, want: `V + [":a", "@rt//:lib"*]`},
		{name: "tuple", deps: `(":a",)`, want: `(":a", "@rt//:lib"*)`},
		{name: "empty tuple", deps: `()`, want: `("@rt//:lib"*)`},
		{name: "present in a tuple", deps: `("@rt//:lib",)`},
		{name: "tuple in a variable", before: "V = (\":a\",)\nW = V", deps: `W`, want: `W + ("@rt//:lib"*)`},
		{name: "loaded tuple", before: `load("//:defs.bzl", V = "TUPLE")`, deps: `V`, want: `V + ("@rt//:lib"*)`},
		{name: "converted tuple", deps: `tuple(V)`, want: `tuple(V) + ("@rt//:lib"*)`},
		{name: "conditional", deps: `(":a",) if V else None`, want: `(":a", "@rt//:lib"*) if V else ["@rt//:lib"*]`},
		{name: "select", deps: `select({":x": [":a"]})`, want: `select({":x": [":a"]}) + ["@rt//:lib"*]`},
		{name: "one platform", deps: `[":a"]`, condition: linux, want: `[":a"] + select({"@e//r:linux_arm": ["@rt//:lib"*], "//conditions:default": []})`},
		{
			name: "a second platform", deps: `select({"@e//r:linux_arm64": ["@rt//:lib"], "//conditions:default": []})`, condition: linux,
			want: `select({"@e//r:linux_arm": ["@rt//:lib"*], "@e//r:linux_arm64": ["@rt//:lib"], "//conditions:default": []})`,
		},
		{name: "a platform keeps the default's deps", deps: `select({"@e//r:linux_s390x": ["@rt//:lib"], "//conditions:default": [":a"]})`, condition: linux},
	}
	const setting = `config_setting(name = "desktop", constraint_values = ["@platforms//os:windows"])`
	for key, mayBeLinux := range map[string]bool{
		`":not_windows"`: true, `":non-macos"`: true, `":windows_or_linux"`: true, `":sliding_windows"`: true, `"//windows:fast"`: true,
		`"@platforms//os:linux"`: true, `("@platforms//os:macos", "@platforms//os:linux")`: true,
		`"@platforms//os:windows"`: false, `"@platforms//os:freebsd"`: false, `"//config:is_darwin_arm64"`: false, `":desktop"`: false,
		`("@platforms//os:macos", ":windows")`: false,
	} {
		c := cases[0]
		c.name, c.before, c.deps, c.want = key, setting, `select({":x": ["@rt//:lib"], `+key+`: []})`, ""
		if mayBeLinux {
			c.want = strings.Replace(c.deps, "[]", `["@rt//:lib"*]`, 1)
		}
		cases = append(cases, c)
	}
	f := &fixer{repositories: &labels.Repositories{Mapping: func(string) (map[string]string, error) {
		return map[string]string{"rt": "rt~", "zlib": "zlib~"}, nil
	}}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			edited, err := lastCall(t, c.before+"\ncc_library(name = \"x\", deps = "+c.deps+")")
			if err != nil {
				t.Fatal(err)
			}
			d := f.dependency(report.Edit{Dep: "@rt//:lib", Symbol: "f"}, labels.Parse("//p:x"))
			d.condition = c.condition
			changed := edited.add(d)
			_, got, _ := strings.Cut(squeezed(string(edited.file.Format())), "deps=")
			if changed != (c.want != "") || changed && got != squeezed(c.want)+")" {
				t.Errorf("changed: %v\n got %s\nwant %s)", changed, got, squeezed(c.want))
			}
			if edited.add(d) {
				t.Error("it was added twice")
			}
		})
	}
}

func TestCallsThatCannotBeEdited(t *testing.T) {
	for text, want := range map[string]string{
		`cc_library(name = "x")`:                                     "",
		"# keep\ncc_library(name = \"x\")":                           "marked # keep",
		`[cc_library(name = n) for n in NAMES]`:                      "made in a loop",
		`cc_library(name = "x", **COMMON)`:                           "unnamed arguments",
		`cc_library(name = "x", deps = [":input"], **COMMON)`:        "",
		`macro(name = "x", deps = (":elsewhere",))`:                  "does not pass deps",
		"load(\"//:defs.bzl\", \"takes_all\")\ntakes_all(name = 1)":  "",
		"load(\"//:defs.bzl\", m = \"takes_none\")\nm(name = 1)":     "takes no deps",
		"load(\"@far//:defs.bzl\", m = \"takes_none\")\nm(name = 1)": "",
	} {
		c, err := lastCall(t, text)
		if err == nil {
			err = c.checkForwards(func(label string) bool { return label == ":input" })
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	got := dependency{spelling: `//a"b:c`, symbol: "f\nload()"}.String()
	if want := `"//a\"b:c",  # keep: elfcheck f\nload()`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
