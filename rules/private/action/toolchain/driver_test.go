package toolchain

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseLinkLine(t *testing.T) {
	got := parseLinkLine(strings.Fields("--sysroot=tc/root/ -dynamic-linker /lib/ld.so -o a.so -L=/lib -L gcc -plugin lto.so crt1.o -l m x/libb.a"))
	want := &LinkLine{Interpreter: "/lib/ld.so", Sysroot: "tc/root", Folders: []string{"tc/root/lib", "gcc"}, Libraries: []string{"-lm", "x/libb.a"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestContradicts(t *testing.T) {
	claimed := &LinkLine{Folders: []string{"/usr/lib/gcc/12", "/lib"}}
	for log, want := range map[string]bool{
		"collect2 -o trial -L/usr/lib/gcc/12 -L/lib -lc": false,
		"ld.lld -o trial /cache/o/1028/libc.so.6":        true,
		"": false, // A driver that cannot compile says nothing either way.
	} {
		if got := (&trialLink{log: log}).contradicts(claimed); got != want {
			t.Errorf("%q: got %v, want %v", log, got, want)
		}
	}
}
