package hosts

import (
	"bytes"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// spellings are the string literals of a host that could name a plugin.
type spellings struct {
	// symbols look like C names. A %s at either end of one is left out.
	symbols map[string]bool
	// paths have a slash, or end in .so.
	paths []string
}

func readSpellings(file *loader.File) *spellings {
	const shortest, longest = 4, 200
	found := &spellings{symbols: map[string]bool{}}
	for data := range file.Literals() {
		start, isName := 0, true
		for end, c := range data {
			switch {
			case c == '_' || c == '%' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9':
				continue
			case c == '/' || c == '.' || c == '-' || c == '+' || c == ':':
				isName = false
				continue
			case c != 0 || end-start < shortest || end-start > longest:
			case isName:
				found.symbols[strings.TrimSuffix(strings.TrimPrefix(string(data[start:end]), "%s"), "%s")] = true
			case bytes.IndexByte(data[start:end], '/') >= 0 || bytes.HasSuffix(data[start:end], []byte(".so")):
				found.paths = append(found.paths, string(data[start:end]))
			}
			start, isName = end+1, true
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
	spelled := f.spellings.Get(host, readSpellings).symbols
	for name := range plugin.Exports() {
		if prefix.Any(name, "_Z", "__") || slices.Contains([]string{"_init", "_fini", "_end", "_edata", "main"}, string(name)) {
			continue
		}
		if spelled[string(name)] && (!exactly || bytes.ContainsAny(name[1:], "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
			return true
		}
		for i, c := range name {
			if c == '_' && !exactly && (spelled[string(name[:i+1])] || spelled[string(name[i:])]) {
				return true
			}
		}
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
				if hosted.Process.Faults() < s.Process.Faults() && hosted.HostLibrary != nil && callsLoader(hosted.HostLibrary) {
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
