package loader

import (
	"debug/elf"
	"fmt"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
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

// IsOnlyCalled reports whether the file reaches the symbol through its PLT alone, so that glibc may bind it lazily.
func (r *Reference) IsOnlyCalled() bool { return r.use == useCall }

// references is what a file asks of the others.
type references struct {
	// plain ones need only that some file defines them, so one answer serves many processes.
	// Their names are read as they are bound, and not kept: there may be tens of thousands.
	plain []symbolUse
	// ordered ones depend on which file defines them first.
	ordered []Reference
	// ownTLS is how relocations that name no symbol reach the file's thread-local block.
	ownTLS Use
	// unknownType is the first relocation type that the loader would reject, or 0.
	unknownType uint32
	err         error
}

type symbolUse struct {
	index uint32
	use   Use
}

type lazyReferences struct {
	once sync.Once
	references

	onceNamed sync.Once
	all       []Reference
	allErr    error
}

func (f *File) referencesFor(libcKind LibcKind) *references {
	lazy := &f.references[libcKind]
	lazy.once.Do(func() {
		lazy.err = filetree.ErrShrank // Stays if a fault in the mapping ends the reading.
		lazy.err = lazy.read(f.File, libcKind)
	})
	return &lazy.references
}

// References returns the symbols that the file leaves to others, or why they cannot be read.
func (f *File) References(libcKind LibcKind) ([]Reference, error) {
	r, lazy := f.referencesFor(libcKind), &f.references[libcKind]
	lazy.onceNamed.Do(func() {
		lazy.allErr = filetree.ErrShrank
		lazy.all, lazy.allErr = r.readAll(f.File, libcKind)
	})
	return lazy.all, lazy.allErr
}

func (r *references) readAll(f *elffile.File, libcKind LibcKind) ([]Reference, error) {
	if r.err != nil {
		return nil, r.err
	}
	all, names := make([]Reference, len(r.plain), len(r.plain)+len(r.ordered)), f.Names()
	for i, each := range r.plain {
		if err := each.read(&all[i], f, libcKind, names); err != nil {
			return nil, err
		}
	}
	return append(all, r.ordered...), nil
}

const orderedUses = useCopy | useStaticTLS | useDescriptor

// spareUses saves most of a run's allocation: a large library has tens of thousands of symbols.
var spareUses = sync.Pool{New: func() any { return new([]Use) }}

func (r *references) read(f *elffile.File, libcKind LibcKind) error {
	spare := spareUses.Get().(*[]Use)
	uses, err := r.readUses(f, libcKind, (*spare)[:0])
	if err != nil {
		return err
	}
	*spare = uses
	defer spareUses.Put(spare)
	count := 0
	for index, use := range uses {
		// What the file itself exports needs no lookup, and its name need not even be read.
		if use != 0 && use&orderedUses == 0 && f.IsOrdinaryExport(uint32(index)) && (libcKind == Glibc || !f.SymbolVersion(uint32(index)).Hidden) {
			uses[index] = 0
		} else if use != 0 {
			count++
		}
	}
	r.plain = make([]symbolUse, 0, count)
	return r.sort(f, libcKind, uses)
}

// sort divides the symbols into plain and ordered ones, and drops those that bind within the file.
func (r *references) sort(f *elffile.File, libcKind LibcKind, uses []Use) error {
	names := f.Names()
	for index, use := range uses {
		if use == 0 {
			continue
		}
		each := symbolUse{uint32(index), use}
		switch symbol, ok := f.Symbol(each.index); {
		case !ok:
			return errBadSymbol(each.index)
		case symbol.Binding() == elf.STB_LOCAL || libcKind == Glibc && symbol.Hidden():
			r.ownTLS |= use & (useStaticTLS | useDescriptor)
		case use&orderedUses != 0 || isCanonical(symbol) && f.Machine != elf.EM_MIPS:
			r.ordered = append(r.ordered, Reference{})
			if err := each.read(&r.ordered[len(r.ordered)-1], f, libcKind, names); err != nil {
				return err
			}
		default:
			r.plain = append(r.plain, each)
		}
	}
	return nil
}

func isCanonical(symbol elffile.Symbol) bool { return !symbol.Defined() && symbol.Value != 0 }

func (s symbolUse) read(into *Reference, f *elffile.File, libcKind LibcKind, names *elffile.NameReader) error {
	symbol, _ := f.Symbol(s.index)
	name, err := names.Read(symbol)
	*into = Reference{Name: elffile.NewName(name), Optional: symbol.Binding() == elf.STB_WEAK, use: s.use, canonical: isCanonical(symbol)}
	if libcKind == Glibc {
		into.Version = f.SymbolVersion(s.index).Version
	} else if symbol.Defined() || s.use&useTLS != 0 {
		into.Optional = false
	}
	return err
}

// readUses returns the uses of each symbol, by its index.
func (r *references) readUses(f *elffile.File, libcKind LibcKind, uses []Use) ([]Use, error) {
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
	unbound := choose(libcKind == Glibc && f.Machine == elf.EM_MIPS, uint32(elf.R_MIPS_REL32), 0)
	var lastKind uint32
	var use Use
	for index, kind := range f.Relocations() {
		if kind == 0 {
			continue
		}
		if kind != lastKind {
			var isKnown bool
			if use, isKnown = machine.relocations.use(kind, libcKind); !isKnown && r.unknownType == 0 {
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
