package fix

import (
	"path"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/pmezard/go-difflib/difflib"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/labels"
)

func lines(content []byte) []string {
	all := strings.SplitAfter(string(content), "\n")
	if last := len(all) - 1; all[last] == "" {
		return all[:last]
	}
	return all
}

// Diff returns a changed file's edits in a form that `patch -p0` takes, as Gazelle's own are.
func (r *Result) Diff(file *rule.File) string {
	name, before := r.fixer.relative(file.Path), lines(file.Content)
	if last := len(before) - 1; last >= 0 && !strings.HasSuffix(before[last], "\n") {
		before[last] += "\n\\ No newline at end of file\n"
	}
	// The tab ends a name that has spaces.
	diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{ // Writing to a string does not fail.
		A: before, B: lines(file.Format()), FromFile: name + "\t", ToFile: name + "\t", Context: 3,
	})
	return diff
}

// Locate returns the BUILD call that a finding is at, and the changes that fix that finding alone.
func (r *Result) Locate(file *report.File, finding *report.Finding) report.Source {
	var source report.Source
	name := file.Label + file.Holder
	if declared, target := r.fixer.target(name), labels.Parse(name); declared.File != "" && target.IsMain() {
		source.Place = report.Place{File: path.Join(target.Pkg, path.Base(declared.File)), Line: declared.Line}
	}
	inserts := r.inserts[finding]
	if len(inserts) > 0 {
		source.Place = report.Place{File: r.fixer.relative(inserts[0].file.Path), Line: inserts[0].syntax.ListStart.Line}
	}
	for _, changed := range r.Changed {
		source.Changes = append(source.Changes, r.replay(changed, inserts)...)
	}
	return source
}

// replay makes those of the insertions that are in a file on a fresh copy of it.
func (r *Result) replay(file *rule.File, inserts []insertion) []report.Change {
	var fresh *rule.File
	for _, insert := range inserts {
		if insert.file != file {
			continue
		}
		if fresh == nil {
			fresh, _ = rule.LoadData(file.Path, file.Pkg, file.Content) // It parsed before.
		}
		again := *insert.call
		again.file = fresh
		again.rule, again.syntax = statementAt(fresh, insert.syntax.ListStart.Line)
		again.add(insert.dependency)
	}
	if fresh == nil {
		return nil
	}
	var changes []report.Change
	after := lines(fresh.Format())
	for _, op := range difflib.NewMatcher(lines(file.Content), after).GetOpCodes() {
		if op.Tag != 'e' {
			changes = append(changes, report.Change{
				File: r.fixer.relative(file.Path), Start: op.I1 + 1, End: op.I2 + 1, Text: strings.Join(after[op.J1:op.J2], ""),
			})
		}
	}
	return changes
}
