package elffile

import (
	"debug/elf"
	"encoding/binary"
)

// A Symbol is an entry of a symbol table. With at most four fields, the compiler keeps it in registers.
type Symbol struct {
	Value   uint64
	Section elf.SectionIndex
	name    uint32
	// attributes has st_info, and st_other above it.
	attributes uint16
}

// Other returns st_other: the visibility, and flags of the machine.
func (s Symbol) Other() uint8 { return uint8(s.attributes >> 8) }

// Binding returns the symbol's binding.
func (s Symbol) Binding() elf.SymBind { return elf.ST_BIND(uint8(s.attributes)) }

// Type returns the symbol's type.
func (s Symbol) Type() elf.SymType { return elf.ST_TYPE(uint8(s.attributes)) }

// IsFunction reports whether the symbol is a plain function.
func (s Symbol) IsFunction() bool { return s.Type() == elf.STT_FUNC }

// Defined reports whether the file itself holds the symbol.
func (s Symbol) Defined() bool { return s.Section != elf.SHN_UNDEF }

// Hidden reports whether the symbol's visibility is hidden or internal.
func (s Symbol) Hidden() bool {
	visibility := elf.ST_VISIBILITY(s.Other())
	return visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
}

func (e Encoding) symbolSize() int { return e.byClass(16, 24) }

func (e Encoding) symbol(b []byte) Symbol {
	if e.Is64 {
		return Symbol{e.uint64(b[8:]), elf.SectionIndex(e.uint16(b[6:])), e.Uint32(b), binary.LittleEndian.Uint16(b[4:])}
	}
	return Symbol{uint64(e.Uint32(b[4:])), elf.SectionIndex(e.uint16(b[14:])), e.Uint32(b), binary.LittleEndian.Uint16(b[12:])}
}

// SymbolLimit bounds the indexes of dynamic symbols. A loader is never told their number.
func (f *File) SymbolLimit() int { return len(f.symbols) / f.symbolSize() }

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

// IsOrdinaryExport reports whether any loader would find the dynamic symbol at index: a visible
// function or variable that the hash table covers. Most symbols are, so this decodes as little as it can.
func (f *File) IsOrdinaryExport(index uint32) bool {
	var info, other uint8
	var isPlaced bool
	if at := 24 * uint64(index); f.Is64 && at+24 <= uint64(len(f.symbols)) {
		b := (*[24]byte)(f.symbols[at:])
		info, other, isPlaced = b[4], b[5], b[6]|b[7] != 0 && [8]byte(b[8:]) != [8]byte{}
	} else if symbol, ok := f.Symbol(index); ok {
		info, other, isPlaced = uint8(symbol.attributes), symbol.Other(), symbol.Defined() && symbol.Value != 0
	}
	return isPlaced && other == 0 && elf.ST_TYPE(info) <= elf.STT_FUNC &&
		(elf.ST_BIND(info) == elf.STB_GLOBAL || elf.ST_BIND(info) == elf.STB_WEAK) && f.hashes(index)
}

// NameBytes is the size of the dynamic string table.
func (f *File) NameBytes() int { return len(f.strings) }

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
	if !ok {
		return nil, damaged("st_name", "is not a string of its string table")
	}
	if !r.budget.spend(name) {
		return nil, damaged("st_name", "names more text in all than the limit of 16 times its string table")
	}
	return name, nil
}
