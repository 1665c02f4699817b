package search

import (
	"fmt"
	"strings"
	"testing"
)

// A searchCase wants edits as "SITE DEP SYMBOL", separated by semicolons. Without says, it wants silence.
type searchCase struct {
	name, workspace, edits, says string
}

// app is a program that lacks f through a library.
const app = `
	bin //app:main ?use //app:user
	lib //app:user =use ?f`

func runCases(t *testing.T, cases []searchCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			edits, said := newFake(t, c.workspace).run(t)
			if got := strings.Join(edits, "; "); got != c.edits {
				t.Errorf("edits:\n got %s\nwant %s", got, c.edits)
			}
			if !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("want %q in:\n%s", c.says, said)
			}
		})
	}
}

func TestChoiceOfDefiner(t *testing.T) {
	const edit, two = "//app:user //p:real f", app + "\n lib //p:real =f \n lib //q:other =f"
	runCases(t, []searchCase{
		{"one definer, and an umbrella", app + "\n lib //p:real =f \n lib //p:all //p:real", edit, ""},
		{"a flag in the deps", app + " //f:flag \n label_flag //f:flag //f:empty \n lib //f:empty \n lib //p:real =f", edit, ""},
		{"none", app, "", "no library that builds for this platform defines it"},
		{"a program is none", app + "\n bin //p:tool =f", "", "no library"},
		{"strong beats weak", app + "\n lib //p:real =f \n lib //p:stub ~f", edit, ""},
		{"a sole weak one", app + "\n lib //p:real ~f", edit, ""},
		{"two weak ones", app + "\n lib //p:a ~f \n lib //p:b ~f", "", "2 targets could provide it"},
		{"a weak default and its fake", app + "\n lib //p:real ~f \n lib //p:fake =f testonly", edit, ""},
		{"a stub does not stand in for a private one", app + "\n lib //p:real =f private \n lib //p:stub ~f", "", `add "//app:__pkg__" to its visibility`},
		{"two", two, "", "# gazelle:resolve elfcheck f //q:other"},
		{"one of two is testonly", two + " testonly", edit, ""},
		{"one of two is private", two + " private", edit, ""},
		{"one of two is for another platform", two + " windows", edit, ""},
		{"one of two does not build", two + " broken", edit, "//q:other does not build"},
		{"one of two spells no name", two + " pasted", "", "2 targets"},
		{"only a testonly one", app + "\n lib //p:fake =f testonly", "", "//p:fake defines it, but is testonly, and //app:user is not"},
		{"testonly for a test", "test //t:t ?f \n lib //p:fake =f testonly", "//t:t //p:fake f", ""},
		{"a public alias", app + "\n lib //p:real =f private \n alias //p:name //p:real", "//app:user //p:name f", ""},
		{"only for some platforms", app + "\n lib //p:real =f linux", edit + " @platforms//os:linux", ""},
		{"only for some machines", app + "\n lib //p:real =f linux x86", edit + " @e//:linux_x86_64", ""},
		{"only for the owner's platforms", app + " linux \n lib //p:real =f linux", edit, ""},
		{"only for one C library", app + "\n lib //p:real =f linux gnu", "", "a select() of your own"},
		{"without -fPIC, for a program", app + "\n lib //p:real =f nopic", edit, ""},
		{"without -fPIC, for a shared object", "so //a:a ?f \n lib //p:real =f nopic", "", "compile it with -fPIC"},
		{"resolve", two + "\n // # gazelle:resolve elfcheck f //p:real", edit, ""},
		{"resolve_regexp", two + "\n //app # gazelle:resolve_regexp elfcheck ^f //p:real", edit, ""},
		{"resolve to an alias", two + "\n alias //p:name //p:real \n // # gazelle:resolve elfcheck f //p:name", "//app:user //p:name f", ""},
		{"resolve in a sibling folder", two + "\n //demo # gazelle:resolve elfcheck f //p:real", "", "2 targets"},
		{"resolve to what does not define it", two + "\n lib //p:g =g \n // # gazelle:resolve elfcheck f //p:g", "", "//p:g, which does not define it"},
		{"resolve to nothing", two + "\n // # gazelle:resolve elfcheck f //p:gone", "", "//p:gone, which is no C++ library"},
		{"elfcheck_providers", two + "\n // # gazelle:elfcheck_providers p/...", edit, ""},
		{"another repository", app + "\n lib //q:q @@zlib//:z \n lib @@zlib//:z =f \n lib @@fork//:z =f", "//app:user @z//:z f", ""},
		{"its unused library", app + "\n lib //q:q @@zlib//:a \n lib @@zlib//:a =a \n lib @@zlib//:z =f", "//app:user @z//:z f", ""},
		{"a repository with no name here", app + "\n lib //q:q @@zlib//:a \n lib @@zlib//:a @@deep//:z \n lib @@deep//:z =f", "", "add a bazel_dep"},
		{
			"the one that the link has already", "gold \n bin //app:main ?use //a:real //app:user \n lib //app:user =use ?f \n lib //a:real =f \n lib //q:other =f",
			"//app:user //a:real f", "",
		},
		{"another in a select()", app + " otherwise=//q:other \n lib //p:real =f \n lib //q:other =f private", "", "a select() gives the link //q:other"},
		{"another for Windows in a select()", app + " otherwise=//q:other \n lib //p:real =f \n lib //q:other =f windows", edit + " @e//:linux_x86_64", ""},
	})
}

