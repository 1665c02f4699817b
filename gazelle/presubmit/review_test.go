package main

import (
	"os"
	"strings"
	"testing"

	"rules_elfcheck/analyzer/report"
)

func TestReviewShowsAFindingAtItsCall(t *testing.T) {
	root := t.TempDir()
	t.Setenv("BUILD_WORKSPACE_DIRECTORY", root)
	t.Setenv("GITHUB_STEP_SUMMARY", root+"/summary")
	if err := os.WriteFile(root+"/BUILD", []byte("\r\nmacro(  # é\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	all := &report.Report{Files: []report.File{{Label: "//:a", Findings: []report.Finding{{Kind: report.Unloadable, Severity: report.Error}}}}}
	locate := func(*report.File, *report.Finding) report.Source {
		return report.Source{File: "BUILD", Line: 2}
	}
	var out strings.Builder
	if err := (review{sarif: root + "/sarif", github: true}).write(all, locate, &out, "error: ```\n<b>\n"); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(out.String(), "::error file=BUILD,line=2,") {
		t.Errorf("annotations: %s", &out)
	}
	for name, want := range map[string]string{"summary": "\n\n    error: ```\n    <b>\n", "sarif": `"endColumn": 12`} {
		if got, err := os.ReadFile(root + "/" + name); !strings.Contains(string(got), want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}
