// Package runtimes finds which library defines a symbol, and says what the symbol is for.
// Providers are learned by reading real libraries. The tables here only word the explanation,
// and name the files worth reading.
package runtimes

import (
	"slices"
	"strings"

	"rules_elfcheck/internal/prefix"
)

// A Family is a kind of runtime library.
type Family string

// The families.
const (
	Builtins  Family = "builtins"
	Atomic    Family = "atomic"
	Unwind    Family = "unwind"
	CXX       Family = "cxx"
	Math      Family = "math"
	OpenMP    Family = "openmp"
	Fortran   Family = "fortran"
	Libc      Family = "libc"
	Sanitizer Family = "sanitizer"
	Coverage  Family = "coverage"
)

// HoldsState reports whether a process must have only one copy of the runtime.
func (f Family) HoldsState() bool {
	return slices.Contains([]Family{Atomic, Unwind, CXX, OpenMP, Fortran, Sanitizer}, f)
}

// Instruments reports whether the compiler calls the runtime only under a special flag.
func (f Family) Instruments() bool { return f == Sanitizer || f == Coverage }

// Describe says what any symbol of the family is.
func (f Family) Describe() string {
	switch f {
	case Builtins:
		return "a compiler builtin"
	case Atomic:
		return "an atomic operation that the compiler leaves to libatomic"
	case Unwind:
		return "part of the stack unwinder"
	case CXX:
		return "part of the C++ runtime"
	case Math:
		return "a function of the math library"
	case OpenMP:
		return "part of the OpenMP runtime"
	case Fortran:
		return "part of the Fortran runtime"
	case Libc:
		return "a part of the C library that libc.so.6 does not hold"
	case Sanitizer:
		return "part of a sanitizer's runtime"
	case Coverage:
		return "part of the coverage runtime"
	}
	return ""
}

// Classify returns a symbol's family and purpose, where its name shows them.
func Classify(symbol string) (Family, string) {
	if purpose := builtinPurpose(symbol); purpose != "" {
		return Builtins, Builtins.Describe() + " (" + purpose + ")"
	}
	if strings.HasPrefix(symbol, "_ZGV") && len(symbol) > 5 && (symbol[5] == 'N' || symbol[5] == 'M') {
		return Math, "a vector variant of a math function, which the compiler calls under -ffast-math"
	}
	for _, rule := range prefixRules {
		if prefix.Any(symbol, rule.prefixes...) {
			return rule.family, rule.family.Describe()
		}
	}
	return "", ""
}

var prefixRules = [...]struct {
	family   Family
	prefixes []string
}{
	{Atomic, []string{"__atomic_"}},
	{Unwind, []string{"_Unwind_", "__gcc_personality_", "__register_frame", "__deregister_frame", "unw_", "__unw_", "__aeabi_unwind_", "__gnu_unwind_"}},
	{Sanitizer, []string{"__asan_", "__hwasan_", "__tsan_", "__msan_", "__lsan_", "__ubsan_", "__dfsan_", "__sanitizer_", "__sancov_"}},
	{Coverage, []string{"__gcov_", "llvm_gcda_", "llvm_gcov_", "__llvm_profile_"}},
	{OpenMP, []string{"GOMP_", "GOACC_", "omp_", "__kmpc_"}},
	{Fortran, []string{"_gfortran_"}},
	{CXX, []string{
		"__cxa_", "__gxx_personality_", "__dynamic_cast", "_ZSt", "_ZNSt", "_ZNKSt", "_ZNSs", "_ZNKSs", "_ZNSo", "_ZNSi",
		"_ZTISt", "_ZTVSt", "_ZTINSt", "_ZTVNSt", "_ZTTNSt", "_ZTVN10__cxxabiv1", "_Znw", "_Zna", "_Zdl", "_Zda",
	}},
}
