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
	// all is plain, and then ordered.
	all []Reference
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
	return r.all, r.err
}

const orderedUses = useCopy | useStaticTLS | useDescriptor

// spareUses saves most of a run's allocation: a large library has tens of thousands of symbols.
var spareUses = sync.Pool{New: func() any { return new([]Use) }}

func (r *references) read(f *elffile.File, flavor Flavor) error {
	spare := spareUses.Get().(*[]Use)
	uses, err := r.readUses(f, flavor, (*spare)[:0])
	if err != nil {
		return err
	}
	*spare = uses
	defer spareUses.Put(spare)
	count := 0
	for index, use := range uses {
		// What the file itself exports needs no lookup, and its name need not even be read.
		if use != 0 && use&orderedUses == 0 && f.IsOrdinaryExport(uint32(index)) && (flavor == Glibc || !f.SymbolVersion(uint32(index)).Hidden) {
			uses[index] = 0
		} else if use != 0 {
			count++
		}
	}
	r.plain = make([]Reference, 0, count)
	err = r.readNames(f, flavor, uses)
	r.all = append(r.plain, r.ordered...) //nolint:gocritic // It has the room, so the two stay one array.
	return err
}

func (r *references) readNames(f *elffile.File, flavor Flavor, uses []Use) error {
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
		ordered := use&orderedUses != 0 || canonical && f.Machine != elf.EM_MIPS
		name, err := names.Read(symbol)
		if err != nil {
			return err
		}
		list := choose(ordered, &r.ordered, &r.plain)
		*list = append(*list, Reference{})
		reference := &(*list)[len(*list)-1]
		reference.Name, reference.Optional, reference.use, reference.canonical = elffile.NewName(name), symbol.Binding() == elf.STB_WEAK, use, canonical
		if flavor == Glibc {
			reference.Version = f.SymbolVersion(uint32(index)).Version
		} else if symbol.Defined() || use&useTLS != 0 {
			reference.Optional = false
		}
	}
	return nil
}

// readUses returns the uses of each symbol, by its index.
func (r *references) readUses(f *elffile.File, flavor Flavor, uses []Use) ([]Use, error) {
	mark := func(index uint32, use Use) error {
		if uint64(index) >= uint64(len(uses)) {
			if uint64(index) >= uint64(f.SymbolLimit()) {
				return errBadSymbol(index)
			}
			uses = append(uses, make([]Use, min(int(index)+256, f.SymbolLimit())-len(uses))...)
		}
		uses[index] |= use
		return nil
	}
	machine := MachineOf(f.Header)
	if machine == nil {
		return nil, ErrUnsupportedMachine
	}
	// glibc takes the value for this MIPS relocation from the GOT.
	unbound := choose(flavor == Glibc && f.Machine == elf.EM_MIPS, uint32(elf.R_MIPS_REL32), 0)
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
		switch {
		case index == 0:
			r.ownTLS |= use & (useStaticTLS | useDescriptor)
		case kind == unbound:
		case uint64(index) < uint64(len(uses)):
			uses[index] |= use
		default:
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
