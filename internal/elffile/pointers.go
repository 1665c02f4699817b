package elffile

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
