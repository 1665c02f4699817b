package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/tests/internal/harness"
)

// A loadCheck is described in cases/README.md.
type loadCheck struct {
	File, Host, Sysroot, Proof, Says string
	Args, Preload, Runtime, Omits    []string
	LibraryPath                      []string `json:"library_path"`
	Unresolved, Warnings, Advises    []string
	MissingLibraries                 []string `json:"missing_libraries"`
	MissingVersions                  []string `json:"missing_versions"`
	Loads, Other, Warns, Quiet       bool
	MayRefuse                        bool `json:"may_refuse"`
	Cures                            map[string][]string
}

func TestCases(t *testing.T) {
	files, _ := filepath.Glob("cases/*/case.json")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			t.Parallel()
			checks, folder := readCase(t, file), t.TempDir()
			build := `cp -rL . "$OUT"; cd "$OUT"; bash -e build.sh`
			if err := harness.Shell(filepath.Dir(file), build, append(caseVariables(), "OUT="+folder)...); err != nil {
				t.Fatal(err)
			}
			for _, c := range checks {
				c.prove(t, folder)
				c.compare(t, folder)
			}
		})
	}
}

// readCase rejects an unknown field, which would otherwise assert nothing.
func readCase(t *testing.T, file string) []loadCheck {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var description struct {
		About  string
		Checks []loadCheck
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&description); err != nil || len(description.Checks) == 0 {
		t.Fatalf("no checks in %s: %v", file, err)
	}
	return description.Checks
}

// caseVariables has LOAD_MUSL before LOAD, since arguments replaces the first name that matches.
func caseVariables() []string {
	return []string{"LOAD_MUSL=" + program("load-musl"), "LOAD=" + program("load"), "OLD_GLIBC=" + oldGlibc(), "OLDEST_GLIBC=" + oldestGlibc(), "NODE=" + node()}
}

func (c loadCheck) prove(t *testing.T, folder string) {
	proof := exec.Command("bash", "-c", c.Proof)
	proof.Dir, proof.Env = folder, append(os.Environ(), caseVariables()...)
	if output, code := harness.Run(proof); (code == 0) != c.Loads || !strings.Contains(output, c.Says) {
		t.Errorf("the real loader disagrees with the case: %s exits %d: %s", c.Proof, code, output)
	}
}

func (c loadCheck) arguments() []string {
	arguments := append(slices.Clone(c.Args), c.File)
	var pairs []string
	for _, variable := range caseVariables() {
		name, value, _ := strings.Cut(variable, "=")
		pairs = append(pairs, "$"+name, value)
	}
	variables := strings.NewReplacer(pairs...)
	for flag, values := range map[string][]string{
		"--host": {c.Host}, "--sysroot": {c.Sysroot}, "--preload": c.Preload, "--library-path": c.LibraryPath, "--runtime": c.Runtime,
	} {
		for _, value := range values {
			if value != "" {
				arguments = append(arguments, flag, variables.Replace(value))
			}
		}
	}
	return arguments
}

func (c loadCheck) compare(t *testing.T, folder string) {
	v := run(t, folder, c.arguments()...)
	switch {
	case v.code == 2 && c.MayRefuse:
		return
	case v.code > 1 || v.files == 0, c.Loads && v.code != 0, !c.Loads && !c.Warns && v.code != 1:
		t.Errorf("%q: exit code %d after %d files, with %v %s", c.arguments(), v.code, v.files, v.errors, v.stderr)
		return
	}
	if !c.Other && !c.Warns {
		c.compareErrors(t, v.errors)
	}
	for _, f := range v.errors {
		if f.Advice == "" {
			t.Errorf("%q: an error has no fix: %v", c.arguments(), f)
		}
	}
	c.compareWarnings(t, v)
	c.compareAdvice(t, folder)
}

func (c loadCheck) compareErrors(t *testing.T, failures []finding) {
	var got, want []string
	for _, f := range failures {
		subject := map[string]string{"unresolved-symbol": f.Symbol, "missing-library": f.Library, "missing-version": f.Version}[f.Kind]
		got = append(got, f.Kind+" "+subject)
		if good := c.Cures[f.Symbol]; good != nil && (f.Providers == nil || !slices.Contains(good, filepath.Base(f.Providers[0].Library))) {
			t.Errorf("%q: %s is provided by %v, want one of %q", c.arguments(), f.Symbol, f.Providers, good)
		}
	}
	for kind, subjects := range map[string][]string{"unresolved-symbol": c.Unresolved, "missing-library": c.MissingLibraries, "missing-version": c.MissingVersions} {
		for _, subject := range subjects {
			want = append(want, kind+" "+subject)
		}
	}
	if !sameSet(got, want) {
		t.Errorf("%q: the errors are %q, want %q", c.arguments(), got, want)
	}
}

func (c loadCheck) compareWarnings(t *testing.T, v verdict) {
	var kinds []string
	for _, f := range v.warnings {
		kinds = append(kinds, f.Kind)
	}
	isVerified := func(f finding) bool { return f.Kind != "unverified" }
	switch all := slices.Concat(v.errors, v.warnings); {
	case c.Quiet && len(all) > 0:
		t.Errorf("%q: want no finding, got %v", c.arguments(), all)
	case c.Warns && !slices.ContainsFunc(all, isVerified):
		t.Errorf("%q: want a finding, got %v", c.arguments(), all)
	case (!c.Warns || c.Warnings != nil) && !sameSet(kinds, c.Warnings):
		t.Errorf("%q: the case lists the warnings %q, got %v", c.arguments(), c.Warnings, v.warnings)
	}
}

func (c loadCheck) compareAdvice(t *testing.T, folder string) {
	if len(c.Advises)+len(c.Omits) == 0 {
		return
	}
	command := exec.Command(program("elfcheck"), c.arguments()...)
	command.Dir = folder
	text, _ := harness.Run(command)
	for _, pattern := range c.Advises {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q does not say %s:\n%s", c.arguments(), pattern, text)
		}
	}
	for _, pattern := range c.Omits {
		if regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q says %s:\n%s", c.arguments(), pattern, text)
		}
	}
}

func sameSet(a, b []string) bool {
	set := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	return slices.Equal(set(a), set(b))
}
