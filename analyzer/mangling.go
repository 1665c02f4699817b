package analyzer

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"rules_elfcheck/internal/loader"
)

// maxMangled is the longest name that is demangled. The work can be exponential in its length.
const (
	maxMangled       = 4096
	maxDemangledLog2 = 13
)

func demangled(symbol string, options ...demangle.Option) string {
	if !strings.HasPrefix(symbol, "_Z") || len(symbol) > maxMangled {
		return ""
	}
	name, _ := demangle.ToString(symbol, append(options, demangle.MaxLength(maxDemangledLog2))...)
	return name
}

// bareName returns a function's or variable's qualified name, without what the ABI adds to it.
func bareName(symbol string) string {
	name := demangled(symbol, demangle.NoParams, demangle.NoTemplateParams)
	if name == "" {
		return symbol
	}
	return strings.NewReplacer("[abi:cxx11]", "", "__cxx11::", "", "__1::", "").Replace(name)
}

// identifiers yields the length-prefixed names in a mangled one, and a C name as it is.
func identifiers(symbol []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !bytes.HasPrefix(symbol, []byte("_Z")) {
			yield(symbol)
			return
		}
		for length, i := 0, 0; i < len(symbol); i++ {
			if c := symbol[i]; '0' <= c && c <= '9' && length < len(symbol) {
				length = length*10 + int(c-'0')
			} else if length > 0 {
				if length > len(symbol)-i || !yield(symbol[i:i+length]) {
					return
				}
				i, length = i+length-1, 0
			}
		}
	}
}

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
		name := bareName(symbol)
		names[name] = true
		lastParts[strings.TrimPrefix(name[strings.LastIndexByte(name, ':')+1:], "~")] = true
	}
	found := &lookalikes{map[string][]export{}}
	for _, object := range objects {
		for symbol := range object.Exports() {
			for identifier := range identifiers(symbol) {
				if !lastParts[string(identifier)] {
					continue
				}
				if name := bareName(string(symbol)); names[name] && !wanted[string(symbol)] {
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
	candidates := l.byName[bareName(symbol)]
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
	if len(candidates) == 0 || isTemplate(symbol) {
		return "", ""
	}
	other := candidates[0]
	return fmt.Sprintf("%s has %s, with another signature", other.object.Path, demangled(other.symbol)), "compile both against the same header"
}

func isTemplate(symbol string) bool {
	return strings.Contains(demangled(symbol, demangle.NoParams), "<") && !strings.Contains(bareName(symbol), "operator<")
}

// explainByShape draws on what a mangled name says of its declaration.
func explainByShape(symbol string) (cause, advice string) {
	switch name := demangled(symbol); {
	case isTemplate(symbol):
		return "it is a template that no source file instantiates", "move its body into the header, or instantiate it explicitly"
	case strings.Contains(name, "::") && !strings.Contains(name, "("):
		return "it is a variable that is declared but never defined; before C++17, a static constexpr member needs a definition too",
			"define it in one source file, or make it inline"
	}
	return "", ""
}
