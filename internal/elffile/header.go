// Package elffile gives zero-copy, bounds-checked views of shared objects, object files,
// archives and linker scripts. A view lives only as long as the bytes that it was made from.
package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
)

// ErrNotELF says that a file does not start with the ELF magic number.
var ErrNotELF = errors.New("not an ELF file")

// A FormatError names the field that makes a file unreadable.
type FormatError struct {
	Field, Problem string
}

func (e *FormatError) Error() string { return "damaged file: " + e.Field + " " + e.Problem }

func damaged(field, format string, arguments ...any) error {
	return &FormatError{field, fmt.Sprintf(format, arguments...)}
}

// IsELF reports whether content starts with the ELF magic number.
func IsELF(content []byte) bool { return bytes.HasPrefix(content, []byte(elf.ELFMAG)) }

// An Encoding is a file's word size and byte order. It is a concrete type, and not a
// binary.ByteOrder, so that reads are inlined.
type Encoding struct {
	Is64, BigEndian bool
}

func (e Encoding) uint16(b []byte) uint16 {
	if e.BigEndian {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

// Uint32 reads four bytes.
func (e Encoding) Uint32(b []byte) uint32 {
	if e.BigEndian {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (e Encoding) uint64(b []byte) uint64 {
	if e.BigEndian {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

func (e Encoding) word(b []byte) uint64 {
	if e.Is64 {
		return e.uint64(b)
	}
	return uint64(e.Uint32(b))
}

func (e Encoding) wordSize() int { return e.byClass(4, 8) }

func (e Encoding) byClass(for32, for64 int) int {
	if e.Is64 {
		return for64
	}
	return for32
}

// A Header is the part of an ELF file that says what it is for.
type Header struct {
	Encoding
	OSABI      elf.OSABI
	ABIVersion uint8
	Type       elf.Type
	Machine    elf.Machine
	Flags      uint32

	segments, sections table
	sectionNames       uint16
}

type table struct {
	offset           uint64
	entrySize, count uint16
}

// ParseHeader reads the ELF header alone.
func ParseHeader(content []byte) (Header, error) {
	if !IsELF(content) {
		return Header{}, ErrNotELF
	}
	if len(content) < elf.EI_NIDENT {
		return Header{}, damaged("e_ident", "is cut short")
	}
	class, order := elf.Class(content[elf.EI_CLASS]), elf.Data(content[elf.EI_DATA])
	if class != elf.ELFCLASS32 && class != elf.ELFCLASS64 {
		return Header{}, damaged("EI_CLASS", "is %d, neither 32-bit nor 64-bit", class)
	}
	if order != elf.ELFDATA2LSB && order != elf.ELFDATA2MSB {
		return Header{}, damaged("EI_DATA", "is %d, which is no byte order", order)
	}
	e := Encoding{Is64: class == elf.ELFCLASS64, BigEndian: order == elf.ELFDATA2MSB}
	if len(content) < e.byClass(52, 64) {
		return Header{}, damaged("the ELF header", "is cut short at %d bytes", len(content))
	}
	if content[elf.EI_VERSION] != 1 || e.Uint32(content[20:]) != 1 {
		return Header{}, damaged("e_version", "is not 1")
	}
	offsets := content[24+e.wordSize():]
	rest := offsets[2*e.wordSize():]
	return Header{
		Encoding:     e,
		OSABI:        elf.OSABI(content[elf.EI_OSABI]),
		ABIVersion:   content[elf.EI_ABIVERSION],
		Type:         elf.Type(e.uint16(content[16:])),
		Machine:      elf.Machine(e.uint16(content[18:])),
		Flags:        e.Uint32(rest),
		segments:     table{e.word(offsets), e.uint16(rest[6:]), e.uint16(rest[8:])},
		sections:     table{e.word(offsets[e.wordSize():]), e.uint16(rest[10:]), e.uint16(rest[12:])},
		sectionNames: e.uint16(rest[14:]),
	}, nil
}

// SameMachine reports whether code of the two files could run in one process.
func (h Header) SameMachine(other Header) bool {
	return h.Encoding == other.Encoding && h.Machine == other.Machine
}

// slice returns size bytes at offset, if content holds them.
func slice(content []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(content)) || size > uint64(len(content))-offset {
		return nil, false
	}
	return content[offset : offset+size], true
}

// A stringTable holds NUL-terminated strings.
type stringTable []byte

func (t stringTable) at(offset uint64) ([]byte, bool) {
	if offset >= uint64(len(t)) {
		return nil, false
	}
	name, _, terminated := bytes.Cut(t[offset:], []byte{0})
	return name, terminated
}

// holds compares without looking for the end of the stored string.
func (t stringTable) holds(offset uint32, name []byte) bool {
	end := uint64(offset) + uint64(len(name))
	return end < uint64(len(t)) && t[end] == 0 && bytes.Equal(t[offset:end], name)
}

// A nameBudget bounds the total length of the names taken from one table. Strings may share
// their tails, so without it a small file could name gigabytes.
type nameBudget int

func (t stringTable) budget() nameBudget { return nameBudget(16*len(t) + 1<<16) }

func (b *nameBudget) spend(name []byte) bool {
	*b -= nameBudget(len(name))
	return *b >= 0
}

// IsForLinux reports whether the OS ABI is one that Linux's files have.
func (h Header) IsForLinux() bool {
	return h.OSABI == elf.ELFOSABI_NONE || h.OSABI == elf.ELFOSABI_LINUX
}
