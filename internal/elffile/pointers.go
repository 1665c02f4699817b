package elffile

import (
	"bytes"
	"debug/elf"
)

// WordSize returns the size of a pointer.
func (e Encoding) WordSize() int { return e.wordSize() }

// RelocatedAddresses returns the addresses that DT_RELA and DT_REL fill in, which is where the file's data has pointers.
func (f *File) RelocatedAddresses() map[uint64]bool {
	addresses := map[uint64]bool{}
	for _, t := range f.relocations[:2] {
		for b := t.all; t.entrySize > 0 && len(b) >= t.entrySize; b = b[t.entrySize:] {
			addresses[f.word(b)] = true
		}
	}
	return addresses
}

// At returns the bytes that the file has for an address, or nil.
func (f *File) At(address, size uint64) []byte {
	content, _ := f.sized(address, size, "")
	return content
}

// Pointers returns up to count words of data as they are after relocation, for a file loaded at 0
// whose symbols all bind to itself. It reads every relocation.
func (f *File) Pointers(address uint64, count int) []uint64 {
	data, _ := f.from(address, "")
	size := f.wordSize()
	words := make([]uint64, min(count, len(data)/size))
	for i := range words {
		words[i] = f.word(data[i*size:])
	}
	for _, t := range f.relocations {
		for b := t.all; t.entrySize > 0 && len(b) >= t.entrySize; b = b[t.entrySize:] {
			i := (f.word(b) - address) / uint64(size)
			if i >= uint64(len(words)) {
				continue
			}
			if hasAddend := t.entrySize == 3*size; hasAddend {
				words[i] = f.word(b[2*size:])
			}
			index := elf.R_SYM32(f.Uint32(b[size:]))
			if f.Is64 {
				index = elf.R_SYM64(f.word(b[size:]))
			}
			if symbol, ok := f.Symbol(index); ok {
				words[i] += symbol.Value
			}
		}
	}
	return words
}

// StringAt returns the C string at an address, or nothing if the file has none there.
func (f *File) StringAt(address uint64) string {
	const longest = 4096
	data, _ := f.from(address, "")
	text, _, _ := bytes.Cut(data[:min(len(data), longest)], []byte{0})
	return string(text)
}
