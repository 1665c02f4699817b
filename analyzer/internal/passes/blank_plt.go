package passes

import (
	"debug/elf"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkBlankPLT reports what GNU ld leaves of a call to an undefined function, where it is told to link a program anyway.
// No symbol is left to look up. glibc's elf_machine_lazy_rel refuses the entry, while binding at once passes over it.
func checkBlankPLT(p *pass) {
	if libc := p.Process.Libc; !p.IsProgram() || libc == nil || libc.Kind != loader.Glibc || p.ELF.BindsNow {
		return
	}
	if slices.Contains([]elf.Machine{elf.EM_X86_64, elf.EM_386, elf.EM_AARCH64}, p.ELF.Machine) && p.ELF.HasBlankPLTRelocation() {
		p.found.Add(report.Finding{
			Kind: report.Unloadable, Object: p.Path.String(), Message: "the linker left a PLT relocation blank",
			Meaning: `a call to a function that was undefined at link time; glibc stops with "unexpected PLT reloc type 0x00"`,
			Advice:  "link it without --unresolved-symbols and --warn-unresolved-symbols, and add the library for each symbol that the linker then names",
		}, finding.Evidence{Condition: LoadFails})
	}
}
