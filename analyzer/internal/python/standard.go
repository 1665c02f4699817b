package python

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A standardModule is a compiled module that a usual build of CPython has, and the source that imports it.
type standardModule struct {
	name, source string
	// library is the one without which configure leaves the module out.
	library string
}

// standardModules leaves out tkinter, dbm and readline, which distributions package apart.
var standardModules = []standardModule{
	{"_asyncio", "asyncio/futures.py", ""},
	{"_bisect", "bisect.py", ""},
	{"_bz2", "bz2.py", "libbz2"},
	{"_csv", "csv.py", ""},
	{"_ctypes", "ctypes/__init__.py", "libffi"},
	{"_datetime", "datetime.py", ""},
	{"_decimal", "decimal.py", "libmpdec"},
	{"_elementtree", "xml/etree/ElementTree.py", ""},
	{"_hashlib", "hashlib.py", "OpenSSL"},
	{"_heapq", "heapq.py", ""},
	{"_json", "json/scanner.py", ""},
	{"_lzma", "lzma.py", "liblzma"},
	{"_multiprocessing", "multiprocessing/connection.py", ""},
	{"_pickle", "pickle.py", ""},
	{"_posixsubprocess", "subprocess.py", ""},
	{"_queue", "queue.py", ""},
	{"_random", "random.py", ""},
	{"_socket", "socket.py", ""},
	{"_sqlite3", "sqlite3/dbapi2.py", "libsqlite3"},
	{"_ssl", "ssl.py", "OpenSSL"},
	{"_statistics", "statistics.py", ""},
	{"_struct", "struct.py", ""},
	{"_zoneinfo", "zoneinfo/__init__.py", ""},
	{"_zstd", "compression/zstd/__init__.py", "libzstd"},
	{"pyexpat", "xml/parsers/expat.py", "libexpat"},
	{"zlib", "gzip.py", "zlib"},
}

// StandardLibrary returns the folder of the interpreter's own sources.
func (i *Interpreter) StandardLibrary() (filetree.Path, bool) {
	library := i.library()
	return library, !library.IsZero()
}

func (i *Interpreter) findOwnLibrary() filetree.Path {
	if i.Build().Version == "" {
		return filetree.Path{}
	}
	name, home := i.Build().libraryName(), readConfig(i.Path.Dir().Dir())["home"]
	if library := findLibrary(i.Path, home, name); !library.IsZero() || home == "" {
		return library
	}
	// CPython's last resort is the prefix that it was configured with, which is among its constants.
	for rest := range i.core.Constants() {
		for start := bytes.Index(rest, []byte("\x00/")); start >= 0; start = bytes.Index(rest, []byte("\x00/")) {
			var text []byte
			rest = rest[start+1:]
			text, _, _ = bytes.Cut(rest, []byte{0})
			if len(text) > 1 && isWordByte(text[1]) {
				if library, ok := libraryIn(filetree.Path{Tree: i.Path.Tree, Name: string(text)}, name); ok {
					return library
				}
			}
		}
	}
	return filetree.Path{}
}

// StandardGaps returns the standard modules that the library's sources import, and that the
// interpreter has neither built in nor as a file.
func (i *Interpreter) StandardGaps() []Gap {
	library, found := i.StandardLibrary()
	builtIn, known := i.builtIn()
	if !found || !known {
		return nil
	}
	var r Reader
	files, folder := map[string]located{}, library.Join("lib-dynload")
	for _, each := range moduleFolders(library) {
		files, folder = r.modulesIn(each), each
	}
	opens := func(file filetree.Path) bool {
		name, _ := ParseFileName(file)
		return i.Opens(name.Suffix) && file.Exists()
	}
	var gaps []Gap
	for _, module := range standardModules {
		if builtIn[module.name] || slices.ContainsFunc(files[module.name].extensions, opens) || !imports(library.Join(module.source), module.name) {
			continue
		}
		gap := Gap{
			Path: folder.Join(module.name + i.Suffixes()[0]), Module: module.name, Site: Site{Root: library},
			Message: "the interpreter has no " + module.name,
			Meaning: fmt.Sprintf("a standard module that %s imports, and that is neither built into %s nor a file", module.source, i.Path),
			Advice:  "install the whole standard library",
		}
		if module.library != "" {
			gap.Advice += ", or build Python again with the headers of " + module.library + " installed"
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

func imports(source filetree.Path, module string) (found bool) {
	parsed := parse([]byte(readText(source)), "", "", false)
	visit(append(parsed.body, parsed.functions[lazyImports]), func(s step) {
		imported, _ := s.(importStep)
		found = found || imported.module == module
	})
	return found
}

// builtIn reads the table behind sys.builtin_module_names: pairs of a name and an init function,
// which end at a null name. A static build need not export those functions.
func (i *Interpreter) builtIn() (names map[string]bool, known bool) {
	const maxModules = 1024
	symbol, ok := loader.Glibc.Find(i.core.File.File, loader.Named("PyImport_Inittab"))
	if !ok {
		return nil, false
	}
	names = map[string]bool{}
	for _, table := range i.core.Pointers(symbol.Value, 1) {
		entries := i.core.Pointers(table, 2*maxModules)
		for at := 0; at < len(entries) && entries[at] != 0; at += 2 {
			names[i.core.StringAt(entries[at])] = true
		}
	}
	return names, names["builtins"]
}

func (b Build) libraryName() string { return "python" + b.Version + strings.Trim(b.Flags, "dm") }
