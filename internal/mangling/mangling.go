// Package mangling reads the names that C++ compilers give to symbols.
package mangling

import (
	"bytes"
	"iter"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxMangled is the longest name that is demangled. The work can be exponential in its length.
const (
	maxMangled       = 4096
	maxDemangledLog2 = 13
)

// Demangle returns a C++ symbol as people write it, and "" for any other.
func Demangle(symbol string) string { return demangled(symbol) }

func demangled(symbol string, options ...demangle.Option) string {
	if !strings.HasPrefix(symbol, "_Z") || len(symbol) > maxMangled {
		return ""
	}
	name, _ := demangle.ToString(symbol, append(options, demangle.MaxLength(maxDemangledLog2))...)
	return name
}

var abiTags = strings.NewReplacer("[abi:cxx11]", "", "__cxx11::", "", "__1::", "")

// BareName returns a function's or variable's qualified name, without what the ABI adds to it.
func BareName(symbol string) string {
	name := demangled(symbol, demangle.NoParams, demangle.NoTemplateParams)
	if name == "" {
		return symbol
	}
	return abiTags.Replace(name)
}

// Identifiers yields the length-prefixed names in a mangled one, and a C name as it is.
func Identifiers(symbol []byte) iter.Seq[[]byte] {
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

// IsTemplate reports whether a symbol is an instance of a template.
func IsTemplate(symbol string) bool {
	return strings.Contains(demangled(symbol, demangle.NoParams), "<") && !strings.Contains(BareName(symbol), "operator<")
}
