// Package cli_test runs the command line on what real compilers make, and lets real loaders judge.
package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rules_elfcheck/tests/internal/harness"
)

// programs is the folder with elfcheck, and with load and load-musl, which dlopen a file and may call it.
var programs string

func program(name string) string { return filepath.Join(programs, name) }

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "elfcheck-test-"); err == nil {
		defer os.RemoveAll(programs)
		err = harness.Shell(harness.Root(), `
			CGO_ENABLED=0 go build -o "$OUT" ./analyzer/cmd/elfcheck
			gcc tests/cli/testdata/load.c -o "$OUT/load"
			musl-gcc tests/cli/testdata/load.c -o "$OUT/load-musl"`, "OUT="+programs)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

type finding struct {
	Kind, Severity, Message, Advice, Symbol, Library, Version string
	Providers                                                 []provider `json:"cures"`
}

type provider struct {
	Library string
	Needs   []provider
}

// A verdict is what one run of elfcheck reports.
type verdict struct {
	errors, warnings []finding
	files, code      int
	stderr           string
}

func run(t interface{ Fatalf(string, ...any) }, folder string, arguments ...string) verdict {
	var stderr strings.Builder
	command := exec.Command(program("elfcheck"), append(arguments, "--format=json")...)
	command.Dir, command.Stderr = folder, &stderr
	output, err := command.Output()
	var report struct {
		Files []struct{ Findings []finding }
	}
	code := command.ProcessState.ExitCode()
	refused := code == 2 && len(output) == 0 && !strings.Contains(stderr.String(), "goroutine")
	if !refused && json.Unmarshal(output, &report) != nil {
		t.Fatalf("elfcheck %q: %v: %s", arguments, err, &stderr)
	}
	v := verdict{files: len(report.Files), code: code, stderr: stderr.String()}
	for _, file := range report.Files {
		for _, f := range file.Findings {
			if f.Severity == "error" {
				v.errors = append(v.errors, f)
			} else {
				v.warnings = append(v.warnings, f)
			}
		}
	}
	return v
}

// check returns the errors and the exit code of elfcheck.
func check(t interface{ Fatalf(string, ...any) }, folder string, arguments ...string) ([]finding, int) {
	v := run(t, folder, arguments...)
	return v.errors, v.code
}

// oldGlibc is a sysroot of glibc 2.28, which tools/test installs.
func oldGlibc() string { return harness.Cache("glibc-2.28/x86_64-conda-linux-gnu/sysroot") }

// oldestGlibc is one of glibc 2.17. The other is Red Hat's, which has some later changes.
func oldestGlibc() string { return harness.Cache("glibc-2.17/x86_64-conda-linux-gnu/sysroot") }

// node is the program itself, which has its headers in ../include, and not a version manager's shim.
var node = sync.OnceValue(func() string {
	output, _ := harness.Run(exec.Command("node", "-p", "process.execPath"))
	return strings.TrimSpace(output)
})

func TestScenarios(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "scenarios", Cmds: harness.Commands(), UpdateScripts: os.Getenv("UPDATE") != "",
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Geteuid() == 0, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", programs+":"+env.Getenv("PATH"))
			env.Setenv("MODULE", filepath.Join(harness.Root(), "tests/cli/testdata/module.sh"))
			env.Setenv("CASES", filepath.Join(harness.Root(), "tests/cli/cases"))
			env.Setenv("OTHER_PYTHON", harness.Cache("python-3.13t"))
			env.Vars = append(env.Vars, caseVariables()...)
			return nil
		},
	})
}
