package clash

import (
	"debug/elf"
	"slices"

	"rules_elfcheck/internal/loader"
)

func (p pair) isTwoVersions() bool {
	stem := loader.Stem(p.first.SOName)
	return stem != "" && stem == loader.Stem(p.second.SOName) && p.first.SOName != p.second.SOName
}

// compareVersions finds the files that need one version of a library, and bind to another.
func compareVersions(process *loader.Process) (clashes []Clash) {
	versions := map[string][]*loader.Object{}
	for _, object := range process.Objects {
		if stem := loader.Stem(object.SOName); stem != "" {
			versions[stem] = append(versions[stem], object)
		}
	}
	for _, referrer := range process.New() {
		for _, needed := range referrer.Needs() {
			all := versions[loader.Stem(needed.SOName)]
			for _, other := range all[:min(len(all), maxRivals)] {
				if other == needed {
					break
				}
				if other == referrer || other.SOName == needed.SOName || slices.Contains(referrer.Needs(), other) {
					continue
				}
				if symbols := misbound(process, referrer, needed, other); symbols != nil {
					clashes = append(clashes, Clash{Rule: OtherVersion, First: other, Second: needed, Third: referrer, Symbols: symbols})
				}
			}
		}
	}
	return clashes
}

// misbound returns the referrer's symbols that the needed library defines, and that bind to the other.
func misbound(process *loader.Process, referrer, needed, other *loader.Object) (symbols []string) {
	references, _ := referrer.References(process.Libc.Kind)
	for i := range references {
		// A weak definition is a template or an inline function, which any library may hold.
		if meant, ok := process.Libc.Kind.Find(needed.File.File, &references[i]); !ok || meant.Binding() != elf.STB_GLOBAL {
			continue
		}
		if provider, _ := process.Lookup(process.Objects, &references[i]); provider == other {
			symbols = append(symbols, references[i].Name.String())
		}
	}
	slices.Sort(symbols)
	return symbols
}
