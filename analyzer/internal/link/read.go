// Package link reads the inputs of a link into a table of symbols, and explains a link that fails.
package link

import (
	"debug/elf"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/explain"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/runtimes"
)

// A Reading is a table, and what else its objects showed.
type Reading struct {
	*linker.Table
	finder    *hosts.Finder
	explainer *explain.Explainer
	header    elffile.Header
	compilers map[*linker.Object]runtimes.Compiler
	// files has each shared object, and sonames the names by which the link's libraries are needed.
	files   map[*linker.Object]sharedFile
	sonames map[string]bool
	system  []*linker.Object
}

type sharedFile struct {
	path  string
	needs []string
}

// Read appends to a table the objects of the only input's LinkInputs, and the system libraries.
// It leaves out those that are for another machine than header's, unless that is not known.
func Read(finder *hosts.Finder, explainer *explain.Explainer, table *linker.Table, header elffile.Header, libraries []inputs.LinkInput) *Reading {
	r := &Reading{
		Table: table, finder: finder, explainer: explainer, header: header,
		compilers: map[*linker.Object]runtimes.Compiler{}, files: map[*linker.Object]sharedFile{}, sonames: map[string]bool{},
	}
	input := finder.Request.Inputs[0]
	for _, part := range input.LinkInputs {
		part.EachObject(func(name string, content []byte) { r.readObject(part, name, content) })
	}
	reader := runtimes.Reader{Files: &finder.Files, Folders: finder.Request.RuntimeFolders}
	for _, each := range libraries {
		// The linker reports a library that it cannot read.
		if library, err := reader.Read(each.Path); err == nil {
			r.system = append(r.system, &linker.Object{Name: each.Path.Base(), Owner: each.Label, IsSystem: true, Strong: library.Symbols()})
			for _, file := range library.Shared {
				r.sonames[file.SOName] = true
			}
		}
	}
	r.Objects = append(r.Objects, r.system...)
	// Where the toolchain does not show its libraries, any symbol of a runtime is taken to be among them.
	assumesSystem := finder.Request.Toolchain.AssumesLibc
	for _, symbol := range r.used() {
		family, _ := runtimes.Classify(symbol)
		if finder.Request.Allows(symbol, r.demangledIfNeeded(symbol)) || assumesSystem && (family != "" || loader.IsLibcSymbol(symbol)) {
			r.Supplied = append(r.Supplied, symbol)
		} else if family.Instruments() || hosts.IsPluginAPI(symbol) {
			r.SuppliedByHost = append(r.SuppliedByHost, symbol)
		}
	}
	return r
}

func (r *Reading) demangledIfNeeded(symbol string) string {
	if len(r.finder.Request.Allow) == 0 {
		return ""
	}
	return mangling.Demangle(symbol)
}

func (r *Reading) used() []string {
	var symbols []string
	for _, object := range r.Objects {
		symbols = append(symbols, object.Uses...)
	}
	slices.Sort(symbols)
	return slices.Compact(symbols)
}

func (r *Reading) readObject(part inputs.LinkInput, name string, content []byte) {
	parsed, err := elffile.Parse(content)
	if err != nil {
		// Other members, such as a Rust library's metadata, are passed over by a linker too.
		if prefix.Any(content, "BC\xc0\xde", "!<thin>") {
			r.Incomplete = name + " is LLVM bitcode or a thin archive"
		}
		return
	}
	if r.header.Machine == elf.EM_NONE {
		r.header = parsed.Header
	} else if !parsed.SameMachine(r.header) {
		return
	}
	object := &linker.Object{Name: name, Owner: part.Label, IsLazy: part.Lazy && !parsed.HasDynamic, IsShared: parsed.HasDynamic}
	r.Objects, r.compilers[object] = append(r.Objects, object), runtimes.CompilerOf(content)
	if parsed.HasDynamic {
		r.readShared(object, &loader.File{File: parsed}, part)
		return
	}
	sections := elffile.ParseSections(content)
	for text, symbol := range sections.Symbols() {
		object.HasState = object.HasState || sections.IsState(text, symbol)
		switch name := string(text); {
		case symbol.Binding() == elf.STB_LOCAL:
		case name == "__gnu_lto_slim":
			r.Incomplete = object.Name + " holds only GCC's intermediate code"
		case !symbol.Defined():
			if symbol.Binding() == elf.STB_GLOBAL && !isDefinedByLinker(name) && !strings.Contains(name, "@") {
				object.Uses = append(object.Uses, name)
			}
		case symbol.Binding() == elf.STB_GLOBAL && symbol.Section != elf.SHN_COMMON && !strings.HasPrefix(name, "__x86.get_pc_thunk."):
			// A .symver directive leaves the default version in the name.
			name, _, _ = strings.Cut(name, "@@")
			object.Strong = append(object.Strong, name)
		default:
			object.Weak = append(object.Weak, name)
		}
	}
	object.LacksPIC = sections.IsPositionDependent()
}

func (r *Reading) readShared(object *linker.Object, file *loader.File, part inputs.LinkInput) {
	shared := sharedFile{path: part.Path.String()}
	for _, dependency := range file.Dependencies {
		shared.needs = append(shared.needs, dependency.Name)
	}
	r.files[object], r.sonames[file.SOName], r.sonames[object.Name] = shared, true, true
	for name, symbol := range file.Exports() {
		if symbol.Binding() == elf.STB_GLOBAL {
			object.Strong = append(object.Strong, string(name))
		} else {
			object.Weak = append(object.Weak, string(name))
		}
	}
	references, _ := file.References(loader.Glibc)
	for _, reference := range references {
		if !reference.Optional && reference.Version == nil {
			object.Uses = append(object.Uses, reference.Name.String())
		}
	}
}

// isDefinedByLinker also covers the symbols of the C library's start-up files.
func isDefinedByLinker(symbol string) bool {
	return prefix.Any(symbol, "__start_", "__stop_", "__init_array_", "__fini_array_", "__preinit_array_", "__rela_iplt_", "__exidx_", "_savegpr", "_restgpr") ||
		slices.Contains([]string{
			"_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_TLS_MODULE_BASE_", "__dso_handle", "__ehdr_start", "__executable_start", "__bss_start",
			"_end", "end", "_etext", "etext", "__etext", "_edata", "edata", "__data_start", "data_start", "_start", "_init", "_fini",
			".TOC.", "__global_pointer$", "_gp", "_gp_disp", "__gnu_local_gp",
		}, symbol)
}
