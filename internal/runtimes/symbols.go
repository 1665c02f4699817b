package runtimes

import "rules_elfcheck/internal/elffile"

// Symbols lists all that a link against the library could resolve.
func (l *Library) Symbols() []string {
	var symbols []string
	for _, archive := range l.archives {
		for name := range archive.Index() {
			symbols = append(symbols, string(name))
		}
	}
	for _, file := range l.Shared {
		for name := range file.Exports() {
			if linksTo(file, elffile.NewName(name)) {
				symbols = append(symbols, string(name))
			}
		}
	}
	return symbols
}
