package loader

import (
	"debug/elf"
	"path"
	"testing"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

func TestAssumedLibc(t *testing.T) {
	header := elffile.Header{Is64: true, Machine: elf.EM_X86_64}
	system := &System{Files: &Files{}, Root: filetree.NewManifest(path.Clean)}
	if _, err := system.Libc(header, Glibc); err == nil {
		t.Fatal("a C library is assumed without being asked for")
	}
	system.Toolchain.AssumesLibc = true
	for _, test := range []struct {
		kind             LibcKind
		withMath         bool
		symbol, versions string
		want             bool
	}{
		{Glibc, false, "__some_new_function", "libc.so.6", true},
		{Glibc, false, "vendor_call", "libvendor.so", false},
		{Glibc, false, "round_to_cents", "", false},
		{Glibc, false, "__udivti3", "", false},
		{Glibc, false, "strlen", "", true},
		{Glibc, false, "hypotf", "", false},
		{Glibc, true, "hypotf", "", true},
		{Musl, false, "hypotf", "", true},
		{Musl, false, "__printf_chk", "", false},
		{Musl, false, "__udivti3", "", false},
	} {
		libc, err := system.Libc(header, test.kind)
		if err != nil {
			t.Fatal(err)
		}
		process, reference := system.StartPlain(libc, test.withMath), Named(test.symbol)
		if test.versions != "" {
			reference.Version = &elffile.Version{Name: "V_1", Library: test.versions}
		}
		if provider, _ := process.Lookup(process.Objects, reference); (provider != nil) != test.want || len(process.Problems) > 0 {
			t.Errorf("%+v: provider %v, problems %v", test, provider, process.Problems)
		}
	}
}
