package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/rules/private/action/params"
)

// describe spells the edits of a finding, one a line: the dep, then each site with its marks.
func describe(f *report.Finding) string {
	var lines []string
	for _, edit := range f.Edits {
		line := fmt.Sprintf("%s for %s:", edit.Dep, edit.Symbol)
		for _, site := range edit.Sites {
			if line += " " + site.Call; site.Present {
				line += "(present)"
			}
		}
		if edit.Unwrapped {
			line += " unwrapped"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestEdits(t *testing.T) {
	// A node is its label, its macro call, whether it is exempt, and its deps.
	chain := []string{"@@//a:low\t\t", "@@//a:mid\t\t\t@@//a:low", "@@//a:top\t\t\t@@//a:mid"}
	archive := report.Provider{Library: "rt.a", Label: "//rt"}
	bare := Runtime{Label: "//rt", Actual: "//rt:rt", Bare: []string{"rt.a"}}
	for _, test := range []struct {
		name         string
		flags        params.Set
		runtime      Runtime
		orderMatters bool
		provider     report.Provider
		users        []string
		object, want string
	}{
		{name: "from the owner outwards", provider: archive, users: []string{"//a:low"}, want: "//rt for f: //a:low //a:mid //a:top"},
		{name: "no known referrer", provider: archive, want: "//rt for f: //a:top"},
		{name: "two owners", provider: archive, users: []string{"//a:top", "//a:mid", "//a:top"}, want: "//rt for f: //a:mid //a:top\n//rt for f: //a:top"},
		{name: "a provider with no label", provider: report.Provider{Library: "rt.a"}, users: []string{"//a:low"}},
		{
			name: "what the provider needs", users: []string{"//a:top"}, want: "//rt for f: //a:top\n//m for g: //a:top",
			provider: report.Provider{Library: "rt.a", Label: "//rt", Needs: []report.Provider{{Label: "//m", Symbol: "g", Shared: true}}},
		},
		{
			name: "an exempt owner", provider: archive, users: []string{"//a:low"}, want: "//rt for f: //a:top",
			flags: params.Set{"node": {"@@//a:low\t\texempt", "@@//a:top\t\t\t@@//a:low"}},
		},
		{
			name: "one site for a macro call", provider: archive, users: []string{"//a:low"}, want: "//rt for f: //a:ext",
			flags: params.Set{"node": {"@@//a:low\text\t", "@@//a:top\text\t\t@@//a:low"}},
		},
		{
			name: "a prebuilt file starts at its user", provider: archive, users: []string{"//a:x.a"}, want: "//rt for f: //a:top",
			flags: params.Set{"node": {"@@//a:top\t\t\t@@//a:x.a"}},
		},
		{
			name: "a dep that is there already", provider: archive, runtime: bare, want: "//rt for f: //a:top(present)",
			flags: params.Set{"node": {"@@//a:top\t\t\t@@//rt:rt"}},
		},
		{
			name: "no cycle", provider: archive, users: []string{"//a:low"}, want: "//rt for f: //a:mid //a:top",
			runtime: Runtime{Label: "//rt", Members: []string{"//a:low"}},
		},
		{name: "a bare archive with lld", provider: archive, runtime: bare, users: []string{"//a:low"}, want: "//rt for f: //a:low //a:mid //a:top"},
		{name: "a bare archive with bfd", provider: archive, runtime: bare, orderMatters: true, users: []string{"//a:low"}, want: "//rt for f: //a:low unwrapped"},
		{
			name: "a cc_shared_library would take it whole", provider: archive, runtime: bare, users: []string{"//a:low"},
			flags: params.Set{"shared-library": {""}}, want: "//rt for f: //a:low //a:mid unwrapped",
		},
		{name: "dynamic_deps", provider: archive, runtime: bare, flags: params.Set{"has-dynamic-deps": {""}}, want: "//rt for f: unwrapped"},
		{name: "an archive cannot serve another file", provider: archive, object: "a/libx.so"},
		{name: "a shared library can", provider: report.Provider{Label: "//m", Shared: true}, object: "a/libx.so", want: "//m for f: //a:mid //a:top"},
		{name: "unless that file has its own check", provider: report.Provider{Label: "//m", Shared: true}, object: "a/libx.so", flags: params.Set{"checked": {"libx.so"}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			flags := params.Set{"label": {"//a:top"}, "node": chain}
			maps.Copy(flags, test.flags)
			finding := report.Finding{Symbol: "f", Object: "a/top", Providers: []report.Provider{test.provider}}
			if test.object != "" {
				finding.Object = test.object
			}
			for _, user := range test.users {
				finding.Users = append(finding.Users, report.User{Label: user})
			}
			file := report.File{Path: "a/top", Findings: []report.Finding{finding}}
			planner := Planner{
				Link: ReadLink(flags), Runtimes: []Runtime{test.runtime}, Owners: map[string]string{"a/libx.so": "//a:mid"},
				OrderMatters: func() bool { return test.orderMatters },
			}
			planner.Link.Checked = flags["checked"]
			planner.Label(&file)
			if got := describe(&file.Findings[0]); got != test.want || file.Label != "//a:top" {
				t.Errorf("%s has the edits\n%s\nwant\n%s", file.Label, got, test.want)
			}
		})
	}
}

func TestHeldFileGetsNoEdit(t *testing.T) {
	file := report.File{Path: "x.so", Findings: []report.Finding{{Object: "x.so", Providers: []report.Provider{{Label: "//rt"}}}}}
	(&Planner{Holder: "//a:test"}).Label(&file)
	if file.Holder != "//a:test" || file.Label != "" || file.Findings[0].Edits != nil {
		t.Errorf("got %+v", file)
	}
}

func TestOwnRepositoryIsSpelledAsTheUserDoes(t *testing.T) {
	users := []report.User{{Label: "@@zlib+//:inflate"}, {Label: "@@other+//:lib"}}
	file := report.File{Path: "z.so", Findings: []report.Finding{{Object: "z.so", Users: users}}}
	(&Planner{Link: ReadLink(params.Set{"label": {"@zlib//:z"}, "node": {"@@zlib+//:z\t\t"}})}).Label(&file)
	if want := []report.User{{Label: "@zlib//:inflate"}, {Label: "@@other+//:lib"}}; !slices.Equal(file.Findings[0].Users, want) {
		t.Errorf("got %v, want %v", file.Findings[0].Users, want)
	}
}
