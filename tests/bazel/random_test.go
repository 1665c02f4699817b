package bazel_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first random workspace")
	seeds     = flag.Uint64("seeds", 2, "how many random workspaces to try")
)

// The property: whatever deps are removed, one run of Gazelle makes every program print what it did.
const randomScript = `exec sh -e print.sh
cp stdout $WORK/before
exec sh -c 'for f in */BUILD.broken; do mv $f ${f%broken}bazel; done'
! bazel build --keep_going //programs:all
gazelle -strict
exec sh -e print.sh
cmp stdout $WORK/before
-- print.sh --
bazel build //programs:all
for program in bazel-bin/programs/program?; do $program; done
bazel-bin/programs/load bazel-bin/programs/libplugin.so entry 0
`

// randomScenarios writes one scenario for each seed.
func randomScenarios(t *testing.T) []string {
	var paths []string
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w := &randomWorkspace{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
		w.generate([]string{"gold", "lld", "bfd"}[seed%3])
		text := randomScript
		for _, name := range slices.Sorted(maps.Keys(w.files)) {
			text += "-- " + name + " --\n" + w.files[name]
		}
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprintf("random_%d.txtar", seed)))
		if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

type randomWorkspace struct {
	*rand.Rand
	files     map[string]string
	libraries []randomLibrary
}

// A randomLibrary is what its users write: a label, a C++ declaration, and an expression.
type randomLibrary struct {
	label, declaration, call string
}

// rule writes a target twice: with all its deps, and without a third of those that are not kept.
func (w *randomWorkspace) rule(pkg, kind, name, attributes string, deps, kept []string) {
	some := slices.DeleteFunc(slices.Clone(deps), func(string) bool { return w.IntN(3) == 0 })
	for file, list := range map[string][]string{"/BUILD.bazel": deps, "/BUILD.broken": some} {
		if w.files[pkg+file] == "" {
			w.files[pkg+file] = `load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")` + "\n"
		}
		quoted := ""
		for _, dep := range slices.Sorted(slices.Values(slices.Concat(list, kept))) {
			quoted += fmt.Sprintf("%q, ", dep)
		}
		w.files[pkg+file] += fmt.Sprintf("%s(name = %q, %s, deps = [%s])\n", kind, name, attributes, quoted)
	}
}

// uses returns deps on some of the libraries so far, their declarations, and a sum of calls.
func (w *randomWorkspace) uses(most int) (deps []string, declarations, sum string) {
	sum = fmt.Sprint(w.IntN(100))
	for _, i := range w.Perm(len(w.libraries))[:min(len(w.libraries), 1+w.IntN(most))] {
		library := w.libraries[i]
		deps, declarations, sum = append(deps, library.label), declarations+library.declaration+"\n", fmt.Sprintf("(%s) * 3 %% 1009 + %s", sum, library.call)
	}
	return deps, declarations, sum
}

func (w *randomWorkspace) addLibrary(name string) {
	const public = `visibility = ["//visibility:public"]`
	pkg := fmt.Sprint("p", w.IntN(4))
	deps, source, sum := w.uses(3)
	// Each program brings its own clock, so no library has a dep for this.
	if w.IntN(4) == 0 {
		source, sum = source+`extern "C" long now();`+"\n", sum+" + now()"
	}
	form := [][3]string{
		{`extern "C" long NAME();`, "NAME()", "long NAME() { return SUM; }"},
		{"namespace NAME { long get(); }", "NAME::get()", "long NAME::get() { return SUM; }"},
		{"extern long (*NAME)();", "NAME()", "long (*NAME)() = [] { return long(SUM); };"},
		{"struct NAME { virtual long get(); };", "(new NAME)->get()", "long NAME::get() { return SUM; }"},
		{"template <class T> T NAME();", "NAME<long>()", "template <class T> T NAME() { return SUM; }\ntemplate long NAME<long>();"},
	}[w.IntN(5)]
	fill := strings.NewReplacer("NAME", name, "SUM", sum).Replace
	w.files[pkg+"/"+name+".cc"] = source + fill(form[0]+"\n"+form[2]+"\n")
	attributes := fmt.Sprintf(`srcs = ["%s.cc"], alwayslink = %s`, name, []string{"True", "False", "False", "False"}[w.IntN(4)])
	if w.IntN(4) > 0 {
		w.rule(pkg, "cc_library", name, attributes+", "+public, deps, nil)
	} else {
		w.rule(pkg, "cc_library", name+"_impl", attributes, deps, nil)
		for _, file := range []string{"/BUILD.bazel", "/BUILD.broken"} {
			w.files[pkg+file] += fmt.Sprintf("alias(name = %q, actual = %q, %s)\n", name, name+"_impl", public)
		}
	}
	w.libraries = append(w.libraries, randomLibrary{"//" + pkg + ":" + name, fill(form[0]), fill(form[1])})
}

func (w *randomWorkspace) generate(linker string) {
	for _, clock := range [][2]string{{"real", ""}, {"fake", ", testonly = True"}} {
		name, attributes := clock[0], clock[1]
		w.files["clock/"+name+".c"] = fmt.Sprintf("long now(void) { return %d; }\n", name[0])
		w.rule("clock", "cc_library", name, `srcs = ["`+name+`.c"], alwayslink = True, visibility = ["//visibility:public"]`+attributes, nil, nil)
	}
	for i := range 12 {
		w.addLibrary(fmt.Sprint("library", i))
	}
	linkopts := `, linkopts = ["-fuse-ld=` + linker + `"]`
	if linker == "bfd" {
		linkopts += `, features = ["-supports_start_end_lib"]`
	}
	for i, kind := range []string{"cc_binary", "cc_binary", "cc_test", "cc_test"} {
		name := fmt.Sprint("program", i)
		deps, source, sum := w.uses(4)
		w.files["programs/"+name+".cc"] = source + `extern "C" int printf(const char *, ...);` + "\nint main() { printf(\"%ld\\n\", long(" + sum + ")); }\n"
		attributes := fmt.Sprintf(`srcs = ["%s.cc"], linkstatic = %s`, name, []string{"True", "True", "True", "False"}[i]) + linkopts
		if kind == "cc_test" {
			w.rule("programs", kind, name, attributes, deps, []string{"//clock:fake"})
		} else {
			w.rule("programs", kind, name, attributes, append(deps, "//clock:real"), nil)
		}
	}
	deps, source, sum := w.uses(4)
	w.files["programs/plugin.cc"] = source + `extern "C" long entry(long) { return ` + sum + "; }\n"
	w.rule("programs", "cc_binary", "libplugin.so", `srcs = ["plugin.cc"], linkshared = True`+linkopts, append(deps, "//clock:real"), nil)
	w.rule("programs", "cc_binary", "load", `srcs = ["//tools:call.c"]`, nil, nil)
}
