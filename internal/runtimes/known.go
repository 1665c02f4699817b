package runtimes

import (
	"cmp"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// A knownLibrary is a file name worth reading.
type knownLibrary struct {
	family Family
	vendor Vendor
	// stem is the name without "lib" and any suffix. Clang's may have "-ARCH" after it.
	stem string
	// shared lists the suffixes of the shared library, of which the first that exists is used.
	shared string
	// archive says that the static library is worth suggesting.
	archive bool
}

// knownLibraries is in order of preference, where nothing else decides.
var knownLibraries = [...]knownLibrary{
	{Builtins, GNU, "gcc", "", true},
	{Builtins, LLVM, "clang_rt.builtins", "", true},
	{Unwind, GNU, "gcc_s", ".so .so.1", false},
	{Unwind, LLVM, "unwind", ".so .so.1", true},
	{Unwind, GNU, "gcc_eh", "", true},
	{Atomic, GNU, "atomic", ".so .so.1", true},
	{CXX, GNU, "stdc++", ".so .so.6", true},
	{CXX, LLVM, "c++", ".so .so.1", true},
	{CXX, LLVM, "c++abi", ".so .so.1", false},
	{Math, GNU, "m", ".so .so.6", false},
	{Math, GNU, "mvec", ".so .so.1", false},
	{Math, GNU, "quadmath", ".so .so.0", false},
	{OpenMP, GNU, "gomp", ".so .so.1", false},
	{OpenMP, LLVM, "omp", ".so .so.5", false},
	{Fortran, GNU, "gfortran", ".so .so.5", false},
	{Libc, GNU, "c_nonshared", "", true},
	{Libc, GNU, "ssp_nonshared", "", true},
	{Libc, GNU, "pthread", ".so .so.0", false},
	{Libc, GNU, "dl", ".so .so.2", false},
	{Libc, GNU, "rt", ".so .so.1", false},
	{Libc, GNU, "util", ".so .so.1", false},
	{Libc, GNU, "resolv", ".so .so.2", false},
	{Sanitizer, GNU, "ubsan", ".so", false},
	{Sanitizer, GNU, "asan", ".so", false},
	{Sanitizer, GNU, "tsan", ".so", false},
	{Sanitizer, GNU, "lsan", ".so", false},
	{Sanitizer, LLVM, "clang_rt.ubsan_standalone", ".so", false},
	{Sanitizer, LLVM, "clang_rt.asan", ".so", false},
	{Sanitizer, LLVM, "clang_rt.tsan", ".so", false},
	{Coverage, GNU, "gcov", "", true},
	{Coverage, LLVM, "clang_rt.profile", "", true},
}

// identify returns the entry for a file name, or a zero one.
func identify(fileName string) knownLibrary {
	for _, known := range knownLibraries {
		rest, ok := strings.CutPrefix(fileName, "lib"+known.stem)
		if ok && (prefix.Any(rest, ".so", ".a") || known.vendor == LLVM && strings.HasPrefix(rest, "-")) {
			return known
		}
	}
	return knownLibrary{}
}

// FamilyOfLibrary returns the family that a file name belongs to, if any.
func FamilyOfLibrary(fileName string) Family { return identify(fileName).family }

// In returns the known runtimes that the folders hold: for each, its first copy.
func In(folders []filetree.Path, machine *loader.Machine) []Candidate {
	var candidates []Candidate
	for _, known := range knownLibraries {
		stems := []string{"lib" + known.stem}
		if strings.HasPrefix(known.stem, "clang_rt.") {
			stems = append(stems, stems[0]+"-"+machine.Architecture())
		}
		forms := [][]string{strings.Fields(known.shared)}
		if known.archive {
			forms = append(forms, []string{".a"})
		}
		for _, suffixes := range forms {
			if path := firstExisting(folders, stems, suffixes); !path.IsZero() {
				candidates = append(candidates, Candidate{Path: path})
			}
		}
	}
	return candidates
}

func firstExisting(folders []filetree.Path, stems, suffixes []string) filetree.Path {
	for _, suffix := range suffixes {
		for _, folder := range folders {
			for _, stem := range stems {
				if path := folder.Join(stem + suffix); path.Exists() {
					return path
				}
			}
		}
	}
	return filetree.Path{}
}

// CompilerFolders returns where the compilers installed below root keep their runtimes for a
// machine, newest first.
func CompilerFolders(root filetree.Path, machine *loader.Machine) []filetree.Path {
	triple := machine.Name + "-*"
	if machine.Name == "i686" {
		triple = "i?86-*"
	}
	var folders []filetree.Path
	for _, pattern := range []string{
		"lib/gcc/" + triple + "/*", "lib64/gcc/" + triple + "/*", "lib/gcc-cross/" + triple + "/*",
		"lib/llvm-*/lib/clang/*/lib/linux", "lib/llvm-*/lib/clang/*/lib/" + triple,
		"lib/clang/*/lib/linux", "lib/clang/*/lib/" + triple, "lib64/clang/*/lib/linux",
	} {
		found := filetree.Glob(root.Join("usr"), pattern)
		slices.SortFunc(found, func(a, b filetree.Path) int {
			return cmp.Or(len(b.Name)-len(a.Name), strings.Compare(b.Name, a.Name))
		})
		folders = append(folders, found...)
	}
	return folders
}

// IsSanitizer reports whether a library is the runtime of a sanitizer, or another of compiler-rt's, which programs only link or preload.
func IsSanitizer(fileName string) bool {
	stem, _, _ := strings.Cut(fileName, ".so")
	return strings.HasPrefix(stem, "libclang_rt.") || FamilyOfLibrary(fileName) == Sanitizer || stem == "libhwasan"
}
