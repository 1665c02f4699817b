package clash

import (
	"strings"
	"testing"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
)

func object(dynamic elffile.Dynamic) *loader.Object {
	return &loader.Object{File: &loader.File{File: &elffile.File{Dynamic: dynamic}}}
}

func library(soname string) *loader.Object { return object(elffile.Dynamic{SOName: soname}) }

func TestIsRegistration(t *testing.T) {
	for name, want := range map[string]bool{
		"_ZN6google14FlagRegistererC1IbEEPKcS3_S3_PT_S5_":    true,
		"_ZN6google8protobuf8internal14AddDescriptorsEPKNS1": true,
		"_ZN4llvm2cl6Option11addArgumentEv":                  true,
		"codec_register":                                     true,
		"_ITM_registerTMCloneTable":                          false,
		"__register_frame_info":                              false,
		"__asan_register_globals":                            false,
		"PyCodec_Register":                                   false,
		"malloc":                                             false,
	} {
		if got := isRegistration([]byte(name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestIsState(t *testing.T) {
	for name, want := range map[string]bool{
		"FLAGS_verbose":             true,
		"_ZN4acme8registryE":        true,
		"_ZZN4acme3getEvE8instance": false,
		"_ZGVN4acme8registryE":      false,
		"__gcov_master":             false,
		"__llvm_profile_runtime":    false,
		"__odr_asan.FLAGS_verbose":  false,
	} {
		if got := isState(elffile.Variable{Name: elffile.NewName([]byte(name)), Mutable: true}); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestIsTwoVersions(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"libssl.so.1.1", "libssl.so.3"}: true,
		{"libssl.so.3", "libssl.so.3"}:   false,
		{"libssl.so.3", "libtls.so.3"}:   false,
		{"", "libssl.so.3"}:              false,
		{"", ""}:                         false,
	} {
		if got := (pair{library(names[0]), library(names[1])}).isTwoVersions(); got != want {
			t.Errorf("%q: got %v", names, got)
		}
	}
}

func TestRunCode(t *testing.T) {
	// The start files put one entry into each array.
	plain, constructs, destroys := [2]uint64{1, 1}, [2]uint64{2, 1}, [2]uint64{1, 2}
	with := func(n [2]uint64) *loader.Object { return object(elffile.Dynamic{Initializers: n[0], Finalizers: n[1]}) }
	for arrays, want := range map[[2][2]uint64]bool{
		{constructs, constructs}: true, {destroys, destroys}: true, {constructs, destroys}: false, {constructs, plain}: false, {plain, plain}: false,
	} {
		if got := runCode(with(arrays[0]), with(arrays[1])); got != want {
			t.Errorf("%v: got %v", arrays, got)
		}
	}
}

func TestOverlaps(t *testing.T) {
	copyWith := func(hasConstructors bool, variables ...string) Copy {
		return Copy{StaticLibrary: &inputs.StaticLibrary{HasConstructors: hasConstructors, Variables: variables}}
	}
	for name, c := range map[string]struct {
		a, b Copy
		want bool
	}{
		"a variable in common":          {copyWith(false, "a", "b"), copyWith(false, "b", "c"), true},
		"other members of the archive":  {copyWith(true, "a"), copyWith(true, "b"), false},
		"constructors with no variable": {copyWith(true), copyWith(true, "b"), true},
		"constructors in only one":      {copyWith(true), copyWith(false, "b"), false},
	} {
		if got := c.a.overlaps([]Copy{c.b}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOpenMPAmongModules(t *testing.T) {
	// A module is written REFERRER>RUNTIME. want has a ! for each one that conflicts with those before it.
	for modules, want := range map[string]string{
		"a>libgomp.so.1 b>libgomp-1a.so.1":             "..",
		"a>libgomp.so.1 b>libomp.so.5":                 "..",
		"a>libomp.so.5 b>libomp.so.5":                  "..",
		"a>libomp.so.5 b>libiomp5.so c>libiomp5.so":    ".!.",
		"blas>libgomp.so.1 blas>libomp.so.5":           ".!",
		"a>libomp-1a.so b>libgomp.so.1 c>libomp-2b.so": "..!",
	} {
		bindings := openMPBindings{byReferrer: map[*loader.File]OpenMPUse{}, reported: map[[2]string]bool{}}
		referrers, got := map[string]*loader.Object{}, ""
		for module := range strings.FieldsSeq(modules) {
			name, runtime, _ := strings.Cut(module, ">")
			if referrers[name] == nil {
				referrers[name] = library(name)
			}
			if bindings.add([]OpenMPUse{{referrers[name], library(runtime)}}) != nil {
				got += "!"
			} else {
				got += "."
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", modules, got, want)
		}
	}
}
