package elffile

import "strings"

// IsLibraryName reports whether a file is named as a shared object is: NAME.so, NAME.node, or
// NAME.so.VERSION, where each part of the version starts with a digit, as in libssl.so.1.0.2k.
func IsLibraryName(name string) bool {
	if strings.HasSuffix(name, ".so") || strings.HasSuffix(name, ".node") {
		return true
	}
	start := strings.LastIndex(name, ".so.")
	if start < 0 {
		return false
	}
	for part := range strings.SplitSeq(name[start+len(".so."):], ".") {
		if part == "" || part[0] < '0' || part[0] > '9' {
			return false
		}
	}
	return true
}