func TestChoiceOfPlace(t *testing.T) {
	const provider, onOwner, onTop = "\n lib //p:real =f", "//app:user //p:real f", "//app:main //p:real f"
	runCases(t, []searchCase{
		{"two programs share an edit", app + provider + "\n bin //b:b ?use //app:user", onOwner, ""},
		{"an owner that is kept", app + " keep" + provider, onTop, ""},
		{"no call to edit", "bin //app:main ?f keep" + provider, "", "it is marked # keep"},
		{"an owner that was not visited", app + " unvisited" + provider, "", "add //p:real to the deps of //app:user"},
		{"a cycle", app + provider + " //app:user", onTop, ""},
		{"a cycle through data", app + provider + " data=//app:user", onTop, ""},
		{"a cycle with gold", "gold" + app + provider + " //app:user", "", "set alwayslink = True on //p:real"},
		{"a cycle with gold and alwayslink", "gold" + app + provider + " //app:user alwayslink", onTop, ""},
		{"gold, and a dep that sorts after the owner", "gold" + app + " keep" + provider, onTop, ""},
		{"gold, and a dep that sorts before it", "gold \n bin //a:a ?use //z:z \n lib //z:z =use ?f keep" + provider, "", "alwayslink"},
		{"a test's fake library", app + provider + "\n test //t:t ?use //app:user //t:fake \n lib //t:fake =f testonly", onTop, ""},
		{"a test's own fake", app + provider + "\n test //t:t ?use =f //app:user", onTop, ""},
		{"a fake of the provider's dep", app + provider + " ?g //p:g \n lib //p:g =g \n test //t:t ?other ?g //app:user //t:fake \n lib //t:fake =g =other testonly", onTop, ""},
		{"another link has the provider", app + provider + "\n bin //b:b ?use //app:user //p:real", onOwner, ""},
		{"another link takes nothing from it", app + provider + "\n bin //b:b =b //app:user", onOwner, ""},
		{"another link would run its constructors", app + provider + " alwayslink \n bin //b:b =b //app:user", onTop, ""},
		{"a plugin gets it from its host", app + provider + "\n so //b:plugin ?use //app:user hosted", onTop, ""},
		{
			"each folder has its own choice",
			app + provider + "\n lib //p:frozen =f \n bin //demo:d ?use //app:user \n // # gazelle:resolve elfcheck f //p:real \n //demo # gazelle:resolve elfcheck f //p:frozen",
			onTop + "; //demo:d //p:frozen f", "",
		},
		{"two definitions", "bin //app:main ?f =g" + provider + " =g", "", "both //app:main and //p:real would define g"},
		{"its own fake would lose", "bin //a:a ?use ?g //a:u //z:fake \n lib //a:u =use ?f \n lib //z:fake =g" + provider + " | =g", "", "g would then come from //p:real"},
	})
}

