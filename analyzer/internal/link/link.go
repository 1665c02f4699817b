// Package link resolves the symbols of a link that has failed, as a linker would.
package link

import (
	"debug/elf"
	"maps"
	"slices"

	"rules_elfcheck/analyzer/internal/explain"
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/runtimes"
)

// A linkObject is an object file's global symbols.
type linkObject struct {
	report.User
	compiler      runtimes.Compiler
	uses, defines []string
	// library is the path of a shared object, whose uses a program must satisfy too.
	library filetree.Path
	taken   bool
}

// Check finds the runtime symbols for which a link of the input's LinkInputs fails. It has no
// output to read, so it resolves as a linker would. The libraries are those that the driver adds.
func Check(finder *hosts.Finder, explainer *explain.Explainer, libraries []filetree.Path) report.File {
	request := finder.Request
	root, input := request.DefaultRoot(), request.Inputs[0]
	file := report.File{Path: input.Path.Name, Unlinked: true}
	objects, header := readLinkObjects(input.LinkInputs)
	undefined := resolveLink(objects)
	reader := runtimes.Reader{Files: &finder.Files, Folders: request.RuntimeFolders}
	var linked []*runtimes.Library
	for _, path := range libraries {
		if library, err := reader.Read(path); err == nil {
			linked = append(linked, library)
			for _, symbol := range library.Defines(slices.Collect(maps.Keys(undefined))) {
				delete(undefined, symbol)
			}
		}
	}
	libc, err := finder.System(root).Libc(header, loader.LibcKindOfLoader(root.Toolchain.Interpreter))
	if err != nil {
		return file
	}
	query := runtimes.Query{Symbols: map[string]runtimes.Compiler{}, Available: func(symbol string) bool {
		return slices.ContainsFunc(linked, func(l *runtimes.Library) bool { return len(l.Defines([]string{symbol})) > 0 })
	}}
	for symbol, users := range undefined {
		if !request.Allows(symbol, mangling.Demangle(symbol)) {
			query.Symbols[symbol] = users[0].compiler
		}
	}
	for symbol, providers := range explainer.Catalog(root, libc).Providers(query) {
		file.Findings = append(file.Findings, describeUnlinked(file.Path, symbol, undefined[symbol], providers)...)
	}
	finding.Sort(file.Findings)
	return file
}

// describeUnlinked gives one finding for the link's own objects, and one for each shared object.
func describeUnlinked(output, symbol string, users []*linkObject, providers []runtimes.Provider) []report.Finding {
	f := report.Finding{
		Kind: report.UnresolvedSymbol, Severity: report.Error, Symbol: symbol, Object: output,
		Message: "its link fails on the undefined symbol " + symbol,
	}
	explain.ApplyProviders(&f, providers)
	var findings []report.Finding
	own := f
	for _, user := range users {
		if user.library.IsZero() {
			own.Users = append(own.Users, user.User)
		} else {
			f.Object = user.library.String()
			findings = append(findings, f)
		}
	}
	if len(own.Users) > 0 {
		findings = append(findings, own)
	}
	return findings
}

func readLinkObjects(linkInputs []inputs.LinkInput) (objects []*linkObject, header elffile.Header) {
	for _, input := range linkInputs {
		input.EachObject(func(name string, content []byte) {
			parsed, err := elffile.Parse(content)
			if err != nil {
				return
			}
			header = parsed.Header
			object := &linkObject{User: report.User{Object: name, Label: input.Label}, compiler: runtimes.CompilerOf(content), taken: !input.Lazy}
			if objects = append(objects, object); parsed.HasDynamic {
				object.readShared(&loader.File{File: parsed}, input.Path)
				return
			}
			for name, symbol := range elffile.ParseSections(content).Symbols() {
				if symbol.Defined() && symbol.Binding() != elf.STB_LOCAL {
					object.defines = append(object.defines, string(name))
				} else if !symbol.Defined() && symbol.Binding() == elf.STB_GLOBAL {
					object.uses = append(object.uses, string(name))
				}
			}
		})
	}
	return objects, header
}

func (o *linkObject) readShared(file *loader.File, path filetree.Path) {
	o.library, o.taken = path, true
	for name := range file.Exports() {
		o.defines = append(o.defines, string(name))
	}
	references, _ := file.References(loader.Glibc)
	for _, reference := range references {
		if !reference.Optional && reference.Version == nil {
			o.uses = append(o.uses, reference.Name.String())
		}
	}
}

// resolveLink takes the lazy objects that are needed, and returns the users of what none defines.
func resolveLink(objects []*linkObject) map[string][]*linkObject {
	definers := map[string]*linkObject{}
	// The C library's start-up code calls main, which may be in an archive.
	queue := []*linkObject{{uses: []string{"main"}}}
	for _, object := range objects {
		for _, symbol := range object.defines {
			if definers[symbol] == nil || object.taken {
				definers[symbol] = object
			}
		}
		if object.taken {
			queue = append(queue, object)
		}
	}
	undefined := map[string][]*linkObject{}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, symbol := range queue[0].uses {
			if definer := definers[symbol]; definer == nil {
				undefined[symbol] = append(undefined[symbol], queue[0])
			} else if !definer.taken {
				definer.taken, queue = true, append(queue, definer)
			}
		}
	}
	return undefined
}
