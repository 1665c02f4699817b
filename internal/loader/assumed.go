package loader

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// Some toolchains have no C library to read: they link against stubs, which Zig even makes as it links.
// What the linker left in a file then has to stand in for the library. With glibc, each symbol that it found
// there has a version, so one without a version is not glibc's. musl has no versions, but only one short list of exports.

// libcSymbols lists what musl 1.2.5 exports on any machine. No release of musl removes a name.
//
//go:embed libc_symbols.txt
var libcSymbols string

var libcSymbolSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(libcSymbols) {
		set[name] = true
	}
	return set
})

// IsLibcSymbol reports whether any C library may be expected to define a name.
func IsLibcSymbol(name string) bool { return libcSymbolSet()[name] || isLargeFileAlias(name) }

// versionedLibraries are the parts of glibc, and those runtimes of GCC in which every symbol has a version.
var versionedLibraries = []string{
	"libc.so.6", "libm.so.6", "libmvec.so.1", "libpthread.so.0", "libdl.so.2", "librt.so.1", "libutil.so.1", "libresolv.so.2",
	"libanl.so.1", "libnsl.so.1", "libcrypt.so.1", "libBrokenLocale.so.1",
	"libgcc_s.so.1", "libstdc++.so.6", "libatomic.so.1", "libgomp.so.1",
}

type assumedKey struct {
	machine *Machine
	kind    LibcKind
}

// assumedLibc returns a C library with no content, for the header's machine.
func (s *System) assumedLibc(header elffile.Header, machine *Machine, kind LibcKind) *Libc {
	return s.assumed.Get(assumedKey{machine, kind}, func(assumedKey) *Libc {
		name := machine.LoaderPath(kind)
		location := filetree.Path{Tree: s.Root, Name: name}
		header.Type, header.OSABI = 0, 0
		return &Libc{
			Kind: kind, Machine: machine, Path: location, IsAssumed: true, name: name,
			File:          &File{File: &elffile.File{Header: header, Dynamic: elffile.Dynamic{SOName: location.Base()}}},
			Release:       func() []int { return nil },
			systemFolders: func() []string { return []string{"/lib", "/usr/lib"} },
		}
	})
}

// standsFor reports whether an assumed C library answers to a needed name that no search has found.
func (l *Libc) standsFor(name string) bool {
	return l.IsAssumed && l.Kind == Glibc && slices.Contains(versionedLibraries, name)
}

// assumes reports whether an assumed C library is taken to define a reference.
func (p *Process) assumes(reference *Reference) bool {
	if !p.Libc.IsAssumed {
		return false
	}
	if reference.Version != nil && p.Libc.Kind == Glibc {
		provider := p.names[reference.Version.Library]
		return provider != nil && provider.File == p.Libc.File
	}
	// With glibc, a standard name lacks its version where the file was linked without the C library, which it finds loaded
	// all the same. A function of libm is not among those unless the process has libm.
	name := reference.Name.String()
	if p.Libc.Kind == Glibc && p.names["libm.so.6"] == nil && isMathSymbol(name) {
		return false
	}
	return IsLibcSymbol(name)
}

// isMathSymbol tells the functions of C's math.h, complex.h and fenv.h that glibc has only in libm.
func isMathSymbol(name string) bool {
	const functions = ` acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh cbrt ccos ccosh ceil cexp
		cimag clog conj cos cosh cpow cproj creal csin csinh csqrt ctan ctanh drem erf erfc exp exp10 exp2 expm1 fabs fdim
		feclearexcept fegetenv fegetround feraiseexcept fesetenv fesetround fetestexcept floor fma fmax fmin fmod hypot ilogb j0 j1 jn
		lgamma llrint llround log log10 log1p log2 logb lrint lround nan nearbyint nextafter nexttoward pow remainder remquo rint
		round scalbln sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn `
	for function := range strings.FieldsSeq(functions) {
		if rest, ok := strings.CutPrefix(name, function); ok && (rest == "" || rest == "f" || rest == "l") {
			return true
		}
	}
	return false
}