func TestWholeLinks(t *testing.T) {
	runCases(t, []searchCase{
		{
			"a chain", app + "\n lib //p:a =f ?g \n lib //p:b =g ?__udivti3",
			"//app:user //p:a f; //p:a //p:b g; //p:b @e//:builtins __udivti3", "",
		},
		{"an object that is not taken needs nothing", app + "\n lib //p:a =f | =other ?g", "//app:user //p:a f", ""},
		{"a chain that ends nowhere", app + "\n lib //p:a =f ?g", "", "//p:a needs it"},
		{"two libraries that need each other", app + "\n lib //p:a =f ?g | =h \n lib //p:b =g ?h", "//app:user //p:a f; //p:a //p:b g", ""},
		{
			"two links would make a cycle together", "bin //a:a ?x //p:x \n lib //p:x =x ?g | =f \n bin //b:b ?y //p:y \n lib //p:y =y ?f | =g",
			"//b:b //p:x f; //p:x //p:y g", "",
		},
		{"all or nothing", app + " ?g \n lib //p:a =f", "", "Gazelle will also add //p:a"},
		{"an old fault holds up no new one", app + " ?old \n lib //p:a =f", "//app:user //p:a f", ""},
		{"one dep for two symbols", app + " ?longer \n lib //p:a =f =longer", "//app:user //p:a f", ""},
		{"a symbol that another's dep settles", app + " ?longer \n lib //p:a =f =longer \n lib //p:b =f", "//app:user //p:a longer", ""},
	})
}

func TestNoSecondCopy(t *testing.T) {
	const plugin, edit = "so //p:plugin ?f \n lib //m:m =f", "//p:plugin //m:m f"
	runCases(t, []searchCase{
		{"a program exports it", plugin + "\n bin //s:server ?f //m:m rdynamic", "", `hosts = {"//s:server": "//p:plugin"}`},
		{"a program defines and exports it", "so //p:plugin ?f \n bin //s:server =f rdynamic", "", `hosts = {"//s:server": "//p:plugin"}`},
		{"an unrelated program links it", plugin + " state \n bin //s:server ?f //m:m", edit, ""},
		{"its holder links it", plugin + " state \n bin //s:server ?f //m:m data=//p:plugin", "", "link //s:server with -rdynamic"},
		{"its holder links it, and it has no state", plugin + "\n bin //s:server ?f //m:m data=//p:plugin", edit, ""},
		{
			"a cc_shared_library beside it", plugin + "\n shared //m:shared //m:m \n bin //s:s =s data=//p:plugin dynamic=//m:shared",
			"", "add //m:shared to the dynamic_deps of //p:plugin",
		},
		{"a program that Bazel would reject", "shared //p:s ?f \n lib //m:m =f \n bin //s:s ?f //m:m dynamic=//p:s", "", "list that in the deps of //p:s"},
		{"a cc_shared_library of another process", plugin + "\n shared //m:shared //m:m \n bin //s:s =s dynamic=//m:shared", edit, ""},
		{
			"the provider's dep has the state", plugin + " ?g //m:g \n lib //m:g =g state \n so //q:other ?g //m:g \n py_test //t:t data=//p:plugin data=//q:other",
			"", "make a cc_shared_library of //m:g",
		},
		{
			"a program's edit would reach a plugin", "bin //app:main ?use //app:user \n lib //app:user =use ?f \n so //p:plugin ?use //app:user \n lib //m:m =f \n bin //s:server ?f //m:m rdynamic",
			"//app:main //m:m f", "hosts",
		},
	})
}

func TestLittleIsCompiled(t *testing.T) {
	var many strings.Builder
	for i := range 500 {
		fmt.Fprintf(&many, "\n lib //l%d:other =g%d \n lib //l%d:caller ?f //p:real", i, i, i)
	}
	for _, c := range []struct {
		name, definer    string
		mostRead, builds int
	}{
		{"the name is spelled", "\n lib //p:real =f", 3, 1},
		{"no source spells it", "\n lib //p:real =f pasted", 1003, 4},
	} {
		f := newFake(t, app+c.definer+many.String())
		if edits, said := f.run(t); len(edits) != 1 || len(f.read) > c.mostRead || f.builds > c.builds {
			t.Errorf("%s: %q after %d builds of %d targets\n%s", c.name, edits, f.builds, len(f.read), said)
		}
	}
}
