package explain

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/memo"
)

var seed = maphash.MakeSeed()

// An exportIndex finds a file's exports by an identifier in their names. Many broken plugins may share one large
// library, so it is read once, and only the exports that share an identifier with a missing symbol are demangled.
type exportIndex struct {
	names [][]byte
	// entries are sorted, and each has an identifier's hash above the index of a name.
	entries []uint64
	// demangled has, for each identifier that was asked for, the exports with it, by their bare names.
	demangled memo.Map[string, map[string][]string]
}

const indexBits = 1<<32 - 1

func indexExports(file *loader.File) *exportIndex {
	x := &exportIndex{}
	for name := range file.Exports() {
		for identifier := range mangling.Identifiers(name) {
			x.entries = append(x.entries, maphash.Bytes(seed, identifier)&^indexBits|uint64(len(x.names)))
		}
		x.names = append(x.names, name)
	}
	slices.Sort(x.entries)
	x.entries = slices.Compact(x.entries)
	return x
}

// named returns the exports that have a bare name, however each is spelled.
func (x *exportIndex) named(name string) []string {
	identifier := strings.TrimPrefix(name[strings.LastIndexByte(name, ':')+1:], "~")
	hash := maphash.String(seed, identifier) &^ indexBits
	first, _ := slices.BinarySearch(x.entries, hash)
	if first == len(x.entries) || x.entries[first]&^indexBits != hash {
		return nil
	}
	return x.demangled.Get(identifier, func(string) map[string][]string {
		byName := map[string][]string{}
		for _, entry := range x.entries[first:] {
			if entry&^indexBits != hash {
				break
			}
			symbol := string(x.names[entry&indexBits])
			name := mangling.BareName(symbol)
			byName[name] = append(byName[name], symbol)
		}
		return byName
	})[name]
}

type export struct {
	symbol string
	object *loader.Object
}

// lookalikes returns the first exports of the process that have the name of a symbol, in another spelling.
func (x *explanation) lookalikes(symbol string) (found []export) {
	const most = 64
	name := mangling.BareName(symbol)
	for _, object := range x.Process.Objects {
		for _, other := range x.exports.Get(object.File, indexExports).named(name) {
			if len(found) == most {
				return found
			}
			if other != symbol {
				found = append(found, export{other, object})
			}
		}
	}
	return found
}

func (x *explanation) causeInLookalikes(symbol string) (cause, advice string) {
	isMangled := func(name string) bool { return strings.HasPrefix(name, "_Z") }
	isLibcxx := func(name string) bool { return strings.Contains(name, "St3__1") }
	isNewABI := func(name string) bool { return strings.Contains(name, "7__cxx11") || strings.Contains(name, "B5cxx11") }
	candidates := x.lookalikes(symbol)
	for _, other := range candidates {
		has := fmt.Sprintf("%s has %s", other.object.Path, other.symbol)
		switch {
		case isMangled(symbol) != isMangled(other.symbol):
			return has + `: one side is C++ and lacks extern "C"`, `declare it extern "C" for both`
		case isLibcxx(symbol) != isLibcxx(other.symbol):
			return has + ": one side was built with libc++, and the other with libstdc++", "build both with the same -stdlib"
		case isNewABI(symbol) != isNewABI(other.symbol):
			return has + ": the two sides use different std::string ABIs", "build both with the same value of _GLIBCXX_USE_CXX11_ABI"
		}
	}
	if len(candidates) == 0 || mangling.IsTemplate(symbol) {
		return "", ""
	}
	other := candidates[0]
	return fmt.Sprintf("%s has %s, with another signature", other.object.Path, mangling.Demangle(other.symbol)), "compile both against the same header"
}

// explainByShape draws on what a mangled name says of its declaration.
func explainByShape(symbol string) (cause, advice string) {
	switch name := mangling.Demangle(symbol); {
	case mangling.IsTemplate(symbol):
		return "it is a template that no source file instantiates", "move its body into the header, or instantiate it explicitly"
	case strings.Contains(name, "::") && !strings.Contains(name, "("):
		return "it is a variable that is declared but never defined; before C++17, a static constexpr member needs a definition too",
			"define it in one source file, or make it inline"
	}
	return "", ""
}
