package python

import (
	"bytes"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/filetree"
	"rules_elfcheck/analyzer/loader"
)

// An Interpreter is a program that has CPython in it.
type Interpreter struct {
	Path filetree.Path
	// Suffixes are the tagged ones that it opens. A debug build also opens its release twin's.
	Suffixes []string
	// ExportsAPI is false for an embedding program that was linked without -rdynamic.
	ExportsAPI bool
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
	for segment := range core.Constants() {
		if interpreter.Suffixes = taggedSuffixes(segment); interpreter.Suffixes != nil {
			return interpreter
		}
	}
	if interpreter.ExportsAPI {
		return interpreter
	}
	return nil
}

func taggedSuffixes(constants []byte) []string {
	const marker, longest = ".cpython-", 128
	var suffixes []string
	for {
		start := bytes.Index(constants, []byte(marker))
		if start < 0 {
			break
		}
		suffix, _, _ := bytes.Cut(constants[start:min(start+longest, len(constants))], []byte{0})
		if bytes.HasSuffix(suffix, []byte(".so")) && BuildOf(string(suffix)).Version != "" {
			suffixes = append(suffixes, string(suffix))
		}
		constants = constants[start+len(marker):]
	}
	// The interpreter's own suffix has the most flags.
	slices.SortFunc(suffixes, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(suffixes)
}

// Build says which Python this is.
func (i *Interpreter) Build() Build {
	if len(i.Suffixes) == 0 {
		return Build{}
	}
	return BuildOf(i.Suffixes[0])
}

// Opens reports whether the interpreter would look for a file with that suffix.
func (i *Interpreter) Opens(suffix string) bool {
	return len(i.Suffixes) == 0 || suffix == ".so" || strings.HasPrefix(suffix, ".abi3") || slices.Contains(i.Suffixes, suffix)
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
