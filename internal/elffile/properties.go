package elffile

import (
	"debug/elf"
	"math/bits"
)

// property returns a 32-bit entry of the GNU property note, or 0.
func (f *File) property(kind uint32) uint32 {
	const noteHeaderSize, propertyNote = 16, 5
	note, ok := slice(f.content, f.properties.offset, f.properties.fileSize)
	if !ok || len(note) < noteHeaderSize || f.Uint32(note[8:]) != propertyNote {
		return 0
	}
	align, end := uint64(f.wordSize()), min(uint64(len(note)), noteHeaderSize+uint64(f.Uint32(note[4:])))
	for at := uint64(noteHeaderSize); at+12 <= end; {
		if f.Uint32(note[at:]) == kind {
			return f.Uint32(note[at+8:])
		}
		at += 8 + (uint64(f.Uint32(note[at+4:]))+align-1)/align*align
	}
	return 0
}

// NeedsIndirectExternAccess reports whether the file's property note forbids a program to copy
// its protected symbols.
func (f *File) NeedsIndirectExternAccess() bool {
	const property1Needed = 0xb0008000
	return f.property(property1Needed)&1 != 0
}

func (f *File) readX86Level() int {
	const isa1Needed = 0xc0008002
	if f.Machine != elf.EM_X86_64 && f.Machine != elf.EM_386 {
		return 0
	}
	return bits.Len32(f.property(isa1Needed))
}
