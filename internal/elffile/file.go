package elffile

import (
	"bytes"
	"debug/elf"
	"iter"
	"slices"
)

// maxSegments bounds the cost of finding an address. Linkers write about a dozen.
const maxSegments = 4096

// A File is a linked ELF file as a loader sees it: through its program headers and dynamic
// segment, and never its sections.
type File struct {
	Header
	Dynamic
	content []byte

	// Interpreter is the text of PT_INTERP.
	Interpreter string
	// HasDynamic is false for a static executable, an object file and a debug-only copy.
	HasDynamic bool
	// DebugOnly marks what objcopy --only-keep-debug leaves.
	DebugOnly bool
	// HasStackHeader and ExecutableStack come from PT_GNU_STACK.
	HasStackHeader, ExecutableStack bool
	// TLSSize and TLSAlign come from PT_TLS.
	TLSSize, TLSAlign uint64
	// X86Level is the level that the property note asks for, such as 4 for x86-64-v4, or 0.
	X86Level int

	loads             []segment
	properties, relro segment
}

type segment struct {
	kind                                      elf.ProgType
	flags                                     elf.ProgFlag
	offset, address, fileSize, memSize, align uint64
}

// Parse reads the headers, the dynamic segment and the version tables.
func Parse(content []byte) (*File, error) {
	header, err := ParseHeader(content)
	if err != nil {
		return nil, err
	}
	f := &File{Header: header, content: content}
	if f.Type != elf.ET_DYN && f.Type != elf.ET_EXEC {
		return f, nil
	}
	dynamic, err := f.readSegments()
	if err != nil || !f.HasDynamic {
		return f, err
	}
	return f, f.readDynamic(dynamic)
}

func (f *File) readSegments() (dynamic segment, err error) {
	size := f.byClass(32, 56)
	if int(f.segments.entrySize) != size {
		return dynamic, damaged("e_phentsize", "is %d, not %d", f.segments.entrySize, size)
	}
	if f.segments.count > maxSegments {
		return dynamic, damaged("e_phnum", "is above the limit of %d", maxSegments)
	}
	entries, ok := slice(f.content, f.segments.offset, uint64(size)*uint64(f.segments.count))
	if !ok {
		return dynamic, damaged("e_phoff", "puts the program headers past the end of the file")
	}
	lacksCode := false
	f.loads = make([]segment, 0, 4)
	for ; len(entries) > 0; entries = entries[size:] {
		switch s := f.segment(entries); s.kind {
		case elf.PT_LOAD:
			if _, ok := slice(f.content, s.offset, s.fileSize); !ok && s.fileSize > 0 {
				return dynamic, damaged("PT_LOAD", "ends past the end of the file, which is cut short at %d bytes", len(f.content))
			}
			lacksCode = lacksCode || s.flags&elf.PF_X != 0 && s.fileSize == 0
			f.loads = append(f.loads, s)
		case elf.PT_DYNAMIC:
			dynamic = s
		case elf.PT_INTERP:
			text, ok := slice(f.content, s.offset, s.fileSize)
			if !ok && s.fileSize > 0 {
				return dynamic, damaged("PT_INTERP", "lies past the end of the file")
			}
			name, _, _ := bytes.Cut(text, []byte{0})
			f.Interpreter = string(name)
		case elf.PT_TLS:
			f.TLSSize, f.TLSAlign = s.memSize, max(s.align, 1)
		case elf.PT_GNU_STACK:
			f.HasStackHeader, f.ExecutableStack = true, s.flags&elf.PF_X != 0
		case elf.PT_GNU_PROPERTY:
			f.properties = s
		case elf.PT_NOTE:
			// Older linkers write no PT_GNU_PROPERTY. Only property notes are aligned to 8 bytes.
			if s.align == 8 && f.properties.kind == elf.PT_NULL {
				f.properties = s
			}
		case elf.PT_GNU_RELRO:
			f.relro = s
		}
	}
	if len(f.loads) == 0 {
		return dynamic, damaged("e_phnum", "counts no PT_LOAD segment")
	}
	f.X86Level = f.readX86Level()
	f.HasDynamic = dynamic.fileSize > 0
	f.DebugOnly = !f.HasDynamic && (lacksCode || dynamic.kind == elf.PT_DYNAMIC)
	return dynamic, nil
}

func (f *File) segment(b []byte) segment {
	if f.Is64 {
		return segment{
			elf.ProgType(f.Uint32(b)), elf.ProgFlag(f.Uint32(b[4:])),
			f.word(b[8:]), f.word(b[16:]), f.word(b[32:]), f.word(b[40:]), f.word(b[48:]),
		}
	}
	return segment{
		elf.ProgType(f.Uint32(b)), elf.ProgFlag(f.Uint32(b[24:])),
		f.word(b[4:]), f.word(b[8:]), f.word(b[16:]), f.word(b[20:]), f.word(b[28:]),
	}
}

// from returns the bytes from an address to the end of its segment, or of those that follow it with
// no gap. patchelf leaves a program's tables lying across two such segments.
func (f *File) from(address uint64, field string) ([]byte, error) {
	for i := range f.loads {
		if s := &f.loads[i]; address >= s.address && address-s.address < s.fileSize {
			start := s.offset + address - s.address
			for i++; i < len(f.loads) && f.loads[i].address == s.address+s.fileSize && f.loads[i].offset == s.offset+s.fileSize; i++ {
				s = &f.loads[i]
			}
			return f.content[start : s.offset+s.fileSize], nil
		}
	}
	return nil, damaged(field, "points outside the loaded segments")
}

func (f *File) sized(address, size uint64, field string) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	rest, err := f.from(address, field)
	if err != nil {
		return nil, err
	}
	if size > uint64(len(rest)) {
		return nil, damaged(field, "has a size that reaches past its segment")
	}
	return rest[:size], nil
}

// Constants yields the read-only segments, those most likely to hold string literals first.
func (f *File) Constants() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, flags := range []elf.ProgFlag{elf.PF_R, elf.PF_R | elf.PF_X} {
			for _, s := range slices.Backward(f.loads) {
				if s.flags == flags && s.fileSize > 0 && !yield(f.content[s.offset:s.offset+s.fileSize]) {
					return
				}
			}
		}
	}
}

// Spells reports whether the read-only segments hold the text.
func (f *File) Spells(text string) bool {
	for constants := range f.Constants() {
		if bytes.Contains(constants, []byte(text)) {
			return true
		}
	}
	return false
}
