package elffile

import "debug/elf"

// A Symbol is an entry of a symbol table.
type Symbol struct {
	Value   uint64
	name    uint32
	Section elf.SectionIndex
	info    uint8
	// Other is st_other: the visibility, and flags of the machine.
	Other uint8
}

// Binding returns the symbol's binding.
func (s Symbol) Binding() elf.SymBind { return elf.ST_BIND(s.info) }

// Type returns the symbol's type.
func (s Symbol) Type() elf.SymType { return elf.ST_TYPE(s.info) }

// Defined reports whether the file itself holds the symbol.
func (s Symbol) Defined() bool { return s.Section != elf.SHN_UNDEF }

// Hidden reports whether the symbol's visibility is hidden or internal.
func (s Symbol) Hidden() bool {
	visibility := elf.ST_VISIBILITY(s.Other)
	return visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
}

func (e Encoding) symbolSize() int { return e.byClass(16, 24) }

func (e Encoding) symbol(b []byte) Symbol {
	if e.Is64 {
		return Symbol{e.uint64(b[8:]), e.Uint32(b), elf.SectionIndex(e.uint16(b[6:])), b[4], b[5]}
	}
	return Symbol{uint64(e.Uint32(b[4:])), e.Uint32(b), elf.SectionIndex(e.uint16(b[14:])), b[12], b[13]}
}

// Symbol returns an entry of the dynamic symbol table. It fails where the entry or its name
// lies outside the file's tables.
func (f *File) Symbol(index uint32) (Symbol, bool) {
	size := uint64(f.symbolSize())
	if (uint64(index)+1)*size > uint64(len(f.symbols)) {
		return Symbol{}, false
	}
	symbol := f.symbol(f.symbols[uint64(index)*size:])
	return symbol, uint64(symbol.name) < uint64(len(f.strings))
}

// SymbolName returns the name of a dynamic symbol.
func (f *File) SymbolName(symbol Symbol) []byte {
	name, _ := f.strings.at(uint64(symbol.name))
	return name
}

// A NameReader reads many symbols' names from one file, in time and space linear in its size.
type NameReader struct {
	strings stringTable
	budget  nameBudget
}

// Names returns a reader for the names of the dynamic symbols.
func (f *File) Names() *NameReader { return &NameReader{f.strings, f.strings.budget()} }

// Read returns the symbol's name.
func (r *NameReader) Read(symbol Symbol) ([]byte, error) {
	name, ok := r.strings.at(uint64(symbol.name))
	if !ok || !r.budget.spend(name) {
		return nil, damaged("st_name", "is not a string of its string table")
	}
	return name, nil
}
