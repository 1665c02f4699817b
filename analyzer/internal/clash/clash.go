package clash

import (
	"slices"

	"rules_elfcheck/internal/loader"
)

// A Rule is a way in which two objects collide.
type Rule int

// The rules.
const (
	// ConstructedTwice is a mutable variable of both objects, on whose First copy the constructors of both run.
	ConstructedTwice Rule = iota
	// RegisteredTwice is a variable that each object keeps to itself, while both register with the Third.
	RegisteredTwice
	// SmallerDefinition is a variable for which the Second binds to the First's, which is smaller.
	SmallerDefinition
	// SmallerCopy is a variable of the Second, for whose copy relocation the program has too little room.
	SmallerCopy
	// OtherVersion is a symbol for which the Third needs the Second, and binds to the First.
	OtherVersion
)

// A Clash is all that one rule finds between two objects.
type Clash struct {
	Rule Rule
	// First comes before Second in the order of lookup. Third is nil where the rule names none.
	First, Second, Third *loader.Object
	// Symbols are sorted.
	Symbols []string
	// Sizes are those of the first symbol in First and in Second, for the rules about sizes.
	Sizes [2]uint64
}

// In returns the clashes that the last step of loading brings into a process.
func (x *Index) In(process *loader.Process) (clashes []Clash) {
	pairs := x.pairs(process)
	for _, p := range pairs {
		clashes = append(clashes, x.compareVariables(process, p)...)
	}
	if slices.ContainsFunc(pairs, pair.isTwoVersions) {
		clashes = append(clashes, compareVersions(process)...)
	}
	return clashes
}
