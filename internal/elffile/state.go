package elffile

import (
	"bytes"
	"debug/elf"
	"strconv"

	"rules_elfcheck/internal/prefix"
)

// IostreamInit is the variable that <iostream> gives every file, with a constructor that may run any number of times.
const IostreamInit = "_ZStL8__ioinit"

// IsCompilerMade tells the variables that a compiler adds by itself: for <iostream>, guards, exceptions and instrumentation.
func IsCompilerMade(name []byte) bool {
	return prefix.Any(name, IostreamInit, "_ZGV", "DW.ref.", ".L", "__gcov", "__llvm_", "__prof", "__asan", "___asan", "__odr_asan", "__sancov", "__unnamed_")
}

// IsState reports whether a symbol of an object file is a variable of the source that stays writable once it is loaded.
func (s Sections) IsState(name []byte, symbol Symbol) bool {
	if kind := symbol.Type(); kind != elf.STT_OBJECT && kind != elf.STT_TLS && kind != elf.STT_COMMON || IsCompilerMade(name) {
		return false
	}
	if symbol.Section >= elf.SHN_LORESERVE {
		return symbol.Section == elf.SHN_COMMON
	}
	home := s.at(uint32(symbol.Section))
	return home.flags&elf.SHF_WRITE != 0 && (home.kind == elf.SHT_PROGBITS || home.kind == elf.SHT_NOBITS) &&
		!bytes.HasPrefix(s.nameOf(home), []byte(".data.rel.ro"))
}

// HasConstructors reports whether an object file has constructors or destructors of its own. Those of
// an inline variable are in a group, and those of sanitizers and coverage have a priority up to 101.
func (s Sections) HasConstructors() bool {
	const lastReserved = 101
	found := s.find(func(c section) bool {
		if c.kind != elf.SHT_INIT_ARRAY && c.kind != elf.SHT_FINI_ARRAY || c.flags&elf.SHF_GROUP != 0 {
			return false
		}
		_, digits, _ := bytes.Cut(s.nameOf(c), []byte("_array."))
		priority, err := strconv.Atoi(string(digits))
		return err != nil || priority > lastReserved
	})
	return found.size > 0
}

func (s Sections) nameOf(of section) []byte {
	name, _ := s.sectionNameTable().at(uint64(of.name))
	return name
}
