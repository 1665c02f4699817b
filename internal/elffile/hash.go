package elffile

import (
	"debug/elf"
	"iter"
)

// A Name is a symbol name, hashed once for lookups in many files.
type Name struct {
	Text []byte
	hash uint32
}

// NewName hashes text, which it keeps.
func NewName(text []byte) Name {
	hash := uint32(5381)
	rest := text
	// Four bytes a step, since the steps cannot overlap and C++ names are long.
	for ; len(rest) >= 4; rest = rest[4:] {
		hash = hash*(33*33*33*33) + uint32(rest[0])*(33*33*33) + uint32(rest[1])*(33*33) + uint32(rest[2])*33 + uint32(rest[3])
	}
	for _, c := range rest {
		hash = hash*33 + uint32(c)
	}
	return Name{text, hash}
}

func (n Name) String() string { return string(n.Text) }

// Hash returns the name's hash for DT_GNU_HASH.
func (n Name) Hash() uint32 { return n.hash }

func (n Name) sysvHash() uint32 {
	var hash uint32
	for _, c := range n.Text {
		hash = hash<<4 + uint32(c)
		hash ^= hash >> 24 & 0xf0
	}
	return hash & 0x0fffffff
}

type gnuHash struct {
	bloom, buckets, chains        []byte
	firstSymbol, shift, bloomMask uint32
}

type sysvHash struct {
	buckets, chains []byte
	entrySize       int
}

func (f *File) readHashTable(values *tags) error {
	if address, ok := values.lookup(elf.DT_GNU_HASH); ok {
		return f.readGNUHash(address)
	}
	if address, ok := values.lookup(elf.DT_HASH); ok {
		return f.readSysvHash(address)
	}
	return nil
}

func (f *File) readGNUHash(address uint64) error {
	b, err := f.from(address, "DT_GNU_HASH")
	if err != nil {
		return err
	}
	if len(b) < 16 {
		return damaged("DT_GNU_HASH", "is cut short")
	}
	bloomWords := f.Uint32(b[8:])
	bloomEnd := 16 + uint64(bloomWords)*uint64(f.wordSize())
	bucketsEnd := bloomEnd + 4*uint64(f.Uint32(b))
	if bucketsEnd > uint64(len(b)) {
		return damaged("DT_GNU_HASH", "reaches past its segment")
	}
	if bloomWords == 0 || bloomWords&(bloomWords-1) != 0 {
		return damaged("DT_GNU_HASH", "has a filter whose size is not a power of two")
	}
	f.gnuHash = gnuHash{b[16:bloomEnd], b[bloomEnd:bucketsEnd], b[bucketsEnd:], f.Uint32(b[4:]), f.Uint32(b[12:]), bloomWords - 1}
	return nil
}

func (f *File) readSysvHash(address uint64) error {
	b, err := f.from(address, "DT_HASH")
	if err != nil {
		return err
	}
	f.sysvHash.entrySize = 4
	if f.Machine == elf.EM_S390 && f.Is64 {
		f.sysvHash.entrySize = 8
	}
	size := uint64(f.sysvHash.entrySize)
	if uint64(len(b)) < 2*size {
		return damaged("DT_HASH", "is cut short")
	}
	bucketsEnd := (2 + uint64(f.sysvEntry(b, 0))) * size
	chainsEnd := bucketsEnd + uint64(f.sysvEntry(b, 1))*size
	if chainsEnd > uint64(len(b)) {
		return damaged("DT_HASH", "reaches past its segment")
	}
	f.sysvHash.buckets, f.sysvHash.chains = b[2*size:bucketsEnd], b[bucketsEnd:chainsEnd]
	return nil
}

func (f *File) sysvEntry(entries []byte, index uint32) uint32 {
	if f.sysvHash.entrySize == 8 {
		return uint32(f.uint64(entries[8*uint64(index):]))
	}
	return f.Uint32(entries[4*uint64(index):])
}

// HasHashTable reports whether the file has a way to export symbols.
func (f *File) HasHashTable() bool { return f.gnuHash.bloom != nil || f.sysvHash.entrySize != 0 }

func (f *File) hashes(index uint32) bool {
	return len(f.gnuHash.buckets) > 0 && index >= f.gnuHash.firstSymbol || len(f.sysvHash.buckets) > 0
}

