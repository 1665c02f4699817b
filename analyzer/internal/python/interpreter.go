package python

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// An Interpreter is a program that has CPython in it.
type Interpreter struct {
	Path filetree.Path
	// Suffixes returns those that it opens, in the order in which it tries them.
	Suffixes func() []string
	// ExportsAPI is false for an embedding program that was linked without -rdynamic.
	ExportsAPI bool

	// core is the program itself, or its libpython.
	core *loader.Object
	// firstSuffix is nearly always the only one for a version, and is found without reading megabytes of constants.
	firstSuffix func() string
	library     func() filetree.Path
}

const versionedSuffix, stableSuffix = ".cpython-", ".abi3"

// InterpreterIn returns nil for a process without CPython.
func InterpreterIn(p *loader.Process) *Interpreter {
	if p.Program == nil {
		return nil
	}
	core := CoreOf(p)
	i := &Interpreter{Path: p.Program.Path, ExportsAPI: core != nil, core: cmp.Or(core, p.Program)}
	i.firstSuffix = sync.OnceValue(func() string {
		for suffix := range suffixesIn(i.core, versionedSuffix) {
			return suffix
		}
		return ""
	})
	i.Suffixes = sync.OnceValue(func() []string {
		// A debug build tries its own suffix, which has the most flags, before its release twin's.
		longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
		versioned := slices.SortedFunc(suffixesIn(i.core, versionedSuffix), longestFirst)
		return slices.Compact(slices.Concat(versioned, slices.Sorted(suffixesIn(i.core, stableSuffix)), []string{".so"}))
	})
	i.library = sync.OnceValue(i.findOwnLibrary)
	if !i.ExportsAPI && i.firstSuffix() == "" {
		return nil
	}
	return i
}

// suffixesIn finds the strings of CPython's table of suffixes that start with marker.
func suffixesIn(core *loader.Object, marker string) iter.Seq[string] {
	const longest = 128
	return func(yield func(string) bool) {
		for rest := range core.Constants() {
			for start := bytes.Index(rest, []byte(marker)); start >= 0; start = bytes.Index(rest, []byte(marker)) {
				suffix, _, _ := bytes.Cut(rest[start:min(start+longest, len(rest))], []byte{0})
				isWhole := marker == stableSuffix || BuildOf(string(suffix)).Version != ""
				if bytes.HasSuffix(suffix, []byte(".so")) && isWhole && !yield(string(suffix)) {
					return
				}
				rest = rest[start+len(marker):]
			}
		}
	}
}

// Build says which Python this is.
func (i *Interpreter) Build() Build { return BuildOf(i.Suffixes()[0]) }

// Opens reports whether the interpreter would look for a file with that suffix.
func (i *Interpreter) Opens(suffix string) bool {
	return suffix == ".so" || i.firstSuffix() == suffix || i.firstSuffix() == "" || slices.Contains(i.Suffixes(), suffix)
}

// OpensInstead returns the file beside a module that an import of its name opens, if that is another.
func (i *Interpreter) OpensInstead(file filetree.Path) (filetree.Path, bool) {
	stem, _, _ := strings.Cut(file.Base(), ".")
	for _, suffix := range i.Suffixes() {
		if stem+suffix == file.Base() {
			break
		}
		if twin := file.Dir().Join(stem + suffix); twin.Exists() {
			return twin, true
		}
	}
	return filetree.Path{}, false
}

// DescribeOther names the interpreter that would open a suffix which this one does not.
func (i *Interpreter) DescribeOther(suffix string) string {
	if build := BuildOf(suffix); build != i.Build() && build.Version != "" {
		return build.String()
	}
	return "another interpreter"
}

// Siblings returns the other interpreters that are installed beside this one.
func (i *Interpreter) Siblings() []filetree.Path {
	return filetree.Glob(i.Path.Real().Dir(), "python3.*")
}

// IsInterpreterName tells the name under which an installation has its interpreter, such as bin/python3.13t.
func IsInterpreterName(file filetree.Path) bool {
	version, ok := strings.CutPrefix(file.Base(), "python3")
	return ok && file.Dir().Base() == "bin" && strings.Trim(version, ".0123456789dmt") == ""
}
