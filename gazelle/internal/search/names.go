package search

import (
	"regexp"
	"strings"

	"rules_elfcheck/internal/mangling"
)

// maxShortName keeps a dep and its comment on one line of ordinary length.
const maxShortName = 60

var (
	abiTag     = regexp.MustCompile(`\[abi:[^\]]*\]`)
	identifier = regexp.MustCompile(`[\w$\x{80}-\x{10ffff}]+`)
)

// shortName is a symbol as a comment or a message has it: demangled, with no parameters.
func shortName(symbol string) string {
	name := abiTag.ReplaceAllString(mangling.BareName(symbol), "")
	if letters := []rune(name); len(letters) > maxShortName {
		return "..." + string(letters[len(letters)-maxShortName:])
	}
	return name
}

// spelling returns the last identifier of a symbol's name, and the class or namespace before it, if any.
func spelling(symbol string) (name, qualifier string) {
	text := abiTag.ReplaceAllString(mangling.BareName(symbol), "")
	// As in "vtable for" and "non-virtual thunk to".
	for _, joiner := range []string{" for ", " to "} {
		if _, rest, ok := strings.Cut(text, joiner); ok {
			text = rest
		}
	}
	text, _, _ = strings.Cut(text, "(")
	for _, part := range identifier.FindAllString(text, -1) {
		if qualifier, name = name, part; part == "operator" {
			break
		}
	}
	return name, qualifier
}
