package explain

import (
	"fmt"
	"strings"

	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
)

// lookalikes holds, by bare name, an export that has the name of a wanted symbol but another spelling.
type lookalikes struct {
	byName map[string][]export
}

type export struct {
	symbol string
	object *loader.Object
}

// findLookalikes demangles only the exports that share an identifier with a wanted symbol.
func findLookalikes(objects []*loader.Object, wanted map[string]bool) *lookalikes {
	names, lastParts := map[string]bool{}, map[string]bool{}
	for symbol := range wanted {
		name := mangling.BareName(symbol)
		names[name] = true
		lastParts[strings.TrimPrefix(name[strings.LastIndexByte(name, ':')+1:], "~")] = true
	}
	found := &lookalikes{map[string][]export{}}
	for _, object := range objects {
		for symbol := range object.Exports() {
			for identifier := range mangling.Identifiers(symbol) {
				if !lastParts[string(identifier)] {
					continue
				}
				if name := mangling.BareName(string(symbol)); names[name] && !wanted[string(symbol)] {
					found.byName[name] = append(found.byName[name], export{string(symbol), object})
				}
				break
			}
		}
	}
	return found
}

func (l *lookalikes) explain(symbol string) (cause, advice string) {
	isMangled := func(name string) bool { return strings.HasPrefix(name, "_Z") }
	isLibcxx := func(name string) bool { return strings.Contains(name, "St3__1") }
	isNewABI := func(name string) bool { return strings.Contains(name, "7__cxx11") || strings.Contains(name, "B5cxx11") }
	candidates := l.byName[mangling.BareName(symbol)]
	for _, other := range candidates[:min(len(candidates), 64)] {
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
