package elffile

import (
	"debug/elf"
	"strings"
)

// MutableVariables returns the names of an object file's variables, local ones too, that a running
// program can write. Constants that only need relocation are not among them.
func (s Sections) MutableVariables() []string {
	var variables []string
	names := s.sectionNameTable()
	for name, symbol := range s.Symbols() {
		if symbol.Type() != elf.STT_OBJECT && symbol.Type() != elf.STT_TLS {
			continue
		}
		home := s.at(uint32(symbol.Section))
		section, _ := names.at(uint64(home.name))
		if symbol.Section == elf.SHN_COMMON || home.flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(string(section), ".data.rel.ro") {
			variables = append(variables, string(name))
		}
	}
	return variables
}
