package elffile

import "debug/elf"

// IsPositionDependent reports whether an object file for x86-64 or AArch64 has a relocation that a
// linker rejects in a shared object whose global symbols can be preempted.
func (s Sections) IsPositionDependent() bool {
	const relocationSize = 24
	if !s.Is64 {
		return false
	}
	for b := s.entries; len(b) > 0; b = b[s.entrySize():] {
		table := s.section(b)
		if table.kind != elf.SHT_RELA || s.at(table.info).flags&elf.SHF_ALLOC == 0 {
			continue
		}
		symbols := s.bytes(s.at(table.link))
		for entries := s.bytes(table); len(entries) >= relocationSize; entries = entries[relocationSize:] {
			info := s.word(entries[8:])
			entry, ok := slice(symbols, uint64(elf.R_SYM64(info))*uint64(s.symbolSize()), uint64(s.symbolSize()))
			if ok && s.needsFixedAddress(elf.R_TYPE64(info), s.symbol(entry)) {
				return true
			}
		}
	}
	return false
}

func (s Sections) needsFixedAddress(kind uint32, target Symbol) bool {
	// The address of an undefined symbol may yet turn out to be hidden.
	isPreemptible := target.Defined() && target.Binding() != elf.STB_LOCAL && elf.ST_VISIBILITY(target.Other()) == elf.STV_DEFAULT
	switch s.Machine {
	case elf.EM_X86_64:
		kind := elf.R_X86_64(kind)
		return kind == elf.R_X86_64_32 || kind == elf.R_X86_64_32S || kind == elf.R_X86_64_TPOFF32 || kind == elf.R_X86_64_PC32 && isPreemptible
	case elf.EM_AARCH64:
		return elf.R_AARCH64(kind) == elf.R_AARCH64_ADR_PREL_PG_HI21 && isPreemptible
	}
	return false
}
