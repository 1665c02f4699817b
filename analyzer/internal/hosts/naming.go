package hosts

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// spellings are the string literals of a host that could name a plugin.
type spellings struct {
	// symbols has the hashes of those that look like C names. A %s at either end of one is left out.
	symbols map[uint64]bool
	// paths have a slash, or end in .so.
	paths []string
}

var seed = maphash.MakeSeed()

func (s *spellings) has(symbol []byte) bool { return s.symbols[maphash.Bytes(seed, symbol)] }

// The classes of a byte. A string's class is the greatest of its bytes'.
const (
	inName = iota
	inPath
	inNeither
)

var classes = sync.OnceValue(func() (classes [256]uint8) {
	for c := range classes {
		switch {
		case c == '_' || c == '%' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9':
		case strings.ContainsRune("/.-+:", rune(c)):
			classes[c] = inPath
		default:
			classes[c] = inNeither
		}
	}
	return classes
})

func readSpellings(file *loader.File) *spellings {
	const shortest, longest = 4, 200
	found, classes := &spellings{symbols: map[uint64]bool{}}, classes()
	for data := range file.Literals() {
		// Most of a large file's constants are tables. Looking at every fourth byte passes over them quickly.
		for at := shortest - 1; at < len(data); at += shortest {
			if classes[data[at]] == inNeither {
				continue
			}
			start, end, class := at, at, uint8(inName)
			for ; start > 0 && classes[data[start-1]] != inNeither; start-- {
				class |= classes[data[start-1]]
			}
			for ; end < len(data) && classes[data[end]] != inNeither; end++ {
				class |= classes[data[end]]
			}
			text := data[start:end]
			switch at = end; {
			case len(text) < shortest || len(text) > longest || end == len(data) || data[end] != 0:
			case class == inName:
				found.symbols[maphash.Bytes(seed, bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("%s")), []byte("%s")))] = true
			case bytes.IndexByte(text, '/') >= 0 || bytes.HasSuffix(text, []byte(".so")):
				found.paths = append(found.paths, string(text))
			}
		}
	}
	return found
}

// names reports whether a host's literals spell the plugin's entry symbol, its folder or its file.
func (f *Finder) names(host *loader.File, plugin *Subject, exactly bool) bool {
	if f.spellsEntry(host, plugin.ELF, exactly) {
		return true
	}
	// The last two folders, such as dovecot/modules, are the same wherever the tree is installed.
	folder := "/" + plugin.Path.Dir().Dir().Base() + "/" + plugin.Path.Dir().Base()
	isTelling := !f.isInSystemFolder(plugin, plugin.Path) && !isCommonFolder(plugin.Path.Dir().Base())
	return slices.ContainsFunc(f.spellings.Get(host, readSpellings).paths, func(path string) bool {
		return isTelling && strings.Contains("/"+path+"/", folder+"/") || strings.HasSuffix("/"+path, "/"+plugin.Path.Base())
	})
}

// spellsEntry looks for one of the plugin's exports: whole or, unless exactly is set, by its start or its end, as with
// Java_ and %s_qdisc_util. An exact one must be no plain word, which any large program might hold.
func (f *Finder) spellsEntry(host, plugin *loader.File, exactly bool) bool {
	spelled := f.spellings.Get(host, readSpellings)
	// A plugin has few exports. A library with tens of thousands is not read to its end for each possible host.
	left := 16384
	for name := range plugin.Exports() {
		if left--; left < 0 {
			break
		}
		if prefix.Any(name, "_Z", "__") || isOfAnyFile(name) {
			continue
		}
		if spelled.has(name) && (!exactly || bytes.ContainsAny(name[1:], "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
			return true
		}
		for i, c := range name {
			if c == '_' && !exactly && (spelled.has(name[:i+1]) || spelled.has(name[i:])) {
				return true
			}
		}
	}
	return false
}

func isOfAnyFile(symbol []byte) bool {
	switch string(symbol) {
	case "_init", "_fini", "_end", "_edata", "main":
		return true
	}
	return false
}

// nearness counts the folders that two paths share.
func nearness(a, b filetree.Path) (shared int) {
	for i := 0; i < min(len(a.Name), len(b.Name)) && a.Name[i] == b.Name[i]; i++ {
		if a.Name[i] == '/' {
			shared++
		}
	}
	return shared
}

func isCommonFolder(name string) bool {
	return slices.Contains([]string{"", ".", "usr", "local", "opt", "bin", "sbin", "lib", "lib32", "lib64", "libexec"}, name) || strings.Contains(name, "-linux-")
}

// isNear tells a plugin that lies below a program's own folder, or below lib/NAME for a program of that name.
func isNear(program, plugin filetree.Path) bool {
	folder := plugin.Dir().Real()
	if home := program.Dir(); strings.HasPrefix(folder.Name, home.Name+"/") && !isCommonFolder(home.Base()) {
		return true
	}
	name := strings.ToLower(program.Base())
	for ; folder.Name != "/" && folder.Name != "."; folder = folder.Dir() {
		if isCommonFolder(folder.Dir().Base()) && !isCommonFolder(folder.Base()) {
			return len(folder.Base()) > 2 && strings.HasPrefix(name, strings.ToLower(folder.Base()))
		}
	}
	return false
}

// withRuntime gives a launcher the library that it opens for itself before any plugin, as java does libjvm.so.
// That library is one whose name the launcher spells, that is installed with it, and that opens libraries in turn.
func (f *Finder) withRuntime(s *Subject) *Subject {
	home := s.Process.Program.Path.Real().Dir().Dir()
	if isCommonFolder(home.Base()) {
		return s
	}
	for _, part := range hostParts(s) {
		for _, spelled := range f.spellings.Get(part.File, readSpellings).paths {
			name := spelled[strings.LastIndexByte(spelled, '/')+1:]
			if !callsLoader(part) || !strings.HasPrefix(name, "lib") || !strings.HasSuffix(name, ".so") || strings.Contains(name, "%") {
				continue
			}
			for _, library := range f.installed.Get(home.Join(name), findInstalled) {
				hosted := f.placed(s, placement{library: library})
				loads := hosted.HostLibrary != nil && len(hosted.Process.Host.Problems) == 0
				if loads && hosted.Process.Faults() < s.Process.Faults() && callsLoader(hosted.HostLibrary) {
					return hosted
				}
			}
		}
	}
	return s
}

// findInstalled looks for the library HOME/NAME in the folders of HOME that hold libraries.
func findInstalled(library filetree.Path) (found []filetree.Path) {
	for _, folders := range []string{"lib*/", "lib*/*/", "lib*/*/*/", "*/lib/*/*/"} {
		found = append(found, filetree.Glob(library.Dir(), folders+library.Base())...)
	}
	return found
}
