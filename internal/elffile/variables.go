package elffile

import (
	"debug/elf"
	"iter"
)

// A Variable is an exported object with global binding. Weak and unique ones are left out: they
// are the templates and inline variables that are meant to be defined many times.
type Variable struct {
	Name    Name
	Version SymbolVersion
	Size    uint64
	// Mutable says that it can be written after relocation, unlike a constant that holds pointers.
	Mutable bool
	// Preemptible says that the file's own relocations may bind to another file's definition.
	Preemptible bool
}

// Variables yields the symbol index of each Variable, and a hash that is equal for equal names.
// With a GNU hash table it reads no name.
func (f *File) Variables() iter.Seq2[uint32, uint32] {
	const globalObject = uint8(elf.STB_GLOBAL)<<4 | uint8(elf.STT_OBJECT)
	return func(yield func(index, hash uint32) bool) {
		size, info, h, names := f.symbolSize(), f.byClass(12, 4), &f.gnuHash, f.Names()
		index, end := f.hashedRange()
		for end = min(end, uint32(f.SymbolLimit())); index < end; index++ {
			if f.symbols[int(index)*size+info] != globalObject {
				continue
			}
			symbol, ok := f.Symbol(index)
			if !ok || !symbol.Defined() || symbol.Section == elf.SHN_ABS {
				continue
			}
			var hash uint32
			if at := 4 * uint64(index-h.firstSymbol); len(h.buckets) > 0 && at+4 <= uint64(len(h.chains)) {
				hash = f.Uint32(h.chains[at:])
			} else if name, err := names.Read(symbol); err == nil {
				hash = NewName(name).hash
			} else {
				return
			}
			if !yield(index, hash|1) { // The table keeps a flag in the lowest bit.
				return
			}
		}
	}
}

// Variable describes the symbol at an index that Variables yields.
func (f *File) Variable(index uint32) Variable {
	symbol, _ := f.Symbol(index)
	return Variable{
		Name: NewName(f.SymbolName(symbol)), Version: f.SymbolVersion(index),
		Size:        f.word(f.symbols[int(index)*f.symbolSize()+2*f.wordSize():]),
		Mutable:     f.staysWritable(symbol.Value),
		Preemptible: !f.Symbolic && elf.ST_VISIBILITY(symbol.Other()) == elf.STV_DEFAULT,
	}
}
