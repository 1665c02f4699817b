package elffile

import (
	"slices"
	"strings"
	"testing"
)

var scripts = map[string][]string{
	"/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( /lib/libm.so.6  AS_NEEDED ( /lib/libmvec.so.1 ) )\n": {"/lib/libm.so.6", "/lib/libmvec.so.1"},
	"INPUT(libc++.so.1 -lunwind -lc++abi)":            {"libc++.so.1", "-lunwind", "-lc++abi"},
	"\r\nINPUT(a.so,\r\n /* b.so */ \"my é.so\")\r\n": {"a.so", "my é.so"},
	"INPUT(a.so /* never closed":                      {"a.so"},
	"plain text (with brackets)":                      nil,
	"INPUT(a.so)\x00":                                 nil,
}

func TestScriptInputs(t *testing.T) {
	for script, want := range scripts {
		if got := ScriptInputs([]byte(script)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func FuzzScript(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, input := range ScriptInputs([]byte(script)) {
			if !strings.Contains(script, input) {
				t.Errorf("%q is not in the script", input)
			}
		}
	})
}
