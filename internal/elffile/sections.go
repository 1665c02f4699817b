package elffile

import (
	"debug/elf"
	"iter"
)

// Sections is a file as a linker sees it. It serves only to explain findings, and a loader
// needs none of it, so absent or damaged section headers make it empty and are no error.
type Sections struct {
	Header
	content, entries []byte
}

// ParseSections reads the section headers of an object file or a linked file.
func ParseSections(content []byte) Sections {
	header, err := ParseHeader(content)
	s := Sections{Header: header, content: content}
	size := uint64(s.entrySize())
	if err != nil || header.sections.offset == 0 || uint64(header.sections.entrySize) != size {
		return s
	}
	count := uint64(header.sections.count)
	if first, ok := slice(content, header.sections.offset, size); ok && count == 0 {
		count = min(s.section(first).size, uint64(len(content))) // The count did not fit e_shnum.
	}
	s.entries, _ = slice(content, header.sections.offset, count*size)
	return s
}

type section struct {
	name, link, info uint32
	kind             elf.SectionType
	flags            elf.SectionFlag
	offset, size     uint64
}

func (s Sections) entrySize() int { return s.byClass(40, 64) }

func (s Sections) section(b []byte) section {
	w := s.wordSize()
	return section{
		name: s.Uint32(b), kind: elf.SectionType(s.Uint32(b[4:])), flags: elf.SectionFlag(s.word(b[8:])),
		offset: s.word(b[8+2*w:]), size: s.word(b[8+3*w:]), link: s.Uint32(b[8+4*w:]), info: s.Uint32(b[12+4*w:]),
	}
}

func (s Sections) at(index uint32) section {
	size := uint64(s.entrySize())
	if entry, ok := slice(s.entries, uint64(index)*size, size); ok {
		return s.section(entry)
	}
	return section{}
}

func (s Sections) bytes(of section) []byte {
	content, _ := slice(s.content, of.offset, of.size)
	return content
}

func (s Sections) find(matches func(section) bool) section {
	for b := s.entries; len(b) > 0; b = b[s.entrySize():] {
		if found := s.section(b); matches(found) {
			return found
		}
	}
	return section{}
}

// Comment returns the .comment section, where compilers and linkers sign their work.
func (s Sections) Comment() []byte { return s.named(".comment") }

func (s Sections) sectionNameTable() stringTable {
	index := uint32(s.sectionNames)
	if elf.SectionIndex(index) == elf.SHN_XINDEX {
		index = s.at(0).link
	}
	return stringTable(s.bytes(s.at(index)))
}

func (s Sections) named(name string) []byte {
	names := s.sectionNameTable()
	return s.bytes(s.find(func(c section) bool { return names.holds(c.name, []byte(name)) }))
}

// Symbols yields the named entries of the ordinary symbol table, which stripping removes.
func (s Sections) Symbols() iter.Seq2[[]byte, Symbol] {
	return func(yield func([]byte, Symbol) bool) {
		table := s.find(func(c section) bool { return c.kind == elf.SHT_SYMTAB })
		strings := stringTable(s.bytes(s.at(table.link)))
		names := NameReader{strings, strings.budget()}
		for b := s.bytes(table); len(b) >= s.symbolSize(); b = b[s.symbolSize():] {
			symbol := s.symbol(b)
			if name, err := names.Read(symbol); err != nil || len(name) > 0 && !yield(name, symbol) {
				return
			}
		}
	}
}
