package passes

import (
	"debug/elf"
	"fmt"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkPageSize reports a layout for small pages, on the machines whose kernels are also built with large ones.
func checkPageSize(p *pass) {
	if p.ELF.Machine != elf.EM_AARCH64 && p.ELF.Machine != elf.EM_PPC64 {
		return
	}
	for _, object := range p.Process.New() {
		// A system's libraries go with its kernel, and the loader has a finding for what fits no page at all.
		if object.FoundBy.IsSystem() || object.MapsWrongBytes() {
			continue
		}
		for _, size := range []uint64{16 << 10, 64 << 10} {
			if object.FitsPages(size) && (object.IsAlignedFor(size) || !p.asksForAlignment(object)) {
				continue
			}
			p.found.Add(report.Finding{
				Kind: report.PageSize, Object: object.Path.String(), Library: libraryName(object),
				Message: fmt.Sprintf("%s does not load on a kernel with pages of %d KiB", libraryName(object), size>>10),
				Meaning: "laid out for smaller pages, while kernels for this machine are built with pages of up to 64 KiB",
				Advice:  "link it with -Wl,-z,max-page-size=65536, and give patchelf --page-size 65536 if that rewrites it",
			}, finding.Evidence{Referrer: object})
			break
		}
	}
}

func (p *pass) asksForAlignment(object *loader.Object) bool {
	return object != p.Process.Program && p.Process.Libc.ChecksAlignment()
}
