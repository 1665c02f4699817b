package symbols

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/rules/private/action/params"
)

func TestOptions(t *testing.T) {
	for text, want := range map[string]linker.Options{
		"gcc":                            {OrderMatters: true},
		"gcc -fuse-ld=lld -shared":       {IsShared: true},
		"gcc -fuse-ld=lld -fuse-ld=gold": {OrderMatters: true},
		"clang -fuse-ld=/usr/bin/ld.lld -rdynamic":  {ExportsAll: true},
		"clang --ld-path=tools/mold -Xlinker -E":    {ExportsAll: true},
		"gcc -fuse-ld=lld -Wl,--version-script,map": {MayBindLocally: true},
	} {
		if got := command(strings.Fields(text)).options(); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestArrange(t *testing.T) {
	c := command(strings.Fields("gcc main.o -Wl,--start-lib a.o -Wl,--end-lib -Wl,-whole-archive b.lo -Wl,-no-whole-archive -lc_Sc d.a"))
	var parts []analyzer.LinkInput
	for _, name := range []string{"unnamed.o", "d.a", "_solib/libc_Sc.so", "b.lo", "a.o", "main.o"} {
		parts = append(parts, analyzer.LinkInput{Path: params.OnDisk(name)})
	}
	var got []string
	for _, part := range c.arrange(parts) {
		got = append(got, fmt.Sprint(part.Path.Base(), " ", part.Lazy))
	}
	if want := []string{"main.o false", "a.o true", "b.lo false", "libc_Sc.so true", "d.a true", "unnamed.o true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapAndDefsym(t *testing.T) {
	table := &linker.Table{Objects: []*linker.Object{{Uses: []string{"mocked", "__real_spied", "named"}, Strong: []string{"__wrap_mocked"}}}}
	command(strings.Fields("gcc -Wl,--wrap=mocked,--wrap,spied -Wl,--defsym=named=0")).redirect(table)
	if undefined := linker.Resolve(table.Objects, false).Undefined; len(undefined) != 1 || undefined["spied"] == nil {
		t.Errorf("got %v, want only spied", undefined)
	}
}
