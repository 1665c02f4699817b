package check

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/rules/private/action/params"
)

// A hostedInput is an input, and the exec path of the program that loads it, if one is named.
type hostedInput struct {
	analyzer.Input
	host string
}

func (c *check) inputs() []hostedInput {
	if c.linked.Path != "" {
		input := c.linkedInput(c.linked, c.flags.Has("program"))
		if !c.flags.Has("program") {
			input.LinkInputs = append(c.env.LinkInputs(c.flags.Artifacts("part")), c.neighbours(c.linked.ShortPath)...)
		}
		return c.withHosts(input, c.linked.ShortPath)
	}
	inRunfiles, isOriginal := map[string]bool{}, map[string]bool{}
	for _, shortPath := range c.flags["runfile"] {
		inRunfiles[shortPath] = true
	}
	// What is below a target but not in its runfiles, such as the content of a wheel that it builds, is not its to load.
	data := slices.Concat(c.flags.Records("data"), slices.DeleteFunc(c.flags.Records("inner-data"), func(fields []string) bool { return !inRunfiles[fields[0]] }))
	var inputs []hostedInput
	seen := map[string]bool{}
	for _, fields := range data {
		if input, ok := c.dataInput(fields[0], fields[1], fields[2:]); ok && !seen[fields[0]] {
			seen[fields[0]], inputs = true, append(inputs, c.withHosts(input, fields[0])...)
		}
		for _, original := range fields[2:] {
			isOriginal[original] = true
		}
	}
	for _, inner := range c.inner {
		file := c.artifact(inner.linked)
		if inner.linked == "" || !inRunfiles[inner.linked] && !isOriginal[file.Path] {
			continue
		}
		input := c.linkedInput(file, inner.isProgram)
		// A module that Python will import under this name is installed, as a wheel's is.
		if inner.isModule() && !isOriginal[file.Path] && (c.flags.Has("python") || c.flags.Has("machine-python")) {
			input.Origin, input.ForPython = analyzer.Data, true
		}
		inputs = append(inputs, c.withHosts(input, inner.linked)...)
	}
	return inputs
}

func (c *check) linkedInput(file params.Artifact, isProgram bool) analyzer.Input {
	if isProgram {
		return analyzer.Input{Path: c.layout.InOutputTree(file.Path), Origin: analyzer.Linked}
	}
	return analyzer.Input{Path: c.layout.InRunfiles(file.ShortPath), Origin: analyzer.Linked}
}

// neighbours returns the other libraries of the runfiles.
func (c *check) neighbours(shortPath string) (libraries []analyzer.LinkInput) {
	for _, file := range c.files {
		if file.ShortPath != shortPath && elffile.IsLibraryName(file.ShortPath) {
			libraries = append(libraries, analyzer.LinkInput{Path: c.layout.InRunfiles(file.ShortPath), Label: file.Owner})
		}
	}
	return libraries
}

// dataInput returns false for a file that only had a program's name.
func (c *check) dataInput(shortPath, use string, originals []string) (analyzer.Input, bool) {
	input := analyzer.Input{Path: c.layout.InRunfiles(shortPath), Origin: analyzer.Data, ForPython: use == "python"}
	for _, original := range originals {
		input.Originals = append(input.Originals, params.OnDisk(original))
	}
	switch use {
	case "import":
		input.Downgrade = "it is meant to be linked into a program, and is checked in full as part of each"
	case "program":
		return c.prebuiltProgram(input, shortPath)
	}
	return input, true
}

func (c *check) prebuiltProgram(input analyzer.Input, shortPath string) (analyzer.Input, bool) {
	const headerSize = 64
	head, _ := input.Path.Tree.Head(input.Path.Name, make([]byte, headerSize)) // Bazel has made sure that the input exists.
	if !elffile.IsELF(head) {
		return input, false
	}
	input.LinkInputs = c.neighbours(shortPath)
	header, err := elffile.ParseHeader(head)
	info, _ := input.Path.Tree.Stat(input.Path.Name)
	switch built := c.env.Toolchain.Libc; {
	case err == nil && built.Machine != 0 && !header.SameMachine(built):
		input.Downgrade = "it is only data, and is for another machine than this build"
	case info.Perm&0o111 == 0 || strings.Contains("/"+shortPath, "/testdata/"):
		input.Downgrade = "it has no execute bit or lies in testdata, so it may be read and never run"
	}
	return input, true
}

// withHosts repeats an input for each program that loads it. A host with no path is incompatible with the platform.
func (c *check) withHosts(input analyzer.Input, shortPath string) []hostedInput {
	var hosted []hostedInput
	isOrphan := false
	for _, fields := range c.flags.Records("host") {
		if slices.Contains(fields[1:], shortPath) {
			if isOrphan = isOrphan || fields[0] == ""; fields[0] != "" {
				hosted = append(hosted, hostedInput{input, fields[0]})
			}
		}
	}
	if hosted != nil {
		return hosted
	}
	if isOrphan {
		input.Downgrade = "its host, which may supply that, is incompatible with this platform"
	}
	return []hostedInput{{Input: input}}
}
