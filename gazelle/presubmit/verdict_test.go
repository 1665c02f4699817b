package main

import (
	"testing"

	"rules_elfcheck/analyzer/report"
)

func TestExitCode(t *testing.T) {
	unverified := report.Finding{Kind: report.Unverified, Severity: report.Warning}
	baselined := report.Finding{Kind: report.UnresolvedSymbol, Severity: report.Warning, Baselined: true}
	linked := report.File{Label: "//a:b"}
	for _, c := range []struct {
		name           string
		file           report.File
		finding        report.Finding
		failOn, broken []string
		want           int
	}{
		{name: "a warning", file: linked, finding: unverified, want: clean},
		{name: "an error", file: linked, finding: report.Finding{Severity: report.Error}, want: findings},
		{name: "a broken target", file: linked, finding: unverified, broken: []string{"//c:d"}, want: cannotTell},
		{name: "a linked file that was not checked", file: report.File{Label: "//a:b", Refused: true}, finding: unverified, want: cannotTell},
		{name: "data that was not checked", file: report.File{Holder: "//a:b", Refused: true}, finding: unverified, want: clean},
		{name: "--fail-on its kind", file: linked, finding: unverified, failOn: []string{"unverified"}, want: findings},
		{name: "--fail-on another kind", file: linked, finding: unverified, failOn: []string{"static-tls"}, want: clean},
		{name: "--fail-on all", file: linked, finding: unverified, failOn: []string{"all"}, want: findings},
		{name: "--fail-on leaves the baseline", file: linked, finding: baselined, failOn: []string{"all"}, want: clean},
	} {
		c.file.Findings = []report.Finding{c.finding}
		all := &report.Report{Files: []report.File{c.file}}
		promote(all, c.failOn)
		if got := exitCode(all, describeUnchecked(all, c.broken)); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestUnknownKind(t *testing.T) {
	if _, err := parseOptions([]string{"--fail-on", "typo"}); err == nil {
		t.Error("got no error")
	}
}
