package runtimes

import (
	"debug/elf"
	"errors"
	"path"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// maxScriptDepth ends linker scripts that name each other.
const maxScriptDepth = 4

// A Library is what a linker makes of one input: an archive, a shared object, or the several
// files that a linker script names.
type Library struct {
	Shared   []*loader.File
	archives []*indexedArchive
}

type indexedArchive struct {
	*elffile.Archive
	header elffile.Header
}

// A Reader opens libraries as a linker would.
type Reader struct {
	Files *loader.Files
	// Folders are searched for what a linker script names.
	Folders []filetree.Path
}

// Read opens an archive, a shared object or a linker script.
func (r Reader) Read(location filetree.Path) (*Library, error) {
	library := &Library{}
	return library, r.read(library, location, map[*loader.File]bool{}, 0)
}

func (r Reader) read(into *Library, location filetree.Path, seen map[*loader.File]bool, depth int) error {
	file, err := r.Files.Open(location)
	if err != nil || seen[file] {
		return err
	}
	seen[file] = true
	if !errors.Is(file.Err, elffile.ErrNotELF) {
		if file.Err == nil && !file.HasDynamic {
			return errNotLibrary
		}
		if file.Err == nil {
			into.Shared = append(into.Shared, file)
		}
		return file.Err
	}
	archive, err := elffile.ParseArchive(file.Bytes)
	if err == nil {
		into.archives = append(into.archives, &indexedArchive{archive, firstHeader(archive)})
	}
	if !errors.Is(err, elffile.ErrNotArchive) {
		return err
	}
	inputs := elffile.ScriptInputs(file.Bytes)
	if len(inputs) == 0 || depth == maxScriptDepth {
		return errNotLibrary
	}
	for _, input := range inputs {
		if found := r.Find(location.Dir(), input); !found.IsZero() {
			_ = r.read(into, found, seen, depth+1) // What cannot be read defines nothing.
		}
	}
	return nil
}

var errNotLibrary = errors.New("not a shared object, an archive or a linker script")

func firstHeader(archive *elffile.Archive) elffile.Header {
	for member := range archive.Members() {
		if header, err := elffile.ParseHeader(member.Content); err == nil {
			return header
		}
	}
	return elffile.Header{}
}

// Find resolves -lNAME, -l:FILE or a path, looking first in near if that is set. A path is tried
// by its last element first, since a script's absolute paths may be meant inside a sysroot.
func (r Reader) Find(near filetree.Path, input string) filetree.Path {
	names := []string{path.Base(input)}
	if file, ok := strings.CutPrefix(input, "-l:"); ok {
		names = []string{file}
	} else if stem, ok := strings.CutPrefix(input, "-l"); ok {
		names = []string{"lib" + stem + ".so", "lib" + stem + ".a"}
	}
	folders := r.Folders
	if !near.IsZero() {
		folders = append([]filetree.Path{near}, folders...)
	}
	for _, folder := range folders {
		if found := firstExisting([]filetree.Path{folder}, []string{""}, names); !found.IsZero() {
			return found
		}
	}
	if exact := (filetree.Path{Tree: near.Tree, Name: input}); !near.IsZero() && path.IsAbs(input) && exact.Exists() {
		return exact
	}
	return filetree.Path{}
}

// Header returns that of the library's first file.
func (l *Library) Header() elffile.Header {
	switch {
	case len(l.Shared) > 0:
		return l.Shared[0].Header
	case len(l.archives) > 0:
		return l.archives[0].header
	}
	return elffile.Header{}
}

// Suits reports whether the library can be linked into a file of that machine and C library.
func (l *Library) Suits(header elffile.Header, libcKind loader.LibcKind) bool {
	for _, file := range l.Shared {
		if own, known := loader.LibcKindOf(file.File); !loader.Compatible(file.Header, header) || known && own != libcKind {
			return false
		}
	}
	for _, archive := range l.archives {
		if archive.header.Machine != elf.EM_NONE && !archive.header.SameMachine(header) {
			return false
		}
	}
	return true
}

// A definition is where a library keeps a symbol: in a shared object, or in an archive's member.
type definition struct {
	shared  *loader.File
	archive *indexedArchive
	member  uint64
}

// definitions returns those of the wanted symbols that a link against the library would resolve.
func (l *Library) definitions(wanted map[string]elffile.Name) map[string]definition {
	found := map[string]definition{}
	var hasLength [256]bool // Spares hashing most of an index.
	for name := range wanted {
		hasLength[uint8(len(name))] = true
	}
	for _, archive := range l.archives {
		for name, member := range archive.Index() {
			if !hasLength[uint8(len(name))] {
				continue
			}
			if _, ok := wanted[string(name)]; ok {
				found[string(name)] = definition{archive: archive, member: member}
			}
		}
	}
	for _, file := range l.Shared {
		for text, name := range wanted {
			if linksTo(file, name) {
				found[text] = definition{shared: file}
			}
		}
	}
	return found
}

// linksTo is false for a symbol of a retired version, which only old files can still bind to.
func linksTo(file *loader.File, name elffile.Name) (found bool) {
	file.Lookup(name, func(index uint32, symbol elffile.Symbol) bool {
		found = symbol.Defined() && !symbol.Hidden() && symbol.Binding() != elf.STB_LOCAL && !file.SymbolVersion(index).Hidden
		return !found
	})
	return found
}

func hashNames(symbols []string) map[string]elffile.Name {
	names := make(map[string]elffile.Name, len(symbols))
	for _, symbol := range symbols {
		names[symbol] = elffile.NewName([]byte(symbol))
	}
	return names
}

// Defines returns those of the symbols that a link against the library would resolve.
func (l *Library) Defines(symbols []string) []string {
	var defined []string
	for symbol := range l.definitions(hashNames(symbols)) {
		defined = append(defined, symbol)
	}
	return defined
}

// leftUndefined returns what the members that a definition pulls in need from elsewhere.
func (d definition) leftUndefined(index map[string]uint64) []string {
	var needs []string
	pulled := map[uint64]bool{d.member: true}
	for queue := []uint64{d.member}; len(queue) > 0; queue = queue[1:] {
		member, _ := d.archive.MemberAt(queue[0])
		for name, symbol := range elffile.ParseSections(member.Content).Symbols() {
			if symbol.Defined() || symbol.Binding() != elf.STB_GLOBAL {
				continue
			}
			if next, ok := index[string(name)]; !ok {
				needs = append(needs, string(name))
			} else if !pulled[next] {
				pulled[next], queue = true, append(queue, next)
			}
		}
	}
	return needs
}

func (a *indexedArchive) members() map[string]uint64 {
	index := map[string]uint64{}
	for name, member := range a.Index() {
		index[string(name)] = member
	}
	return index
}
