package clash

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// A duplicate is a variable that two files define.
type duplicate struct {
	name          string
	first, second elffile.Variable
	// firstUse and secondUse are how each file's own relocations name it.
	firstUse, secondUse loader.Use
}

// sortVariables returns a key for each variable: its name's hash in the upper half, and its index in the lower one.
func sortVariables(file *loader.File) (keys []uint64) {
	for index, hash := range file.Variables() {
		keys = append(keys, uint64(hash)<<32|uint64(index))
	}
	slices.Sort(keys)
	return keys
}

// findDuplicates returns those that could collide, sorted by name.
func (x *Index) findDuplicates(libcKind loader.LibcKind, first, second *loader.File) (duplicates []duplicate) {
	var firstUses, secondUses []loader.Use
	rest := x.variables.Get(first, sortVariables)
	for _, key := range x.variables.Get(second, sortVariables) {
		start, _ := slices.BinarySearch(rest, key>>32<<32)
		rest = rest[start:]
		for _, rival := range rest[:min(len(rest), maxRivals)] {
			if rival>>32 != key>>32 {
				break
			}
			other, index := uint32(rival), uint32(key)
			a, b := first.Variable(other), second.Variable(index)
			if string(a.Name.Text) != string(b.Name.Text) || !areCompatible(libcKind, a.Version, b.Version) || a.Size >= b.Size && !(isState(a) && isState(b)) {
				continue
			}
			if hasGuard(second, b) {
				continue
			}
			if duplicates == nil {
				firstUses, secondUses = first.Uses(libcKind), second.Uses(libcKind)
			}
			duplicates = append(duplicates, duplicate{a.Name.String(), a, b, useAt(firstUses, other), useAt(secondUses, index)})
		}
	}
	slices.SortStableFunc(duplicates, func(a, b duplicate) int { return strings.Compare(a.name, b.name) })
	return duplicates
}

// isState leaves out a function's statics (_ZZ) and the guards (_ZGV) that have each constructed only once.
// Link-time optimization makes those global, where they would be weak. The variables of coverage and
// sanitizers are meant to be in every file.
func isState(v elffile.Variable) bool {
	return v.Mutable && !prefix.Any(v.Name.Text, "_ZZ") && !elffile.IsCompilerMade(v.Name.Text)
}

// hasGuard tells an inline variable or a template's member, whose constructor asks the guard first.
func hasGuard(file *loader.File, v elffile.Variable) bool {
	rest, isMangled := strings.CutPrefix(v.Name.String(), "_Z")
	if !isMangled {
		rest = fmt.Sprint(len(rest), rest)
	}
	_, ok := loader.Glibc.Find(file.File, loader.Named("_ZGV"+rest))
	return ok
}

func useAt(uses []loader.Use, index uint32) loader.Use {
	if int(index) < len(uses) {
		return uses[index]
	}
	return 0
}

// areCompatible reports whether a reference to the second definition could bind to the first.
func areCompatible(libcKind loader.LibcKind, first, second elffile.SymbolVersion) bool {
	if libcKind == loader.Musl || first.Version == nil || second.Version == nil {
		return !first.Hidden && !second.Hidden
	}
	return first.Equals(second.Version)
}

func (d *duplicate) isPreempted() bool { return d.secondUse != 0 && d.second.Preemptible }

// compareVariables sorts the duplicates of two objects by the rule that they break.
func (x *Index) compareVariables(process *loader.Process, p pair) (clashes []Clash) {
	// The C library is written so that a program may replace its variables, but not so that it may shrink them.
	isLibc := p.second.File == process.Libc.File || loader.IsGlibcPart(p.second.SOName)
	if isLibc && p.first != process.Program {
		return nil
	}
	duplicates := x.duplicates.Get([2]*loader.File{p.first.File, p.second.File}, func(files [2]*loader.File) []duplicate {
		return x.findDuplicates(process.Libc.Kind, files[0], files[1])
	})
	add := func(rule Rule, d *duplicate, third *loader.Object) {
		i := slices.IndexFunc(clashes, func(c Clash) bool { return c.Rule == rule })
		if i < 0 {
			i, clashes = len(clashes), append(clashes, Clash{rule, p.first, p.second, third, nil, [2]uint64{d.first.Size, d.second.Size}})
		}
		clashes[i].Symbols = append(clashes[i].Symbols, d.name)
	}
	var registry *loader.Object
	if !isLibc && slices.ContainsFunc(duplicates, func(d duplicate) bool { return !d.isPreempted() }) {
		registry = x.commonRegistry(process, p)
	}
	for i := range duplicates {
		d := &duplicates[i]
		isSmaller, isMutable := d.first.Size < d.second.Size && d.first.Size > 0, isState(d.first) && isState(d.second)
		constructs := isMutable && runCode(p.first, p.second)
		switch {
		case d.firstUse.Copies():
			if isSmaller && definerOf(process, d) == p.second {
				add(SmallerCopy, d, nil)
			}
		case isLibc:
		case !d.isPreempted():
			if isMutable && registry != nil {
				add(RegisteredTwice, d, registry)
			}
		case !isSmaller && !constructs, definerOf(process, d) != p.first:
		case isSmaller:
			add(SmallerDefinition, d, nil)
		default:
			add(ConstructedTwice, d, nil)
		}
	}
	// Both rules show the same two copies.
	if slices.ContainsFunc(clashes, func(c Clash) bool { return c.Rule == ConstructedTwice }) {
		clashes = slices.DeleteFunc(clashes, func(c Clash) bool { return c.Rule == RegisteredTwice })
	}
	return clashes
}

// definerOf returns the object whose variable is used, which for a program's copy is the one that it was copied from.
func definerOf(process *loader.Process, d *duplicate) *loader.Object {
	reference := &loader.Reference{Name: d.second.Name, Version: d.second.Version.Version}
	definer, _ := process.Lookup(process.Objects, reference)
	if definer == process.Program && definer != nil && definer.Copies(process.Libc.Kind, reference.Name) {
		definer, _ = process.Lookup(process.Objects[1:], reference)
	}
	return definer
}

// hasConstructors allows for the one entry that the compiler's start files put into every link.
func hasConstructors(object *loader.Object) bool { return object.Initializers > 1 }

// runCode reports whether both objects have constructors, or both destructors.
func runCode(a, b *loader.Object) bool {
	return hasConstructors(a) && hasConstructors(b) || a.Finalizers > 1 && b.Finalizers > 1
}
