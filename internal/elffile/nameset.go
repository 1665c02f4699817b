package elffile

import "iter"

// A NameSet holds symbol names, to be looked for in many files at once.
type NameSet struct {
	byHash map[uint32][]Name
	// filter has a bit for each hash, and rules out nearly every other.
	filter [1 << 12]uint64
}

// NewNameSet hashes the names.
func NewNameSet(names iter.Seq[string]) *NameSet {
	s := &NameSet{byHash: map[uint32][]Name{}}
	for text := range names {
		name := NewName([]byte(text))
		s.byHash[name.hash|1] = append(s.byHash[name.hash|1], name)
		word, bit := s.place(name.hash)
		*word |= bit
	}
	return s
}

func (s *NameSet) place(hash uint32) (word *uint64, bit uint64) {
	return &s.filter[hash>>7%uint32(len(s.filter))], 1 << (hash >> 1 % 64)
}

// Candidates yields the names of the set that the file may define. A GNU hash table has each export's hash,
// so no name of the file is read.
func (s *NameSet) Candidates(f *File) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		yieldAll := func(names []Name) bool {
			for _, name := range names {
				if !yield(name) {
					return false
				}
			}
			return true
		}
		if len(f.gnuHash.buckets) == 0 {
			for _, names := range s.byHash {
				if !f.HasHashTable() || !yieldAll(names) {
					return
				}
			}
			return
		}
		start, end := f.hashedRange()
		chains := f.gnuHash.chains
		for chains = chains[:min(4*uint64(end-start), uint64(len(chains)))]; len(chains) >= 4; chains = chains[4:] {
			hash := f.Uint32(chains)
			if word, bit := s.place(hash); *word&bit != 0 && !yieldAll(s.byHash[hash|1]) {
				return
			}
		}
	}
}

// Literals yields the read-only data that holds string literals. The names of the file's own symbols are not among them.
func (f *File) Literals() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if data := ParseSections(f.content).named(".rodata"); data != nil {
			yield(data)
			return
		}
		for data := range f.Constants() {
			// Both are parts of the file's content, so their capacities tell where they start.
			if at := cap(data) - cap(f.strings); 0 <= at && at+len(f.strings) <= len(data) {
				data = data[at+len(f.strings):]
			}
			if !yield(data) {
				return
			}
		}
	}
}
