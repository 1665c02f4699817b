package python

import (
	"bytes"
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
	// Suffixes returns the tagged ones that it opens. A debug build also opens its release twin's.
	Suffixes func() []string
	// ExportsAPI is false for an embedding program that was linked without -rdynamic.
	ExportsAPI bool

	// firstSuffix is nearly always the only one, and is found without reading megabytes of constants.
	firstSuffix func() string
}

// InterpreterIn returns nil for a process without CPython.
func InterpreterIn(p *loader.Process) *Interpreter {
	if p.Program == nil {
		return nil
	}
	core, _ := p.Lookup(p.Objects, loader.Named("PyModuleDef_Init"))
	interpreter := &Interpreter{Path: p.Program.Path, ExportsAPI: core != nil}
	if core == nil {
		core = p.Program
	}
	interpreter.firstSuffix = sync.OnceValue(func() string {
		for suffix := range taggedSuffixes(core) {
			return suffix
		}
		return ""
	})
	interpreter.Suffixes = sync.OnceValue(func() []string {
		// The interpreter's own suffix has the most flags.
		return slices.Compact(slices.SortedFunc(taggedSuffixes(core), func(a, b string) int { return len(b) - len(a) }))
	})
	if !interpreter.ExportsAPI && interpreter.firstSuffix() == "" {
		return nil
	}
	return interpreter
}

func taggedSuffixes(core *loader.Object) iter.Seq[string] {
	const marker, longest = ".cpython-", 128
	return func(yield func(string) bool) {
		for rest := range core.Constants() {
			for start := bytes.Index(rest, []byte(marker)); start >= 0; start = bytes.Index(rest, []byte(marker)) {
				suffix, _, _ := bytes.Cut(rest[start:min(start+longest, len(rest))], []byte{0})
				if bytes.HasSuffix(suffix, []byte(".so")) && BuildOf(string(suffix)).Version != "" && !yield(string(suffix)) {
					return
				}
				rest = rest[start+len(marker):]
			}
		}
	}
}

// Build says which Python this is.
func (i *Interpreter) Build() Build {
	if len(i.Suffixes()) == 0 {
		return Build{}
	}
	return BuildOf(i.Suffixes()[0])
}

// Opens reports whether the interpreter would look for a file with that suffix.
func (i *Interpreter) Opens(suffix string) bool {
	return suffix == ".so" || strings.HasPrefix(suffix, ".abi3") ||
		i.firstSuffix() == suffix || i.firstSuffix() == "" || slices.Contains(i.Suffixes(), suffix)
}

// StandardLibrary returns the folder of the interpreter's own modules, if it is in the usual place.
func (i *Interpreter) StandardLibrary() (filetree.Path, bool) {
	build := i.Build()
	name := "python" + build.Version + strings.Trim(build.Flags, "dm")
	for _, lib := range []string{"lib/", "lib64/"} {
		if folder := i.Path.Real().Dir().Dir().Join(lib + name); build.Version != "" && folder.IsDir() {
			return folder, true
		}
	}
	return filetree.Path{}, false
}

// Siblings returns the other interpreters that are installed beside this one.
func (i *Interpreter) Siblings() []filetree.Path {
	return filetree.Glob(i.Path.Real().Dir(), "python3.*")
}
