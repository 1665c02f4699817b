// Package harness has what the tests of every interface share.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/xeipuuv/gojsonschema"
)

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../../..")
}

// Cache returns a folder that outlives the run, beside what tools/setup installs.
func Cache(name string) string {
	folder, err := os.UserCacheDir()
	if err != nil {
		panic(err)
	}
	return filepath.Join(folder, "rules_elfcheck", name)
}

// Shell runs a script that must succeed.
func Shell(folder, script string, environment ...string) error {
	command := exec.Command("bash", "-e", "-c", script)
	command.Dir, command.Env = folder, append(os.Environ(), environment...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return nil
}

// Run returns a command's output, both streams together, and its exit code: -1 if it died or did not start.
func Run(command *exec.Cmd) (string, int) {
	output, err := command.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		return err.Error(), -1
	}
	return string(output), command.ProcessState.ExitCode()
}

// Commands returns the commands that every scenario has.
//
//	status CODE PROGRAM ARGUMENT...   as exec, but wants that exit code
//	sarif FILE                        wants a file that is valid against the SARIF 2.1.0 schema
func Commands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"status": func(ts *testscript.TestScript, _ bool, arguments []string) {
			code := 0
			var exit *exec.ExitError
			if err := ts.Exec(arguments[1], arguments[2:]...); errors.As(err, &exit) {
				code = exit.ExitCode()
			} else {
				ts.Check(err)
			}
			if fmt.Sprint(code) != arguments[0] {
				ts.Fatalf("exit code %d, want %s", code, arguments[0])
			}
		},
		"sarif": func(ts *testscript.TestScript, _ bool, arguments []string) {
			result, err := gojsonschema.Validate(gojsonschema.NewStringLoader(sarifSchema(ts)), gojsonschema.NewStringLoader(ts.ReadFile(arguments[0])))
			if ts.Check(err); !result.Valid() {
				ts.Fatalf("%v", result.Errors())
			}
		},
	}
}

// sarifSchema returns the OASIS schema, which go-sarif has but does not export.
func sarifSchema(ts *testscript.TestScript) string {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	ts.Check(err)
	return strings.Split(ts.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go")), "`")[1]
}
