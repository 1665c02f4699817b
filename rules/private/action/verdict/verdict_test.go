package verdict

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, name, content string) string {
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestTest(t *testing.T) {
	for _, test := range []struct {
		need, files, says string
		want              error
	}{
		{"required", `{"path": "a.so"}`, "1 file", nil},
		{"required", ``, "//a:b was not examined", ErrFindings},
		{"optional", ``, "", nil},
		{"required", `{"path": "a.so", "refused": true, "findings": [{"kind": "unverified", "severity": "warning", "message": "damaged"}]}`, "damaged", ErrFindings},
		{"optional", `{"path": "a.so", "findings": [{"kind": "unloadable", "severity": "error", "message": "broken"}]}`, "broken", ErrFindings},
	} {
		stored := write(t, "b.json", `{"version": 1, "files": [`+test.files+`]}`)
		var out strings.Builder
		if err := Test(&out, write(t, "listing", "@@//a:b\t"+test.need+"\t"+stored+"\n")); !errors.Is(err, test.want) || !strings.Contains(out.String(), test.says) {
			t.Errorf("%s %s: got %v and\n%s", test.need, test.files, err, out.String())
		}
	}
}

func TestValidateWritesVerdictOnlyWithoutError(t *testing.T) {
	for severity, want := range map[string]error{"warning": nil, "error": ErrFindings} {
		stored := write(t, "b.json", `{"version": 1, "files": [{"path": "a.so", "findings": [{"kind": "unloadable", "severity": "`+severity+`", "message": "odd"}]}]}`)
		var out strings.Builder
		err := Validate(&out, stored)
		if _, absent := os.Stat(strings.TrimSuffix(stored, ".json")); !errors.Is(err, want) || (absent == nil) != (want == nil) || !strings.Contains(out.String(), "odd") {
			t.Errorf("%s: got %v, %v and\n%s", severity, err, absent, out.String())
		}
	}
}
