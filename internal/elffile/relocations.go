package elffile

import (
	"debug/elf"
	"iter"
)

type relocationTable struct {
	// entries is all without the relative ones at its start.
	entries, all []byte
	entrySize    int
}

func (f *File) readRelocationTables(values *tags) error {
	relSize, relaSize := 2*f.wordSize(), 3*f.wordSize()
	pltSize := relSize
	if elf.DynTag(values.value(elf.DT_PLTREL)) == elf.DT_RELA {
		pltSize = relaSize
	}
	for i, t := range [...]struct {
		field         string
		address, size elf.DynTag
		relativeCount uint64
		entrySize     int
	}{
		{"DT_RELA", elf.DT_RELA, elf.DT_RELASZ, values.value(elf.DT_RELACOUNT), relaSize},
		{"DT_REL", elf.DT_REL, elf.DT_RELSZ, values.value(elf.DT_RELCOUNT), relSize},
		{"DT_JMPREL", elf.DT_JMPREL, elf.DT_PLTRELSZ, 0, pltSize},
	} {
		address, ok := values.lookup(t.address)
		if !ok {
			continue
		}
		entries, err := f.sized(address, values.value(t.size), t.field)
		if err != nil {
			return err
		}
		// Most relocations are relative, come first and name no symbol. Their pages stay untouched.
		skipped := min(t.relativeCount, uint64(len(entries)/t.entrySize))
		f.relocations[i] = relocationTable{entries[int(skipped)*t.entrySize:], entries, t.entrySize}
	}
	return nil
}

// Relocations yields the symbol index and type of each dynamic relocation, except those that
// the linker counted as relative.
func (f *File) Relocations() iter.Seq2[uint32, uint32] {
	return func(yield func(symbol, kind uint32) bool) {
		for _, t := range f.relocations {
			for b := t.entries; t.entrySize > 0 && len(b) >= t.entrySize; b = b[t.entrySize:] {
				var symbol, kind uint32
				switch {
				case !f.Is64:
					info := f.Uint32(b[4:])
					symbol, kind = elf.R_SYM32(info), elf.R_TYPE32(info)
				case f.Machine == elf.EM_MIPS:
					symbol, kind = f.Uint32(b[8:]), uint32(b[15])
				default:
					info := f.uint64(b[8:])
					symbol, kind = elf.R_SYM64(info), elf.R_TYPE64(info)
				}
				if !yield(symbol, kind) {
					return
				}
			}
		}
	}
}
