package loader

import "strings"

// Stem returns what the SONAMEs of all versions of a library share: libpng for libpng16.so.16.
func Stem(soname string) string {
	stem, _, _ := strings.Cut(soname, ".so")
	return strings.TrimRight(stem, "0123456789.-_")
}
