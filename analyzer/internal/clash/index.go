// Package clash finds what loads, and then collides: a variable, a library or an OpenMP runtime
// that one process holds twice.
package clash

import (
	"slices"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
)

// An Index finds the few pairs of files that have a name in common, without comparing every pair
// of every process. The zero Index is ready, and safe for concurrent use.
//
// The first file to bring a name owns it. Each later one only notes that owner, so two files share
// a name only if one is the other's owner, or they have an owner in common.
type Index struct {
	mutex sync.Mutex
	// ownerOf maps a name's hash to the number of its owner.
	ownerOf map[uint32]int32
	entries map[*loader.File]*entry

	variables                  memo.Map[*loader.File, []uint64]
	duplicates                 memo.Map[[2]*loader.File, []duplicate]
	registrations, openMPCalls selection
}

// A selection remembers, for each file, its references of one sort.
type selection struct {
	byFile memo.Map[*loader.File, []*loader.Reference]
}

func (s *selection) of(file *loader.File, libcKind loader.LibcKind, matches func(name []byte) bool) []*loader.Reference {
	return s.byFile.Get(file, func(file *loader.File) (selected []*loader.Reference) {
		references, _ := file.References(libcKind)
		for i := range references {
			if matches(references[i].Name.Text) {
				selected = append(selected, &references[i])
			}
		}
		return selected
	})
}

// An entry does not change once it is in the index.
type entry struct {
	number int32
	owners []int32
}

// A pair is two objects of one process, in the order of lookup.
type pair struct{ first, second *loader.Object }

// hashesOf covers the names of a file's variables, and the name that all versions of its library share.
func hashesOf(file *loader.File) (hashes []uint32) {
	for _, hash := range file.Variables() {
		hashes = append(hashes, hash)
	}
	if stem := loader.Stem(file.SOName); stem != "" {
		hashes = append(hashes, elffile.NewName([]byte(stem)).Hash()&^1) // Those of variables are odd.
	}
	return hashes
}

// add needs the lock.
func (x *Index) add(file *loader.File, hashes []uint32) *entry {
	if known := x.entries[file]; known != nil {
		return known
	}
	e := &entry{number: int32(len(x.entries))}
	for _, hash := range hashes {
		if owner, isOwned := x.ownerOf[hash]; !isOwned {
			x.ownerOf[hash] = e.number
		} else if owner != e.number {
			e.owners = append(e.owners, owner)
		}
	}
	slices.Sort(e.owners)
	e.owners = slices.Clone(slices.Compact(e.owners))
	x.entries[file] = e
	return e
}

func (x *Index) entriesOf(objects []*loader.Object, entries []*entry) []*entry {
	x.mutex.Lock()
	for _, object := range objects {
		entries = append(entries, x.entries[object.File])
	}
	x.mutex.Unlock()
	// The files are read outside the lock.
	var unlisted [][]uint32
	count := 0
	for i, object := range objects {
		if entries[i] == nil {
			hashes := hashesOf(object.File)
			unlisted, count = append(unlisted, hashes), count+len(hashes)
		}
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.entries == nil {
		x.entries, x.ownerOf = map[*loader.File]*entry{}, make(map[uint32]int32, count)
	}
	for i, object := range objects {
		if entries[i] == nil {
			entries[i], unlisted = x.add(object.File, unlisted[0]), unlisted[1:]
		}
	}
	return entries
}

// maxRivals bounds the earlier objects that each is compared with for one owner, so that a process with
// thousands of copies takes linear time. The first of them is the one that the loader binds to.
const maxRivals = 8

// pairs returns the objects that may share a name, where this step of loading brought in the second.
func (x *Index) pairs(process *loader.Process) (pairs []pair) {
	objects := process.Objects
	entries := x.entriesOf(objects, make([]*entry, 0, 64))
	// A claim has an owner's number in its upper half, and an object's place in its lower one.
	claims := make([]int64, 0, 256)
	for place, e := range entries {
		for _, owner := range e.owners {
			claims = append(claims, int64(owner)<<32|int64(place))
		}
	}
	if len(claims) == 0 {
		return nil
	}
	for place, e := range entries {
		claims = append(claims, int64(e.number)<<32|int64(place))
	}
	slices.Sort(claims)
	var places [][2]int32
	firstNew, start := int32(len(objects)-len(process.New())), 0
	for i, claim := range claims {
		if claim>>32 != claims[start]>>32 {
			start = i
		}
		for _, earlier := range claims[start:min(i, start+maxRivals)] {
			if int32(claim) >= firstNew {
				places = append(places, [2]int32{int32(earlier), int32(claim)})
			}
		}
	}
	slices.SortFunc(places, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	for _, both := range slices.Compact(places) {
		pairs = append(pairs, pair{objects[both[0]], objects[both[1]]})
	}
	return pairs
}
