package python

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// apiList has, sorted, each name that a release of CPython up to newestListed exports. tools/python-api writes it.
//
//go:embed api.txt
var apiList string

var (
	apiNames     = sync.OnceValue(func() []string { return strings.Fields(apiList) })
	newestListed = []int{3, 15}
)

// IsAPI reports whether some Python may export a symbol to a module with that suffix.
func IsAPI(symbol, suffix string) bool {
	names := apiNames()
	if _, listed := slices.BinarySearch(names, symbol); listed || OnlyExportedBy(symbol) != "" {
		return true
	}
	// PyPy and GraalPy have names of their own.
	if prefix.Any(strings.TrimPrefix(symbol, "_"), "PyPy", "GraalPy", "PyTruffle") {
		return true
	}
	// A release that is newer than the list adds to its families, such as PyLong_.
	if release, _ := loader.ParseRelease(BuildOf(suffix).Version); slices.Compare(release, newestListed) <= 0 {
		return false
	}
	head, _, hasFamily := strings.Cut(strings.TrimPrefix(symbol, "_"), "_")
	family := head + "_"
	at, _ := slices.BinarySearch(names, family)
	return hasFamily && at < len(names) && strings.HasPrefix(names[at], family)
}
