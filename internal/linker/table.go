// Package linker resolves the symbols of a link as a static linker would. It works on tables of
// symbols and reads no ELF, so that Gazelle can try an edit without writing it or downloading a binary.
package linker

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
)

// A Table holds the global symbols of a link's inputs, or those of a library. An action writes it
// and Gazelle reads it in the same run, so it is no stored format.
type Table struct {
	// Label is canonical, as all labels here are.
	Label string
	// Nodes are the C++ targets that the objects come from. The last is the table's own.
	Nodes []Node `json:",omitempty"`
	// Objects are in link order.
	Objects []*Object `json:",omitempty"`
	// Supplied are the used symbols that may stay undefined: those that the config allows, and for
	// a shared object those of a well-known host or a sanitizer.
	Supplied, SuppliedByHost []string `json:",omitempty"`
	// Runtimes has, for a symbol that a library uses, the runtime that provides it and those which that one needs.
	Runtimes map[string][]Runtime `json:",omitempty"`
	// Incomplete says why some symbols could not be read.
	Incomplete string `json:",omitempty"`
	Options
}

// Options are what a link's rule and command say of it.
type Options struct {
	// IsShared is true for a link that makes a shared object.
	IsShared bool `json:",omitempty"`
	// OrderMatters is true for GNU ld and gold, which forget an archive once they have passed it.
	OrderMatters bool `json:",omitempty"`
	// TakesDepsWhole is true for a cc_shared_library, which links every object of its direct deps.
	TakesDepsWhole bool `json:",omitempty"`
	// IsDynamic is true where Bazel links each library as a shared object of its own, as for a cc_test.
	IsDynamic bool `json:",omitempty"`
	// MayBindLocally is true where a flag keeps some of a shared object's symbols from being preempted.
	MayBindLocally bool `json:",omitempty"`
	// ExportsAll is true under -rdynamic.
	ExportsAll bool `json:",omitempty"`
}

// A Node is a C++ target.
type Node struct {
	Label string
	// Call is the label that the BUILD call which made it would have.
	Call     string
	IsExempt bool     `json:",omitempty"`
	Deps     []string `json:",omitempty"`
}

// A Runtime is a dep that provides a symbol. Dep is spelled as the main repository would.
type Runtime struct {
	Dep, Symbol string
}

// An Object is an object file, an archive's member or a shared object.
type Object struct {
	Name string
	// Owner is the target that brings it into the link. It is empty for what the driver adds.
	Owner string `json:",omitempty"`
	// IsLazy marks one that is taken only if it defines something that is needed.
	IsLazy   bool `json:",omitempty"`
	IsShared bool `json:",omitempty"`
	// IsSystem marks a library that the driver or a linker flag names. It follows all the others.
	IsSystem bool `json:",omitempty"`
	// MayBeShared marks one that goes into its library's shared object in a dynamic link.
	MayBeShared bool `json:",omitempty"`
	// LacksPIC marks one that cannot go into a shared object.
	LacksPIC bool `json:",omitempty"`
	// HasState marks one with a variable that can be written.
	HasState bool `json:",omitempty"`

	Strong, Weak, Uses []string `json:",omitempty"`

	once    sync.Once
	binding map[string]Binding
}

// A Binding says how an object defines a symbol. A greater one wins.
type Binding int

// The bindings.
const (
	Undefined Binding = iota
	Weak
	Strong
)

// Defines returns how the object defines a symbol.
func (o *Object) Defines(symbol string) Binding {
	o.once.Do(func() {
		o.binding = make(map[string]Binding, len(o.Strong)+len(o.Weak))
		for _, name := range o.Weak {
			o.binding[name] = Weak
		}
		for _, name := range o.Strong {
			o.binding[name] = Strong
		}
	})
	return o.binding[symbol]
}

// Supplies reports whether a link may leave a symbol of this table undefined.
func (t *Table) Supplies(symbol string, link Options) bool {
	_, isAllowed := slices.BinarySearch(t.Supplied, symbol)
	_, isHosts := slices.BinarySearch(t.SuppliedByHost, symbol)
	return isAllowed || isHosts && link.IsShared
}

// WriteFile stores the table.
func (t *Table) WriteFile(path string) error {
	content, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// ReadFile reads what WriteFile stored.
func ReadFile(path string) (*Table, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	table := &Table{}
	if err := json.Unmarshal(content, table); err != nil {
		return nil, fmt.Errorf("%s: not a table of symbols: %w", path, err)
	}
	return table, nil
}
