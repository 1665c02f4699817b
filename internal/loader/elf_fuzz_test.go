package loader

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_elfcheck/internal/elffile"
)

// seedLibrary links a library of about 2 KB, so that a mutation is likely to hit a field.
func seedLibrary(f *testing.F, flags ...string) []byte {
	folder := f.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "versions"), []byte("V1 { global: *; };"), 0o644); err != nil {
		f.Fatal(err)
	}
	link := exec.Command("gcc", append(flags, "-xc", "-", "-shared", "-fPIC", "-O1", "-nostartfiles", "-o", "seed.so",
		"-Wl,--version-script=versions,-soname,seed.so,-rpath,$ORIGIN,-z,noseparate-code,-z,norelro,-z,max-page-size=16")...)
	link.Dir, link.Stdin = folder, strings.NewReader(`int puts(const char *), absent(void); __thread int slot;
		int entry(void) { return puts("") + absent() + slot; }`)
	if output, err := link.CombinedOutput(); err != nil {
		f.Fatalf("%v: %s", err, output)
	}
	content, err := os.ReadFile(filepath.Join(folder, "seed.so"))
	if err != nil {
		f.Fatal(err)
	}
	return content
}

// FuzzELF reads all that the loader and the explanations read of a file.
func FuzzELF(f *testing.F) {
	f.Add(seedLibrary(f, "-Wl,--hash-style=gnu"))
	f.Add(seedLibrary(f, "-Wl,--hash-style=sysv", "-ftls-model=initial-exec"))
	f.Fuzz(func(t *testing.T, content []byte) {
		sections := elffile.ParseSections(content)
		sections.HasConstructors()
		for name, symbol := range sections.Symbols() {
			sections.IsState(name, symbol)
			if len(name)+len(sections.Comment()) > 2*len(content) {
				t.Fatal("a name is longer than the file")
			}
		}
		parsed, err := elffile.Parse(content)
		if err != nil {
			if !errors.Is(err, elffile.ErrNotELF) && !errors.As(err, new(*elffile.FormatError)) {
				t.Errorf("%v names no field", err)
			}
			return
		}
		parsed.NeedsIndirectExternAccess()
		defaultFolders(parsed)
		readRelease(&File{File: parsed}, Glibc)
		parsed.FitsPages(1 << 16)
		parsed.FirstImport("puts")
		for index := range parsed.Variables() {
			parsed.Variable(index)
		}
		for libcKind := range libcKindCount {
			for name := range parsed.Exports() {
				if symbol, ok := libcKind.Find(parsed, Named(string(name))); ok && !bytes.Equal(parsed.SymbolName(symbol), name) {
					t.Errorf("looking up %q finds %q", name, parsed.SymbolName(symbol))
				}
			}
			references, _ := (&File{File: parsed}).References(libcKind)
			for i := range references {
				libcKind.Find(parsed, &references[i])
			}
		}
	})
}
