package loader

import (
	"debug/elf"
	"fmt"
	"sync"

	"rules_elfcheck/analyzer/elffile"
	"rules_elfcheck/analyzer/filetree"
)

// A Use is a set of the ways in which relocations name a symbol.
type Use uint8

const (
	useAddress Use = 1 << iota
	useCall
	useCopy
	useTLS
	useStaticTLS
	useDescriptor
)

// A Reference is a symbol that the loader must look up.
type Reference struct {
	Name elffile.Name
	// Version is nil where any will do.
	Version *elffile.Version
	// Optional marks a weak reference that may stay unbound.
	Optional bool

	use Use
	// canonical marks a program's PLT entry that stands for the function's address.
	canonical bool
}

// references is what a file asks of the others.
type references struct {
	// plain ones need only that some file defines them, so one answer serves many processes.
	plain []Reference
	// ordered ones depend on which file defines them first.
	ordered []Reference
	// ownTLS is how relocations that name no symbol reach the file's thread-local block.
	ownTLS Use
	// unknownType is the first relocation type that the loader would reject, or 0.
	unknownType uint32
	err         error
}

type lazyReferences struct {
	once sync.Once
	references
}

func (f *File) referencesFor(flavor Flavor) *references {
	lazy := &f.references[flavor]
	lazy.once.Do(func() {
		lazy.err = filetree.ErrShrank // Stays if a fault in the mapping ends the reading.
		lazy.err = lazy.read(f.File, flavor)
	})
	return &lazy.references
}

// References returns the symbols that the file leaves to others, or why they cannot be read.
func (f *File) References(flavor Flavor) ([]Reference, error) {
	r := f.referencesFor(flavor)
	return append(r.plain[:len(r.plain):len(r.plain)], r.ordered...), r.err
}

func (r *references) read(f *elffile.File, flavor Flavor) error {
	uses, err := r.readUses(f, flavor)
	if err != nil {
		return err
	}
	names := f.Names()
	for index, use := range uses {
		if use == 0 {
			continue
		}
		symbol, ok := f.Symbol(uint32(index))
		if !ok {
			return errBadSymbol(uint32(index))
		}
		if symbol.Binding() == elf.STB_LOCAL || flavor == Glibc && symbol.Hidden() {
			r.ownTLS |= use & (useStaticTLS | useDescriptor)
			continue
		}
		canonical := !symbol.Defined() && symbol.Value != 0
		ordered := use&(useCopy|useStaticTLS|useDescriptor) != 0 || canonical && f.Machine != elf.EM_MIPS
		if !ordered && satisfiesItself(f, flavor, uint32(index), symbol) {
			continue
		}
		name, err := names.Read(symbol)
		if err != nil {
			return err
		}
		reference := Reference{Name: elffile.NewName(name), Optional: symbol.Binding() == elf.STB_WEAK, use: use, canonical: canonical}
		if flavor == Glibc {
			reference.Version = f.SymbolVersion(uint32(index)).Version
		} else if symbol.Defined() || use&useTLS != 0 {
			reference.Optional = false
		}
		if ordered {
			r.ordered = append(r.ordered, reference)
		} else {
			r.plain = append(r.plain, reference)
		}
	}
	return nil
}

// satisfiesItself spares the lookup, and the reading of the name, of a symbol that the file exports.
func satisfiesItself(f *elffile.File, flavor Flavor, index uint32, symbol elffile.Symbol) bool {
	return symbol.Defined() && f.Hashes(index) && flavor.counts(f, symbol, useCall) && exported(symbol) &&
		(flavor == Glibc || !f.SymbolVersion(index).Hidden)
}

// readUses returns the uses of each symbol, by its index.
func (r *references) readUses(f *elffile.File, flavor Flavor) ([]Use, error) {
	var uses []Use
	mark := func(index uint32, use Use) error {
		if uint64(index) >= uint64(len(uses)) {
			if _, ok := f.Symbol(index); !ok {
				return errBadSymbol(index)
			}
			uses = append(uses, make([]Use, int(index)+1-len(uses))...)
		}
		uses[index] |= use
		return nil
	}
	machine := MachineOf(f.Header)
	if machine == nil {
		return nil, ErrUnsupportedMachine
	}
	var lastKind uint32
	var use Use
	for index, kind := range f.Relocations() {
		if kind == 0 {
			continue
		}
		if kind != lastKind {
			var isKnown bool
			if use, isKnown = machine.relocations.use(kind, flavor); !isKnown && r.unknownType == 0 {
				r.unknownType = kind
			}
			lastKind = kind
		}
		if index == 0 {
			r.ownTLS |= use & (useStaticTLS | useDescriptor)
		} else if flavor == Musl || f.Machine != elf.EM_MIPS || kind != uint32(elf.R_MIPS_REL32) {
			if err := mark(index, use); err != nil {
				return nil, err
			}
		}
	}
	for index := max(f.GOTSymbolStart, 1); index < f.GOTSymbolEnd; index++ {
		if err := mark(index, useAddress); err != nil {
			return nil, err
		}
	}
	return uses, nil
}

func errBadSymbol(index uint32) error {
	return &elffile.FormatError{Field: "DT_SYMTAB", Problem: fmt.Sprintf("lacks symbol %d, which a relocation names, or its name", index)}
}
