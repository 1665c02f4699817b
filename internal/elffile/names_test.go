package elffile

import "testing"

func TestIsLibraryName(t *testing.T) {
	for name, want := range map[string]bool{
		"libz.so": true, "libz.so.1.2.13": true, "libssl.so.1.0.2k": true, "libbfd.so.2.40-system": true, "addon.node": true,
		"ld.so.conf": false, "libz.so.1.hmac": false, "libstdc++.so.6.0.30-gdb.py": false, "libz.so.": false, "sound": false,
	} {
		if got := IsLibraryName(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestIdentify(t *testing.T) {
	for content, want := range map[string]Content{
		"":                 Empty,
		"\x00\x00\x00\x00": Zeros,
		"version https://git-lfs.github.com/spec/v1\r\noid sha256:4d7a\r\n": LFSPointer,
		"\xcf\xfa\xed\xfe\x07":     MachO,
		"MZ\x90\x00":               PE,
		"MZ is a code\n":           Text,
		"!<arch>\n":                StaticLibrary,
		"/* GNU */ GROUP ( a.so )": LinkerScript,
		"../lib/libz.so.1\n":       SymlinkAsText,
		"<html>Not found</html>":   Text,
		"\x1f\x8b\x08\x00":         OtherContent,
	} {
		if got := Identify([]byte(content)); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
