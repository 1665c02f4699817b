package passes

import (
	"fmt"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// unwinder is the library that glibc opens by itself to unwind a thread's stack. No DT_NEEDED shows that.
const unwinder = "libgcc_s.so.1"

// checkUnwinder reports a file that ends threads, where glibc would not find its unwinder.
func checkUnwinder(p *pass) {
	if libc := p.Process.Libc; libc == nil || libc.Kind != loader.Glibc || p.Process.Loaded(unwinder) != nil {
		return
	}
	libc := p.Process.Loaded("libc.so.6")
	if libc == nil {
		return
	}
	for _, object := range p.Process.New() {
		function := p.threadExits.Get(object.File, threadExitOf)
		if function == "" {
			continue
		}
		// The search is made for libc.so.6, so a program's RPATH counts and its RUNPATH does not.
		if !p.Process.Finds(libc, unwinder, loader.Unrestricted) {
			p.found.Add(report.Finding{
				Kind: report.MissingUnwinder, Object: object.Path.String(), Library: unwinder,
				Message: fmt.Sprintf("%s needs %s, which is not installed", function, unwinder),
				Meaning: "the unwinder, which glibc opens at the first such call; without it the process aborts",
				Advice:  "install " + unwinder + " where the program runs; the package is libgcc-s1 or libgcc",
			}, finding.Evidence{Referrer: object})
		}
		return
	}
}

func threadExitOf(file *loader.File) string {
	if loader.IsGlibcPart(file.SOName) || python.EndsThreadsByReturning(file) {
		return ""
	}
	return file.FirstImport("pthread_exit", "pthread_cancel", "thrd_exit")
}
