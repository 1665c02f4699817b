package loader

import (
	"debug/elf"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
)

const bindingUnique elf.SymBind = 10

const stoMIPSPLT = 0x8

func exported(symbol elffile.Symbol) bool {
	binding := symbol.Binding()
	return binding == elf.STB_GLOBAL || binding == elf.STB_WEAK || binding == bindingUnique
}

// counts reports whether an entry's type and value make it a definition for that use.
func (libcKind LibcKind) counts(f *elffile.File, symbol elffile.Symbol, use Use) bool {
	kind := symbol.Type()
	if !symbol.Defined() {
		if use&(useCall|useTLS) != 0 || kind == elf.STT_TLS || f.Machine == elf.EM_MIPS && symbol.Other()&stoMIPSPLT == 0 {
			return false
		}
	}
	if symbol.Value == 0 && kind != elf.STT_TLS && (libcKind == Musl || symbol.Section != elf.SHN_ABS) {
		return false
	}
	switch kind {
	case elf.STT_NOTYPE, elf.STT_OBJECT, elf.STT_FUNC, elf.STT_COMMON, elf.STT_TLS:
		return true
	default:
		return kind == elf.STT_GNU_IFUNC && libcKind == Glibc
	}
}

// Find returns the definition that a file offers for a reference.
func (libcKind LibcKind) Find(f *elffile.File, reference *Reference) (elffile.Symbol, bool) {
	if !f.MayHave(reference.Name) {
		return elffile.Symbol{}, false
	}
	if libcKind == Musl {
		return findAsMusl(f, reference)
	}
	return findAsGlibc(f, reference)
}

// findAsGlibc follows do_lookup_x and check_match of dl-lookup.c.
func findAsGlibc(f *elffile.File, reference *Reference) (found elffile.Symbol, ok bool) {
	const firstVersion = 2
	defaults := 0
	f.Lookup(reference.Name, func(index uint32, symbol elffile.Symbol) bool {
		if !Glibc.counts(f, symbol, reference.use) {
			return true
		}
		has, wants := f.SymbolVersion(index), reference.Version
		switch {
		case !f.HasVersions():
			ok = true
		case wants == nil:
			if ok = has.Index <= firstVersion; !ok && !has.Hidden {
				found, defaults = symbol, defaults+1
			}
		case has.Version != nil:
			ok = has.Equals(wants)
		default:
			ok = !wants.Exact && !has.Hidden
		}
		if ok {
			found = symbol
		}
		return !ok
	})
	return found, (ok || defaults == 1) && exported(found) && !found.Hidden()
}

// findAsMusl follows find_sym2 of dynlink.c: the first entry that is not of a hidden version decides.
func findAsMusl(f *elffile.File, reference *Reference) (found elffile.Symbol, ok bool) {
	f.Lookup(reference.Name, func(index uint32, symbol elffile.Symbol) bool {
		if f.SymbolVersion(index).Hidden {
			return true
		}
		found, ok = symbol, Musl.counts(f, symbol, reference.use) && exported(symbol)
		return false
	})
	return found, ok
}

// Named returns a reference such as dlsym makes.
func Named(name string) *Reference {
	return &Reference{Name: elffile.NewName([]byte(name)), use: useCall}
}

// Lookup returns the first of scope that defines the reference, and the definition.
func (p *Process) Lookup(scope []*Object, reference *Reference) (*Object, elffile.Symbol) {
	for _, object := range scope {
		if object == p.Program && reference.use&useCopy != 0 {
			continue
		}
		if symbol, ok := p.Libc.Kind.Find(object.File.File, reference); ok {
			return object, symbol
		}
	}
	if p.Libc.Kind == Musl && isLargeFileAlias(reference.Name.String()) && p.Libc.AtLeast(1, 2, 4) || p.assumes(reference) {
		return p.loader, elffile.Symbol{}
	}
	return nil, elffile.Symbol{}
}

// isLargeFileAlias reports whether musl binds the name without a table entry (get_lfs64).
func isLargeFileAlias(name string) bool {
	const functions = `__fxstat __fxstatat __lxstat __xstat aio_cancel aio_error aio_fsync aio_read aio_return
		aio_suspend aio_write alphasort creat fallocate fgetpos fopen freopen fseeko fsetpos fstat fstatat fstatfs
		fstatvfs ftello ftruncate ftw getdents getrlimit glob globfree lio_listio lockf lseek lstat mkostemp mkostemps
		mkstemp mkstemps mmap nftw open openat posix_fadvise posix_fallocate pread preadv prlimit pwrite pwritev
		readdir scandir sendfile setrlimit stat statfs statvfs tmpfile truncate versionsort`
	function, is64 := strings.CutSuffix(name, "64")
	return is64 && slices.Contains(strings.Fields(functions), function) || name == "readdir64_r"
}

// Defines reports whether dlsym would find the symbol in this very file.
func (f *File) Defines(symbol string) bool {
	_, ok := Glibc.Find(f.File, Named(symbol))
	return ok
}