// MayHave is a quick test that is never false for a name that Lookup would find.
func (f *File) MayHave(name Name) bool {
	h := &f.gnuHash
	if len(h.buckets) == 0 {
		return len(f.sysvHash.buckets) > 0
	}
	second := name.hash >> (h.shift % 32)
	if f.Is64 {
		word := f.uint64(h.bloom[8*uint64(name.hash/64&h.bloomMask):])
		return word>>(name.hash%64)&(word>>(second%64))&1 != 0
	}
	word := f.Uint32(h.bloom[4*uint64(name.hash/32&h.bloomMask):])
	return word>>(name.hash%32)&(word>>(second%32))&1 != 0
}

// Lookup calls visit for each entry with that name which the hash table reaches, in the
// loader's order, until it returns false.
func (f *File) Lookup(name Name, visit func(index uint32, symbol Symbol) bool) {
	if len(f.gnuHash.buckets)+len(f.sysvHash.buckets) == 0 {
		return
	}
	goOn := func(index uint32) bool {
		symbol, ok := f.Symbol(index)
		return !ok || !f.strings.holds(symbol.name, name.Text) || visit(index, symbol)
	}
	if h := &f.gnuHash; len(h.buckets) > 0 {
		index := f.Uint32(h.buckets[4*uint64(name.hash%uint32(len(h.buckets)/4)):])
		if index == 0 || index < h.firstSymbol {
			return
		}
		for at := 4 * uint64(index-h.firstSymbol); at+4 <= uint64(len(h.chains)); at, index = at+4, index+1 {
			hash := f.Uint32(h.chains[at:])
			if hash|1 == name.hash|1 && !goOn(index) || hash&1 != 0 {
				return
			}
		}
		return
	}
	h := &f.sysvHash
	count := uint32(len(h.chains) / h.entrySize)
	index := f.sysvEntry(h.buckets, name.sysvHash()%uint32(len(h.buckets)/h.entrySize))
	for steps := count; index != 0 && index < count && steps > 0 && goOn(index); steps-- {
		index = f.sysvEntry(h.chains, index)
	}
}

// hashedRange returns the indexes that the hash table covers.
func (f *File) hashedRange() (start, end uint32) {
	h := &f.gnuHash
	if len(h.buckets) == 0 {
		return 1, uint32(len(f.sysvHash.chains) / max(f.sysvHash.entrySize, 1))
	}
	// Linkers sort the symbols by bucket, so the last chain starts in the last bucket that is used.
	for at := len(h.buckets) - 4; at >= 0 && end == 0; at -= 4 {
		end = f.Uint32(h.buckets[at:])
	}
	if end == 0 || end < h.firstSymbol {
		return 0, 0
	}
	for at := 4 * uint64(end-h.firstSymbol); at+4 <= uint64(len(h.chains)); at += 4 {
		if end++; f.Uint32(h.chains[at:])&1 != 0 {
			break
		}
	}
	return h.firstSymbol, end
}

// Exports yields the names of the defined, non-local symbols that the hash table covers.
// It reads the whole table, so it is for explaining a finding, not for finding one.
func (f *File) Exports() iter.Seq2[[]byte, Symbol] {
	return func(yield func([]byte, Symbol) bool) {
		names := f.Names()
		for index, end := f.hashedRange(); index < end; index++ {
			symbol, ok := f.Symbol(index)
			if !ok {
				return
			}
			if !symbol.Defined() || symbol.Binding() == elf.STB_LOCAL {
				continue
			}
			if name, err := names.Read(symbol); err != nil || !yield(name, symbol) {
				return
			}
		}
	}
}

// FirstImport returns the first of the file's undefined symbols, weak ones aside, that has one of the names.
func (f *File) FirstImport(names ...string) string {
	// A GNU hash table has the undefined symbols before those that it covers.
	end := f.gnuHash.firstSymbol
	if len(f.gnuHash.buckets) == 0 {
		_, end = f.hashedRange()
	}
	for index := uint32(1); index < end; index++ {
		symbol, ok := f.Symbol(index)
		if !ok {
			break
		}
		for _, name := range names {
			if f.strings[symbol.name] == name[0] && f.strings.holds(symbol.name, []byte(name)) && !symbol.Defined() && symbol.Binding() == elf.STB_GLOBAL {
				return name
			}
		}
	}
	return ""
}
