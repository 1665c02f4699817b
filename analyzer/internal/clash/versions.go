package clash

import (
	"debug/elf"
	"slices"

	"rules_elfcheck/internal/loader"
)

// compareVersions finds the files that need the second of two versions of a library, and get the first.
func compareVersions(process *loader.Process, p pair) (clashes []Clash) {
	if stem := loader.Stem(p.first.SOName); stem == "" || stem != loader.Stem(p.second.SOName) || p.first.SOName == p.second.SOName {
		return nil
	}
	for _, referrer := range process.New() {
		if referrer == p.first || !referrer.Needs(p.second) || referrer.Needs(p.first) {
			continue
		}
		var symbols []string
		references, _ := referrer.References(process.Libc.Kind)
		for i := range references {
			// A weak definition is a template or an inline function, which any library may hold.
			if meant, ok := process.Libc.Kind.Find(p.second.File.File, &references[i]); !ok || meant.Binding() != elf.STB_GLOBAL {
				continue
			}
			if provider, _ := process.Lookup(process.Objects, &references[i]); provider == p.first {
				symbols = append(symbols, references[i].Name.String())
			}
		}
		if slices.Sort(symbols); symbols != nil {
			clashes = append(clashes, Clash{Rule: OtherVersion, First: p.first, Second: p.second, Third: referrer, Symbols: symbols})
		}
	}
	return clashes
}
