// Package bazel_test drives real Bazel through the scenarios. They all run in one folder, one at
// a time, so that they share a server and one build of the Go tools.
//
// Each scenario gets the files of common.txtar, with its own file of the same name appended.
// Beside testscript's commands and harness.Commands it has:
//
//	bazel ARGUMENT...     runs Bazel, with both its streams as stdout
//	gazelle ARGUMENT...   bazel run //:gazelle -- ARGUMENT...
//	snippets DOC HEADING  writes the code blocks below a heading to the files that their first lines name
//	snapshot              remembers the workspace's files
//	changed FILE...       wants exactly these to differ from the snapshot, and takes a new one
//
// UPDATE=1 rewrites the golden files.
package bazel_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"rules_elfcheck/tests/internal/harness"
)

var (
	workspace = harness.Cache("test-workspace")
	inUse     sync.Mutex
	// Bazel shows an action's warnings when it runs or comes from the disk cache, but not when an
	// earlier run of these tests left it up to date.
	cleanOnce = sync.OnceValue(func() error { return harness.Shell(workspace, "bazel clean") })
)

func TestScenarios(t *testing.T) {
	commands := harness.Commands()
	commands["bazel"] = bazel
	commands["gazelle"] = func(ts *testscript.TestScript, negate bool, arguments []string) {
		bazel(ts, negate, append([]string{"run", "//:gazelle", "--"}, arguments...))
	}
	commands["snippets"] = snippets
	var snapshot map[string]string
	commands["snapshot"] = func(ts *testscript.TestScript, _ bool, _ []string) { snapshot = readTree(ts.MkAbs(".")) }
	commands["changed"] = func(ts *testscript.TestScript, _ bool, want []string) {
		before := snapshot
		snapshot = readTree(ts.MkAbs("."))
		all := maps.Clone(before)
		maps.Copy(all, snapshot)
		got := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] == snapshot[name] })
		if slices.Sort(want); !slices.Equal(got, want) {
			ts.Fatalf("changed %q, want %q", got, want)
		}
	}
	t.Cleanup(func() { _ = harness.Shell(workspace, "bazel shutdown") })
	files, _ := filepath.Glob("scenarios/*.txtar")
	testscript.Run(t, testscript.Params{Files: append(files, randomScenarios(t)...), Setup: setUp, Cmds: commands, UpdateScripts: os.Getenv("UPDATE") != ""})
}

func bazel(ts *testscript.TestScript, negate bool, arguments []string) {
	err := ts.Exec("sh", append([]string{"-c", `exec bazel "$@" 2>&1`, "sh"}, arguments...)...)
	if (err != nil) != negate {
		ts.Fatalf("bazel: got %v, want failure: %v", err, negate)
	}
}

func snippets(ts *testscript.TestScript, _ bool, arguments []string) {
	_, section, _ := strings.Cut(ts.ReadFile(filepath.Join(harness.Root(), arguments[0])), "## "+arguments[1]+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := regexp.MustCompile("(?s)```\\w*\n# ([-\\w./]+)\n(.*?)```").FindAllStringSubmatch(section, -1)
	if len(blocks) == 0 {
		ts.Fatalf("%s has no snippet below %q", arguments[0], arguments[1])
	}
	for _, block := range blocks {
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(block[1])), 0o755))
		ts.Check(os.WriteFile(ts.MkAbs(block[1]), []byte(block[2]), 0o644))
	}
}

// readTree leaves out symlinks, such as Bazel's.
func readTree(top string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(top, name))
			files[name] = string(content)
		}
		return err
	})
	return files
}

func setUp(env *testscript.Env) error {
	inUse.Lock()
	env.Defer(inUse.Unlock)
	common, err := txtar.ParseFile("common.txtar")
	if err != nil {
		return err
	}
	files := readTree(env.WorkDir)
	for _, file := range common.Files {
		files[file.Name] = strings.TrimRight(string(file.Data)+"\n"+files[file.Name], "\n") + "\n"
	}
	// Removing the folder itself would restart the server.
	if err := harness.Shell("/", `mkdir -p "$W/../test-bin" "$W" && find "$W" -mindepth 1 -delete && ln -sf /usr/bin/python3 "$W/../test-bin/"`, "W="+workspace); err != nil {
		return err
	}
	expand := strings.NewReplacer("{PROJECT_ROOT}", harness.Root(), "{DISK_CACHE}", harness.Cache("disk-cache"), "{WORKSPACE}", workspace)
	for name, content := range files {
		path := filepath.Join(workspace, name)
		if strings.HasPrefix(name, "golden/") {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(expand.Replace(content)), 0o644); err != nil {
			return err
		}
	}
	if err := cleanOnce(); err != nil {
		return err
	}
	// The extension modules are built with the headers of the system's Python, so that comes first.
	env.Vars = append(os.Environ(), "PATH="+harness.Cache("test-bin")+":"+os.Getenv("PATH"), "WORK="+env.WorkDir,
		"ROOT="+harness.Root(), "CACHE="+harness.Cache(""), "PYTHONDONTWRITEBYTECODE=1")
	env.Cd = workspace
	return nil
}
