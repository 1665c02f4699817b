package check

import (
	"fmt"
	"strings"
	"testing"

	"rules_elfcheck/analyzer/report"
)

func undefined(object, symbol string, edits ...report.Edit) report.Finding {
	return report.Finding{Kind: report.UnresolvedSymbol, Severity: report.Error, Object: object, Symbol: symbol, Edits: edits}
}

func summary(files []report.File) string {
	var lines []string
	for _, file := range files {
		line := file.Name()
		for _, f := range file.Findings {
			line += fmt.Sprintf(" %s:%s:%d", f.Symbol, f.Severity, len(f.Edits))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestReplaceInner(t *testing.T) {
	library := report.File{Path: "a/libx.so", Label: "//a:x", Findings: []report.Finding{
		undefined("a/libx.so", "callback"), undefined("a/libx.so", "__udivti3", report.Edit{Dep: "//rt"}),
	}}
	downgraded := undefined("a/libx.so", "__udivti3")
	downgraded.Severity = report.Warning
	for _, test := range []struct {
		name     string
		outer    report.File
		isOpened bool
		want     string
	}{
		{"the program defines all", report.File{Path: "a/p", Label: "//a:p"}, true, "//a:p"},
		{
			"what is still undefined gets the library's edit",
			report.File{Path: "a/p", Label: "//a:p", Findings: []report.Finding{undefined("_solib_k8/a/libx.so", "__udivti3")}},
			true, "//a:p __udivti3:error:1",
		},
		{"a library that is not loaded keeps its verdict", report.File{Path: "a/p", Label: "//a:p"}, false, "//a:p; //a:x callback:error:0 __udivti3:error:1"},
		{"a holder's verdict wins, under the link's label", report.File{Path: "a/libx.so", Holder: "//a:t", Findings: []report.Finding{downgraded}}, true, "//a:x __udivti3:warning:1"},
		{"a holder that only read it clears nothing", report.File{Path: "a/y.so", Holder: "//a:t"}, true, "a/y.so; //a:x callback:error:0 __udivti3:error:1"},
	} {
		// The same library may be reached twice.
		inner := []innerCheck{{files: []report.File{library}}, {files: []report.File{library}}}
		got := replaceInner([]report.File{test.outer}, inner, func(name string) bool { return test.isOpened && name == "libx.so" })
		if summary(got) != test.want {
			t.Errorf("%s: got %q, want %q", test.name, summary(got), test.want)
		}
	}
}

func TestOnlyLinkedFileFailsUnchecked(t *testing.T) {
	for label, fails := range map[string]bool{"//a:p": true, "": false} {
		file := report.File{Label: label, Refused: true, Findings: []report.Finding{{Kind: report.Unverified, Severity: report.Warning}}}
		if failIfUnchecked(&file); file.Fails() != fails {
			t.Errorf("with the label %q, Fails() = %v", label, file.Fails())
		}
	}
}
