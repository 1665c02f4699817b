package hosts

import (
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/parallel"
)

// lacks is what a library leaves to a host.
type lacks struct{ symbols, libraries []string }

// mostLacking bounds the symbols by which a host is looked for. A few would do.
const mostLacking = 2048

func lacksOf(s *Subject) (l lacks) {
	for _, problem := range s.Process.Problems {
		if problem.Kind == loader.MissingLibrary {
			l.libraries = append(l.libraries, problem.Library)
		}
		for _, reference := range problem.Undefined[:min(len(problem.Undefined), mostLacking-len(l.symbols))] {
			l.symbols = append(l.symbols, reference.Name.String())
		}
	}
	return l
}

// A known file is a program or a library that the scan has met, in it or outside.
type known struct {
	id   filetree.ID
	path filetree.Path
	root *inputs.Root
	// isNeeded says that some file names it as a library, and isSystem that the loader found it in the system's folders.
	isProgram, isNeeded, isSystem bool
	// programs are those that load it at their start.
	programs []*known
}

// An index tells which files define what the scan's libraries lack. It is built only if some do.
type index struct {
	files    []*known
	byID     map[fileInRoot]*known
	byName   map[string][]*known
	definers map[string][]*known
}

type fileInRoot struct {
	id   filetree.ID
	root *inputs.Root
}

func (f *Finder) buildIndex() *index {
	v := f.Survey
	x := &index{byID: map[fileInRoot]*known{}, byName: map[string][]*known{}, definers: map[string][]*known{}}
	lacking, tops := map[string]bool{}, map[filetree.Path]*inputs.Root{}
	for i := range v.facts {
		fact, file := &v.facts[i], &v.Files[i]
		for _, symbol := range fact.lacks.symbols {
			lacking[symbol] = true
		}
		if len(fact.lacks.symbols)+len(fact.lacks.libraries) > 0 && !file.Top.IsZero() && len(f.Request.Hosts) == 0 {
			tops[file.Top] = file.Root
			// A host that is left out of the scan still loads its plugins.
			if len(f.Request.Exclude) > 0 {
				tops[file.Path.Dir()] = file.Root
			}
		}
	}
	// Libraries that are named by themselves are each other's hosts only in a scan, or in a program.
	hasHosts := len(f.Request.Hosts) > 0 || slices.ContainsFunc(v.facts, func(f fact) bool { return f.isProgram })
	if len(tops) == 0 && (len(lacking) == 0 || !hasHosts) {
		return x
	}
	for i := range v.facts {
		if fact := &v.facts[i]; fact.isELF {
			x.add(v.Files[i].Root, v.Files[i].Path, fact)
		}
	}
	prefixes := prefixesOf(tops)
	for _, prefix := range slices.SortedFunc(maps.Keys(prefixes), func(a, b filetree.Path) int { return strings.Compare(a.String(), b.String()) }) {
		f.addProgramsOf(x, prefixes[prefix], prefix)
	}
	wanted := elffile.NewNameSet(maps.Keys(lacking))
	defined := make([][]string, len(x.files))
	parallel.For(len(x.files), func(i int) {
		f.peek(x.files[i].path, func(file *loader.File) {
			for name := range wanted.Candidates(file.File) {
				if text := name.String(); file.Defines(text) {
					defined[i] = append(defined[i], text)
				}
			}
		})
	})
	for i, symbols := range defined {
		slices.Sort(symbols)
		for _, symbol := range slices.Compact(symbols) {
			x.definers[symbol] = append(x.definers[symbol], x.files[i])
		}
	}
	return x
}

func (x *index) file(root *inputs.Root, id filetree.ID, path filetree.Path) *known {
	file := x.byID[fileInRoot{id, root}]
	if file == nil {
		file = &known{id: id, path: path, root: root}
		x.byID[fileInRoot{id, root}], x.files = file, append(x.files, file)
	} else if file.isProgram && path != file.path {
		// A report should name the program itself, and not one of the links to it.
		if _, err := file.path.Tree.Readlink(file.path.Name); err == nil {
			file.path = path
		}
	}
	if name := path.Base(); !slices.Contains(x.byName[name], file) {
		x.byName[name] = append(x.byName[name], file)
	}
	return file
}

func (x *index) add(root *inputs.Root, path filetree.Path, fact *fact) {
	own := x.file(root, fact.id, path)
	if own.isProgram {
		return
	}
	own.isProgram = fact.isProgram
	for _, each := range fact.loads {
		library := x.file(root, each.id, each.path)
		if library.isNeeded, library.isSystem = true, library.isSystem || each.isSystem; own.isProgram {
			library.programs = append(library.programs, own)
		}
	}
}

// prefixesOf returns each PREFIX that has one of the folders in PREFIX/lib.
func prefixesOf(folders map[filetree.Path]*inputs.Root) map[filetree.Path]*inputs.Root {
	prefixes := map[filetree.Path]*inputs.Root{}
	for top, root := range folders {
		for folder := top.Real(); folder.Name != "/" && folder.Name != "."; folder = folder.Dir() {
			if name := folder.Base(); name == "lib" || name == "lib64" || name == "libexec" {
				prefixes[folder.Dir()] = root
			}
		}
	}
	return prefixes
}

// addProgramsOf takes in PREFIX/bin, where the hosts of the plugins in PREFIX/lib are.
func (f *Finder) addProgramsOf(x *index, root *inputs.Root, prefix filetree.Path) {
	programs := slices.Concat(filetree.Glob(prefix, "bin/*"), filetree.Glob(prefix, "sbin/*"))
	facts := make([]fact, len(programs))
	parallel.For(len(programs), func(i int) {
		_ = filetree.Guard(func() error { // A program that cannot be read is no host.
			if file, err := f.open(&inputs.File{Input: inputs.Input{Path: programs[i], Origin: inputs.Found}}); err == nil {
				if process, err := f.Start(root, programs[i]); err == nil {
					facts[i] = fact{isProgram: true, id: file.ID, loads: loadedBy(process, file)}
				}
			}
			return nil
		})
	})
	for i := range facts {
		if facts[i].isProgram {
			x.add(root, programs[i], &facts[i])
		}
	}
}

// peek looks at a file without keeping it mapped where too many are.
func (f *Finder) peek(path filetree.Path, look func(*loader.File)) {
	files := &f.Files
	if files.IsFull() {
		files = &loader.Files{}
		defer files.Close()
	}
	_ = filetree.Guard(func() error { // What cannot be read defines nothing.
		if file, err := files.OpenELF(path); err == nil {
			look(file)
		}
		return nil
	})
}

// definersOf returns the other files of the subject's root that define a symbol.
func (x *index) definersOf(s *Subject, symbol string) []*known {
	return othersOf(s, x.definers[symbol])
}

func othersOf(s *Subject, files []*known) []*known {
	return slices.DeleteFunc(slices.Clone(files), func(k *known) bool { return k.root != s.Root || k.id == s.ELF.ID })
}
