package elffile

import (
	"debug/elf"
	"slices"
)

// smallestPage is the page size that no Linux machine goes below.
const smallestPage = 4096

func (s segment) isOff(alignment uint64) bool { return (s.address-s.offset)&(alignment-1) != 0 }

// IsOffPage reports whether a PT_LOAD's address and offset differ within a page, which glibc refuses.
func (f *File) IsOffPage() bool {
	return slices.ContainsFunc(f.loads, func(s segment) bool { return s.isOff(smallestPage) })
}

// MapsWrongBytes is IsOffPage for the kernel and musl, to which a segment with no bytes in the file is only zeros.
func (f *File) MapsWrongBytes() bool {
	return slices.ContainsFunc(f.loads, func(s segment) bool { return s.fileSize > 0 && s.isOff(smallestPage) })
}

// IsOffAlignment reports whether a PT_LOAD breaks its own p_align, or has one that is no multiple
// of a page. glibc refuses both before 2.35.
func (f *File) IsOffAlignment() bool {
	return slices.ContainsFunc(f.loads, func(s segment) bool { return s.align%smallestPage != 0 || s.isOff(s.align) })
}

// IsAlignedFor reports whether every p_align is a multiple of a page size.
func (f *File) IsAlignedFor(pageSize uint64) bool {
	return !slices.ContainsFunc(f.loads, func(s segment) bool { return s.align%pageSize != 0 })
}

// FitsPages reports whether the segments can be mapped with pages of that size. Where two share a
// page, the later mapping replaces the earlier, so it must have the same bytes and no fewer rights.
func (f *File) FitsPages(size uint64) bool {
	for i, s := range f.loads {
		if s.fileSize > 0 && s.isOff(size) {
			return false
		}
		if i == 0 {
			continue
		}
		before := f.loads[i-1]
		sharesPage := s.address&^(size-1) < before.address+before.memSize
		if sharesPage && (before.flags&^s.flags != 0 || before.address-before.offset != s.address-s.offset) {
			return false
		}
	}
	return true
}

// staysWritable reports whether the file can still write to an address once it is relocated.
func (f *File) staysWritable(address uint64) bool {
	holds := func(s segment) bool { return address >= s.address && address-s.address < s.memSize }
	return !holds(f.relro) && slices.ContainsFunc(f.loads, func(s segment) bool { return s.flags&elf.PF_W != 0 && holds(s) })
}
