package elffile

import (
	"bytes"
	"debug/elf"
	"slices"
)

// MaxDependencies is the most libraries that one file may name.
const MaxDependencies = 1 << 16

// Tags that package elf lacks.
const (
	tagRelr        elf.DynTag = 36
	tagAndroidRel  elf.DynTag = 0x6000000f
	tagAndroidRela elf.DynTag = 0x60000011
	tagAndroidRelr elf.DynTag = 0x6fffe000
)

// A Dependency is a DT_NEEDED, DT_FILTER or DT_AUXILIARY entry.
type Dependency struct {
	Name string
	Tag  elf.DynTag
}

// Dynamic is what the dynamic segment holds.
type Dynamic struct {
	SOName         string
	Dependencies   []Dependency
	RPath, RunPath string
	HasRunPath     bool
	Flags1         elf.DynFlag1
	// BindsNow marks a file linked with -z now, and Symbolic one that looks in itself first (-Bsymbolic).
	BindsNow, Symbolic bool
	// Initializers and Finalizers count the entries of DT_INIT_ARRAY and DT_FINI_ARRAY.
	Initializers, Finalizers uint64
	// HasRelr and HasAndroidPacking mark relocation formats that only some loaders read.
	HasRelr, HasAndroidPacking bool
	// VersionNeeds lists, by library, the versions that the file asks for.
	VersionNeeds []VersionNeed
	// VersionDefinitions lists the versions that the file offers.
	VersionDefinitions []Version
	// GOTSymbolStart and GOTSymbolEnd bound the symbols that MIPS binds without relocations.
	GOTSymbolStart, GOTSymbolEnd uint32

	strings        stringTable
	symbols        []byte
	symbolVersions []byte
	versions       []*Version
	gnuHash        gnuHash
	sysvHash       sysvHash
	relocations    [3]relocationTable
}

// tags holds the last value of each tag that is used, without the cost of a map.
type tags struct {
	present [tagSlots]bool
	values  [tagSlots]uint64
}

const tagSlots = 128

// slot folds the tags that are used into a small range, and gives all others the last slot.
func slot(tag elf.DynTag) int {
	switch {
	case 0 < tag && tag < 64:
		return int(tag)
	case elf.DT_VERSYM <= tag && tag <= elf.DT_MIPS_GOTSYM:
		return 64 + int(tag-elf.DT_VERSYM)
	}
	return tagSlots - 2 - slices.Index([]elf.DynTag{elf.DT_GNU_HASH, tagAndroidRel, tagAndroidRela, tagAndroidRelr}, tag)
}

func (t *tags) lookup(tag elf.DynTag) (uint64, bool) {
	return t.values[slot(tag)], t.present[slot(tag)]
}
func (t *tags) has(tag elf.DynTag) bool     { return t.present[slot(tag)] }
func (t *tags) value(tag elf.DynTag) uint64 { return t.values[slot(tag)] }

func (f *File) readDynamic(s segment) error {
	entries, err := f.from(s.address, "PT_DYNAMIC")
	if err != nil {
		return err
	}
	values := &tags{}
	named, err := f.readTags(entries, values)
	if err != nil {
		return err
	}
	if f.strings, err = f.sized(values.value(elf.DT_STRTAB), values.value(elf.DT_STRSZ), "DT_STRTAB"); err != nil {
		return err
	}
	if len(f.strings) > 0 && f.strings[len(f.strings)-1] != 0 {
		// Keeps every string terminated, so that a bounds check is all that a name needs.
		f.strings = f.strings[:bytes.LastIndexByte(f.strings, 0)+1]
	}
	if err := f.readNames(named); err != nil {
		return err
	}
	f.Flags1 = elf.DynFlag1(values.value(elf.DT_FLAGS_1))
	flags := elf.DynFlag(values.value(elf.DT_FLAGS))
	f.BindsNow = values.has(elf.DT_BIND_NOW) || flags&elf.DF_BIND_NOW != 0 || f.Flags1&elf.DF_1_NOW != 0
	f.Symbolic = values.has(elf.DT_SYMBOLIC) || flags&elf.DF_SYMBOLIC != 0
	f.Initializers = values.value(elf.DT_INIT_ARRAYSZ) / uint64(f.wordSize())
	f.Finalizers = values.value(elf.DT_FINI_ARRAYSZ) / uint64(f.wordSize())
	f.HasRelr = values.value(tagRelr) != 0
	f.HasAndroidPacking = values.value(tagAndroidRel)|values.value(tagAndroidRela)|values.value(tagAndroidRelr) != 0
	if f.Machine == elf.EM_MIPS {
		f.GOTSymbolStart, f.GOTSymbolEnd = uint32(values.value(elf.DT_MIPS_GOTSYM)), uint32(values.value(elf.DT_MIPS_SYMTABNO))
	}
	if address, ok := values.lookup(elf.DT_SYMTAB); ok {
		if f.symbols, err = f.from(address, "DT_SYMTAB"); err != nil {
			return err
		}
	}
	if err := f.readHashTable(values); err != nil {
		return err
	}
	if err := f.readVersions(values); err != nil {
		return err
	}
	return f.readRelocationTables(values)
}

type namedEntry struct {
	tag    elf.DynTag
	offset uint64
}

func (f *File) readTags(entries []byte, values *tags) ([]namedEntry, error) {
	const maxEntries = MaxDependencies + 256
	named := make([]namedEntry, 0, 8)
	size := 2 * f.wordSize()
	for count := 0; len(entries) >= size; entries, count = entries[size:], count+1 {
		if count > maxEntries {
			return nil, damaged("PT_DYNAMIC", "names more than the limit of %d libraries", MaxDependencies)
		}
		switch tag, value := elf.DynTag(f.word(entries)), f.word(entries[size/2:]); tag {
		case elf.DT_NULL:
			return named, nil
		case elf.DT_NEEDED, elf.DT_FILTER, elf.DT_AUXILIARY, elf.DT_SONAME, elf.DT_RPATH, elf.DT_RUNPATH:
			named = append(named, namedEntry{tag, value})
		default:
			values.present[slot(tag)], values.values[slot(tag)] = true, value
		}
	}
	// The zeros that follow a segment in memory end the list too.
	return named, nil
}

func (f *File) readNames(entries []namedEntry) error {
	budget := f.strings.budget()
	f.Dependencies = make([]Dependency, 0, len(entries))
	for _, entry := range entries {
		text, ok := f.strings.at(entry.offset)
		if !ok || !budget.spend(text) {
			return damaged(entry.tag.String(), "is not a string of DT_STRTAB")
		}
		switch name := string(text); entry.tag {
		case elf.DT_SONAME:
			f.SOName = name
		case elf.DT_RPATH:
			f.RPath = name
		case elf.DT_RUNPATH:
			f.RunPath, f.HasRunPath = name, true
		default:
			f.Dependencies = append(f.Dependencies, Dependency{name, entry.tag})
		}
	}
	return nil
}

// SameLink reports whether two files came from one link, though either may be stripped.
func (f *File) SameLink(other *File) bool {
	return f.HasDynamic && f.SameMachine(other.Header) && bytes.Equal(f.strings, other.strings)
}
