// Package flags adds to package flag what users expect of a command line.
package flags

import (
	"flag"
	"slices"
	"strings"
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
