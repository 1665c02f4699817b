package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/tests/internal/harness"
)

// A loadCheck is described in cases/README.md.
type loadCheck struct {
	File, Host, Sysroot, Proof, Says string
	Preload, Runtime, Unresolved     []string
	LibraryPath                      []string `json:"library_path"`
	MissingLibraries                 []string `json:"missing_libraries"`
	MissingVersions                  []string `json:"missing_versions"`
	Loads, Other                     bool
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
			var description struct{ Checks []loadCheck }
			content, err := os.ReadFile(file)
			if err != nil || json.Unmarshal(content, &description) != nil {
				t.Fatalf("cannot read %s: %v", file, err)
			}
			folder := t.TempDir()
			if err := harness.Shell(filepath.Dir(file), `cp -r . "$OUT"; cd "$OUT"; bash -e build.sh`, "OUT="+folder); err != nil {
				t.Fatal(err)
			}
			for _, c := range description.Checks {
				c.prove(t, folder)
				c.compare(t, folder)
			}
		})
	}
}

func (c loadCheck) prove(t *testing.T, folder string) {
	proof := exec.Command("bash", "-c", c.Proof)
	proof.Dir, proof.Env = folder, append(os.Environ(), "LOAD="+program("load"), "LOAD_MUSL="+program("load-musl"))
	if output, code := harness.Run(proof); (code == 0) != c.Loads || !strings.Contains(output, c.Says) {
		t.Errorf("the real loader disagrees with the case: %s exits %d: %s", c.Proof, code, output)
	}
}

func (c loadCheck) arguments() []string {
	arguments := []string{c.File}
	hosts := strings.NewReplacer("$LOAD_MUSL", program("load-musl"), "$LOAD", program("load"))
	for flag, values := range map[string][]string{
		"--host": {c.Host}, "--sysroot": {c.Sysroot}, "--preload": c.Preload, "--library-path": c.LibraryPath, "--runtime": c.Runtime,
	} {
		for _, value := range values {
			if value != "" {
				arguments = append(arguments, flag, hosts.Replace(value))
			}
		}
	}
	return arguments
}

func (c loadCheck) compare(t *testing.T, folder string) {
	failures, code := check(t, folder, c.arguments()...)
	if code == 2 && c.MayRefuse || code == 1 && c.Other {
		return
	}
	var got, want []string
	for _, f := range failures {
		subject := map[string]string{"unresolved-symbol": f.Symbol, "missing-library": f.Library, "missing-version": f.Version}[f.Kind]
		got = append(got, f.Kind+" "+subject)
		if good := c.Cures[f.Symbol]; good != nil && (f.Cures == nil || !slices.Contains(good, filepath.Base(f.Cures[0].Library))) {
			t.Errorf("%q: %s is cured by %v, want one of %q", c.arguments(), f.Symbol, f.Cures, good)
		}
	}
	for kind, subjects := range map[string][]string{"unresolved-symbol": c.Unresolved, "missing-library": c.MissingLibraries, "missing-version": c.MissingVersions} {
		for _, subject := range subjects {
			want = append(want, kind+" "+subject)
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(slices.Compact(got), want) || code > 1 || (code == 0) != c.Loads {
		t.Errorf("%q: exit code %d with %q, want %q", c.arguments(), code, got, want)
	}
}
