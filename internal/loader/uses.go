package loader

import (
	"bytes"
	"slices"

	"rules_elfcheck/internal/elffile"
)

// Uses returns how the file's relocations name each dynamic symbol, by its index. Unlike References,
// it covers the file's own exports. It reads all the relocations again at each call.
func (f *File) Uses(libcKind LibcKind) []Use {
	uses, _ := new(references).readUses(f.File, libcKind, nil)
	return uses
}

// Copies reports whether one of the uses is a copy relocation.
func (u Use) Copies() bool { return u&useCopy != 0 }

// Copies reports whether the file has a copy relocation for a name.
func (f *File) Copies(libcKind LibcKind, name elffile.Name) bool {
	return slices.ContainsFunc(f.referencesFor(libcKind).ordered, func(r Reference) bool {
		return r.use.Copies() && bytes.Equal(r.Name.Text, name.Text)
	})
}

// Needs returns the objects that it names directly.
func (o *Object) Needs() []*Object { return o.needs }
