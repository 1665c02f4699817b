package elffile

import "bytes"

// HasBlankPLTRelocation reports whether an entry of DT_JMPREL is all zeros.
func (f *File) HasBlankPLTRelocation() bool {
	t := f.relocations[len(f.relocations)-1]
	var blank [24]byte
	for b := t.all; t.entrySize > 0 && len(b) >= t.entrySize; b = b[t.entrySize:] {
		if bytes.Equal(b[:t.entrySize], blank[:t.entrySize]) {
			return true
		}
	}
	return false
}
