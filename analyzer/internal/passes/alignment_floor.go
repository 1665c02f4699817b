package passes

import (
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkAlignmentFloor reports a library that the loader at hand takes, and the oldest glibc that it must run on does not.
func checkAlignmentFloor(p *pass) {
	if p.Request.MaxGlibc == "" || p.Process.Libc == nil || p.Process.Libc.Kind != loader.Glibc {
		return
	}
	if floor, _ := loader.ParseRelease(p.Request.MaxGlibc); slices.Compare(floor, []int{2, 35}) >= 0 {
		return
	}
	for _, object := range p.Process.New() {
		// The kernel maps a program, and does not ask this of it.
		if object != p.Process.Program && !object.FoundBy.IsSystem() && object.IsOffAlignment() {
			p.found.Add(report.Finding{
				Kind: report.Unloadable, Object: object.Path.String(), Advice: loader.FixLayout,
				Message: "a PT_LOAD segment is off its p_align, which glibc " + p.Request.MaxGlibc + " refuses",
				Meaning: "a layout that glibc accepts only from 2.35",
			}, finding.Evidence{Referrer: object})
		}
	}
}
