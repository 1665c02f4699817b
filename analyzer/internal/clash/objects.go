package clash

import (
	"debug/elf"
	"maps"
	"slices"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// A linkReader sorts the object files of one link by their libraries.
type linkReader struct {
	// inOutput has the symbols that the linked file defines. It is empty where that is stripped.
	inOutput  map[string]bool
	libraries map[string]*inputs.StaticLibrary
	// definer has the library of each global symbol. referrer has the one library that refers to it, or "" for several.
	definer, referrer map[string]string
}

// StaticLibraries returns the libraries with global state that a linker has put into its output, sorted by label.
func StaticLibraries(output filetree.Path, parts []inputs.LinkInput) ([]inputs.StaticLibrary, error) {
	r := linkReader{map[string]bool{}, map[string]*inputs.StaticLibrary{}, map[string]string{}, map[string]string{}}
	err := output.Use(func(content []byte) {
		for name, symbol := range elffile.ParseSections(content).Symbols() {
			if symbol.Defined() {
				r.inOutput[string(name)] = true
			}
		}
	})
	for _, part := range parts {
		part.EachObject(func(_ string, content []byte) {
			if object := elffile.ParseSections(content); r.isLinked(object) {
				r.read(part.Label, object)
			}
		})
	}
	for name, user := range r.referrer {
		if library := r.libraries[r.definer[name]]; library != nil && user != library.Label {
			library.Entries = append(library.Entries, name)
		}
	}
	var libraries []inputs.StaticLibrary
	for _, label := range slices.Sorted(maps.Keys(r.libraries)) {
		library := r.libraries[label]
		for _, names := range []*[]string{&library.Variables, &library.Entries, &library.Registrations} {
			slices.Sort(*names)
			*names = slices.Compact(*names)
		}
		libraries = append(libraries, *library)
	}
	return libraries, err
}

func (r *linkReader) keeps(name []byte) bool { return len(r.inOutput) == 0 || r.inOutput[string(name)] }

// isLinked tells by the output's symbols whether the linker took an object, which from an archive it does only on demand.
// A local name is weak evidence, and counts only for an object that has no global one.
func (r *linkReader) isLinked(object elffile.Sections) bool {
	hasGlobal, keepsLocal := false, false
	for name, symbol := range object.Symbols() {
		switch {
		case !symbol.Defined() || symbol.Type() == elf.STT_FILE:
		case symbol.Binding() == elf.STB_GLOBAL && r.keeps(name):
			return true
		case symbol.Binding() == elf.STB_GLOBAL:
			hasGlobal = true
		case symbol.Binding() == elf.STB_LOCAL:
			keepsLocal = keepsLocal || r.keeps(name) && !elffile.IsCompilerMade(name)
		}
	}
	return keepsLocal && !hasGlobal
}

func (r *linkReader) read(label string, object elffile.Sections) {
	var variables, registrations []string
	usesIostream := false
	for name, symbol := range object.Symbols() {
		usesIostream = usesIostream || string(name) == elffile.IostreamInit
		switch binding := symbol.Binding(); {
		case !symbol.Defined():
			if other, isKnown := r.referrer[string(name)]; !isKnown {
				r.referrer[string(name)] = label
			} else if other != label {
				r.referrer[string(name)] = ""
			}
			if isRegistration(name) {
				registrations = append(registrations, string(name))
			}
		case binding != elf.STB_GLOBAL && binding != elf.STB_LOCAL || !r.keeps(name):
		default:
			if binding == elf.STB_GLOBAL {
				r.definer[string(name)] = label
			}
			if object.IsState(name, symbol) {
				variables = append(variables, string(name))
			}
		}
	}
	hasConstructors := object.HasConstructors() && (variables != nil || !usesIostream)
	if variables == nil && !hasConstructors {
		return
	}
	if r.libraries[label] == nil {
		r.libraries[label] = &inputs.StaticLibrary{Label: label}
	}
	library := r.libraries[label]
	library.Variables = append(library.Variables, variables...)
	if hasConstructors {
		library.HasConstructors, library.Registrations = true, append(library.Registrations, registrations...)
	}
}
