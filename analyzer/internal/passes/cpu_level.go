package passes

import (
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkCPULevel reports a note that asks for more than x86-64-v3, which any CPU of the last decade has.
// glibc compares the note with the CPU from 2.33 (dl_isa_level_check). musl does not read it.
func checkCPULevel(p *pass) {
	const usualLevel = 3
	if libc := p.Process.Libc; libc == nil || libc.Kind != loader.Glibc {
		return
	}
	for _, object := range p.Process.New() {
		// The loader looks into glibc-hwcaps/x86-64-v4 only on a CPU of that level.
		if object.X86Level > usualLevel && p.Process.Libc.AtLeast(2, 33) && !strings.Contains(object.Path.Name, "/glibc-hwcaps/") {
			p.found.Add(report.Finding{
				Kind: report.CPULevel, Object: object.Path.String(), Library: libraryName(object),
				Message: libraryName(object) + " needs a CPU of level x86-64-v4",
				Meaning: "a GNU property note; on a CPU without AVX-512, glibc stops with \"CPU ISA level is lower than required\"",
				Advice:  "link it without -z x86-64-v4, from objects and start files (crt1.o) that were built for a lower -march",
			}, finding.Evidence{Referrer: object})
		}
	}
}
