package cli_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rules_elfcheck/tests/internal/harness"
)

const symbolCount = 3

// A definition is how a library has a symbol.
type definition string

var definitions = []definition{"", "", "plain", "plain", "plain", "weak", "hidden", "protected", "@@V1", "@@V2", "@V1", "@V2"}

// A library is linked against stubs of the others, which need not agree with them.
type library struct {
	Folder, HashStyle, PathTag string
	// Has is what it defines, and Promises what its stub does.
	Has, Promises []definition
	Uses          []string
	Needs         []int
	Path          []string
	HasSOName     bool
}

func drawGraph(t *rapid.T) []library {
	count := rapid.IntRange(1, 5).Draw(t, "libraries")
	folder := rapid.SampledFrom([]string{"a", "a", "a", "b"})
	each := func(from []definition) *rapid.Generator[[]definition] {
		return rapid.SliceOfN(rapid.SampledFrom(from), symbolCount, symbolCount)
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) library {
		l := library{
			Folder:    folder.Draw(t, "folder"),
			HashStyle: rapid.SampledFrom([]string{"gnu", "sysv", "both"}).Draw(t, "hash"),
			PathTag:   rapid.SampledFrom([]string{"enable", "disable"}).Draw(t, "tags"),
			Has:       each(definitions).Draw(t, "has"),
			Uses:      rapid.SliceOfN(rapid.SampledFrom([]string{"", "call", "address", "weak"}), symbolCount, symbolCount).Draw(t, "uses"),
			Needs:     rapid.SliceOfNDistinct(rapid.IntRange(0, count-1), 0, count, rapid.ID).Draw(t, "needs"),
			Path:      rapid.SampledFrom([][]string{{"a", "b"}, {"b", "a"}, {"a"}, {"absent", "a"}, {"b"}, nil}).Draw(t, "path"),
			HasSOName: rapid.Bool().Draw(t, "soname"),
		}
		if l.Promises = l.Has; rapid.IntRange(0, 2).Draw(t, "changed") == 0 {
			l.Promises = each([]definition{"", "plain", "@@V1", "@@V2"}).Draw(t, "promises")
		}
		return l
	}), count, count).Draw(t, "graph")
}

// sources returns a library's assembly and the linker flag for its versions.
func sources(has []definition, uses []string) (assembly, versions string) {
	assembly = ".section .note.GNU-stack\n.text\nnop\n"
	used := map[string]bool{}
	for i, how := range has {
		name := fmt.Sprint("s", i)
		switch how {
		case "":
			switch uses[i] {
			case "call":
				assembly += "call " + name + "@PLT\n"
			case "weak":
				assembly += ".weak " + name + "\n"
				fallthrough
			case "address":
				assembly += "movq " + name + "@GOTPCREL(%rip), %rax\n"
			}
		case "plain", "weak", "hidden", "protected":
			assembly += fmt.Sprintf(".globl %[1]s\n.%[2]s %[1]s\n%[1]s: ret\n", name, strings.Replace(string(how), "plain", "globl", 1))
		default:
			assembly += fmt.Sprintf(".globl real_%[1]s\nreal_%[1]s: ret\n.symver real_%[1]s, %[1]s%[2]s\n", name, how)
			used[strings.TrimLeft(string(how), "@")] = true
		}
	}
	for _, version := range []string{"V1", "V2"} {
		if used[version] {
			versions += version + " {};"
		}
	}
	return assembly, versions
}

func linkScript(output string, has []definition, uses []string, flags string) string {
	assembly, versions := sources(has, uses)
	if versions != "" {
		flags += " --version-script=versions"
	}
	return fmt.Sprintf("echo '%s' >versions; echo '%s' | as -o x.o; ld -shared x.o %s -o %s\n", versions, assembly, flags, output)
}

func buildScript(graph []library) string {
	script := "mkdir a b stubs\n"
	for i, l := range graph {
		script += linkScript(fmt.Sprintf("stubs/lib%d.so", i), l.Promises, make([]string, symbolCount), "")
	}
	for i, l := range graph {
		flags := fmt.Sprintf("--hash-style=%s --%s-new-dtags -Lstubs", l.HashStyle, l.PathTag)
		for _, need := range l.Needs {
			if need != i {
				flags += fmt.Sprint(" -l", need)
			}
		}
		for _, folder := range l.Path {
			flags += " -rpath '$ORIGIN/../" + folder + "'"
		}
		if l.HasSOName {
			flags += fmt.Sprintf(" -soname lib%d.so", i)
		}
		script += linkScript(fmt.Sprintf("%s/lib%d.so", l.Folder, i), l.Has, l.Uses, flags)
	}
	return script
}

// TestRandomGraphs compares the verdict with dlopen's. -rapid.checks and -rapid.seed make it longer, or another.
func TestRandomGraphs(t *testing.T) {
	defaults := map[string]string{"rapid.checks": "60", "rapid.seed": "1"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	verdicts, scratch := map[string]int{}, t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		graph := drawGraph(t)
		folder, _ := os.MkdirTemp(scratch, "")
		defer os.RemoveAll(folder)
		if err := harness.Shell(folder, buildScript(graph)); err != nil {
			t.Fatal(err)
		}
		plugin := filepath.Join(folder, graph[0].Folder, "lib0.so")
		for _, host := range []string{"load", "load-musl"} {
			said, status := harness.Run(exec.Command(program(host), plugin))
			failures, code := check(t, folder, plugin, "--host", program(host))
			// The loader stops at its first complaint, so that must be among ours, or hidden by a missing library.
			explains := func(f finding) bool {
				return f.Kind == "missing-library" || f.Kind == "unloadable" || strings.Contains(said, cmp.Or(f.Symbol, f.Version))
			}
			if code > 1 || (code == 0) != (status == 0) || status != 0 && !slices.ContainsFunc(failures, explains) {
				t.Fatalf("%s exits %d: %s\nelfcheck exits %d: %v", host, status, said, code, failures)
			}
			verdicts[host+" "+append(failures, finding{Kind: "loads"})[0].Kind]++
		}
	})
	t.Log(verdicts)
}
