package explain

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// maxDiagnoses bounds the work for a file that lacks thousands of libraries.
const maxDiagnoses = 64

// A diagnosis is what the files show of a failure, and the fix that follows. The zero value shows nothing.
type diagnosis struct{ cause, fix string }

// diagnose replaces the general advice of a finding wherever the files show its real cause.
func (x *explanation) diagnose(found *finding.List) {
	searches := 0
	for f := range found.All() {
		var d diagnosis
		switch problem := f.Problem; {
		case f.Kind == report.UnresolvedSymbol, f.Kind == report.MissingVersion:
			d = x.diagnoseBundledGlibc(f)
		case problem == nil:
		case problem.Kind == loader.MissingLibrary && problem.Object != nil && searches < maxDiagnoses:
			d = x.diagnoseSearch(problem)
			searches++
		case problem.Kind == loader.Unloadable && !problem.Refused.IsZero():
			d = x.diagnoseRefusal(problem)
		}
		if d = x.diagnosePacking(f, d); d.cause != "" {
			f.Causes, f.Advice = append(f.Causes, d.cause), d.fix
		}
	}
	x.markLazy(found)
}

// markLazy marks the errors of a program that starts all the same, since glibc binds each only at its first call.
func (x *explanation) markLazy(found *finding.List) {
	if !x.IsProgram() || x.Process.Libc == nil || x.Process.Libc.Kind != loader.Glibc {
		return
	}
	for f := range found.All() {
		if f.Severity == report.Error && (f.Kind != report.UnresolvedSymbol || !f.Reference.IsOnlyCalled() || f.Referrer.BindsNow) {
			return
		}
	}
	for f := range found.All() {
		f.Lazy = f.Severity == report.Error
	}
}
