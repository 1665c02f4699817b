// Package terminal tells whether a person is watching an output.
package terminal

import "os"

// IsTerminal reports whether out is a character device, and so not a file or a pipe.
func IsTerminal(out *os.File) bool {
	info, err := out.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// WantsColor follows the NO_COLOR convention.
func WantsColor(out *os.File) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(out)
}
