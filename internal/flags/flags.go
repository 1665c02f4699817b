// Package flags adds to package flag what users expect of a command line.
package flags

import (
	"flag"
	"slices"
	"strings"
	"unicode"
)

// A List is a flag that may be repeated.
type List []string

func (l *List) String() string { return strings.Join(*l, " ") }

// Set implements flag.Value.
func (l *List) Set(value string) error {
	*l = append(*l, value)
	return nil
}

// Parse takes flags before, between and after the operands. It returns what follows "--" apart.
func Parse(set *flag.FlagSet, arguments []string) (operands, afterDashes []string, err error) {
	if dashes := slices.Index(arguments, "--"); dashes >= 0 {
		arguments, afterDashes = arguments[:dashes], arguments[dashes+1:]
	}
	for {
		if err := set.Parse(arguments); err != nil || set.NArg() == 0 {
			return operands, afterDashes, err
		}
		operands, arguments = append(operands, set.Arg(0)), set.Args()[1:]
	}
}

// SplitWords splits at white space, and undoes quotes and backslashes.
func SplitWords(line string) []string {
	var words []string
	var word strings.Builder
	var quote rune
	inWord, escaped := false, false
	for _, r := range line + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped, inWord = true, true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, inWord = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	return words
}
