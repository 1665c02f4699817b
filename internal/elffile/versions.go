package elffile

import "debug/elf"

const (
	versionHidden = 0x8000
	// maxVersions is what a 15-bit index can number.
	maxVersions = 0x7fff

	versionFlagBase = 1
	versionFlagWeak = 2
)

// A Version is a symbol version that a file defines or needs.
type Version struct {
	Name string
	Hash uint32
	// Library, Weak and Exact are set for a need. An exact one takes no unversioned definition.
	Library     string
	Weak, Exact bool

	index uint16
}

// Equals compares as glibc does: by hash and name.
func (v *Version) Equals(other *Version) bool { return v.Hash == other.Hash && v.Name == other.Name }

// A VersionNeed lists the versions that a file needs of one library.
type VersionNeed struct {
	Library  string
	Versions []Version
}

// A SymbolVersion is an entry of DT_VERSYM.
type SymbolVersion struct {
	// Version is nil for a symbol without one.
	*Version
	Index uint16
	// Hidden marks name@VERSION, as against name@@VERSION.
	Hidden bool
}

// HasVersions reports whether the file's symbols carry versions.
func (f *File) HasVersions() bool { return f.symbolVersions != nil && len(f.versions) > 0 }

// SymbolVersion returns the version of the dynamic symbol at index.
func (f *File) SymbolVersion(index uint32) SymbolVersion {
	if 2*uint64(index)+2 > uint64(len(f.symbolVersions)) {
		return SymbolVersion{}
	}
	entry := f.uint16(f.symbolVersions[2*uint64(index):])
	version := SymbolVersion{Index: entry &^ versionHidden, Hidden: entry&versionHidden != 0}
	if int(version.Index) < len(f.versions) {
		version.Version = f.versions[version.Index]
	}
	return version
}

// A versionReader walks the linked lists of the version tables, within one budget for all.
type versionReader struct {
	*File
	field   string
	entries int
	budget  nameBudget
}

func (f *File) readVersions(values *tags) (err error) {
	if address, ok := values.lookup(elf.DT_VERSYM); ok {
		if f.symbolVersions, err = f.from(address, "DT_VERSYM"); err != nil {
			return err
		}
	}
	r := versionReader{File: f, budget: f.strings.budget()}
	if address, ok := values.lookup(elf.DT_VERNEED); ok {
		r.field = "DT_VERNEED"
		if err := r.readNeeds(address); err != nil {
			return err
		}
	}
	if address, ok := values.lookup(elf.DT_VERDEF); ok {
		r.field = "DT_VERDEF"
		if err := r.readDefinitions(address); err != nil {
			return err
		}
	}
	for _, need := range f.VersionNeeds {
		f.indexVersions(need.Versions)
	}
	f.indexVersions(f.VersionDefinitions)
	return nil
}

func (f *File) indexVersions(versions []Version) {
	for i := range versions {
		index := int(versions[i].index)
		if missing := index + 1 - len(f.versions); missing > 0 {
			f.versions = append(f.versions, make([]*Version, missing)...)
		}
		if index > 1 {
			f.versions[index] = &versions[i]
		}
	}
}

// list calls visit on each entry of a list whose entries end with the offset of the next.
func (r *versionReader) list(b []byte, offset uint32, size int, visit func(entry []byte) error) error {
	for {
		if uint64(offset)+uint64(size) > uint64(len(b)) {
			return damaged(r.field, "reaches past its segment")
		}
		if r.entries++; r.entries > 2*maxVersions {
			return damaged(r.field, "has more than the limit of %d versions", maxVersions)
		}
		b = b[offset:]
		if err := visit(b); err != nil {
			return err
		}
		if offset = r.Uint32(b[size-4:]); offset == 0 {
			return nil
		}
	}
}

func (r *versionReader) name(field []byte) (string, error) {
	name, ok := r.strings.at(uint64(r.Uint32(field)))
	if !ok || !r.budget.spend(name) {
		return "", damaged(r.field, "has a name that is not a string of DT_STRTAB")
	}
	return string(name), nil
}

func (r *versionReader) readNeeds(address uint64) error {
	table, err := r.from(address, r.field)
	if err != nil {
		return err
	}
	return r.list(table, 0, 16, func(entry []byte) error {
		if r.uint16(entry) != 1 {
			return damaged(r.field, "has an entry of an unknown revision")
		}
		library, err := r.name(entry[4:])
		if err != nil {
			return err
		}
		need := VersionNeed{Library: library, Versions: make([]Version, 0, min(r.uint16(entry[2:]), 32))}
		err = r.list(entry, r.Uint32(entry[8:]), 16, func(aux []byte) error {
			name, err := r.name(aux[8:])
			index := r.uint16(aux[6:])
			need.Versions = append(need.Versions, Version{
				Name: name, Hash: r.Uint32(aux), Library: library, index: index &^ versionHidden,
				Weak: r.uint16(aux[4:])&versionFlagWeak != 0, Exact: index&versionHidden != 0,
			})
			return err
		})
		r.VersionNeeds = append(r.VersionNeeds, need)
		return err
	})
}

func (r *versionReader) readDefinitions(address uint64) error {
	table, err := r.from(address, r.field)
	if err != nil {
		return err
	}
	return r.list(table, 0, 20, func(entry []byte) error {
		aux, ok := slice(entry, uint64(r.Uint32(entry[12:])), 8)
		if !ok {
			return damaged(r.field, "reaches past its segment")
		}
		name, err := r.name(aux)
		index := r.uint16(entry[4:]) &^ versionHidden
		if r.uint16(entry[2:])&versionFlagBase != 0 {
			index = 1
		}
		r.VersionDefinitions = append(r.VersionDefinitions, Version{Name: name, Hash: r.Uint32(entry[8:]), index: index})
		return err
	})
}
