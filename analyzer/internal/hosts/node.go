package hosts

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"rules_elfcheck/internal/loader"
)

// versionedEntry, and then NODE_MODULE_VERSION, is what Node.js looks for in an addon that uses V8 directly.
const versionedEntry = "node_register_module_v"

// nodeVersionOf returns the NODE_MODULE_VERSION of a process, or 0 for one without Node.js.
func nodeVersionOf(process *loader.Process) int {
	core, _ := process.Lookup(process.Objects, loader.Named("node_module_register"))
	if core == nil {
		return 0
	}
	for rest := range core.Constants() {
		for found := true; found; {
			_, rest, found = bytes.Cut(rest, []byte(versionedEntry))
			digits, _, _ := bytes.Cut(rest[:min(len(rest), 8)], []byte{0})
			if version, err := strconv.Atoi(string(digits)); err == nil {
				return version
			}
		}
	}
	return 0
}

// NodeVersion returns the NODE_MODULE_VERSION of the subject's host, or 0.
func (f *Finder) NodeVersion(s *Subject) int {
	return f.nodeVersions.Get(s.Process.Host, nodeVersionOf)
}

// AddonVersions returns each NODE_MODULE_VERSION that an addon registers for. One that uses Node-API has none.
func AddonVersions(file *loader.File) (versions []int) {
	if file.Defines("napi_register_module_v1") {
		return nil
	}
	references, _ := file.References(loader.Glibc)
	if slices.ContainsFunc(references, func(r loader.Reference) bool { return string(r.Name.Text) == "node_module_register" }) {
		return registeredVersions(file)
	}
	for _, entry := range Node.Entries(file) {
		if version, err := strconv.Atoi(strings.TrimPrefix(entry, versionedEntry)); err == nil {
			versions = append(versions, version)
		}
	}
	return versions
}

// registeredVersions finds the node_module that a constructor passes to node_module_register, by its shape in node.h:
// a version and flags, a null handle, a file name, one of two functions, a module name, and two more pointers.
func registeredVersions(file *loader.File) (versions []int) {
	const oldestVersion, newestVersion, knownFlags = 11, 400, 0xf
	pointers, word := file.RelocatedAddresses(), uint64(file.WordSize())
	for name := range pointers {
		start := name - word - 8
		fields := file.At(start, 8+word)
		if fields == nil || pointers[start] || pointers[name-word] || pointers[name+word] == pointers[name+2*word] || !pointers[name+3*word] || pointers[name+5*word] {
			continue
		}
		version, flags := file.Uint32(fields), file.Uint32(fields[4:])
		if oldestVersion <= version && version <= newestVersion && flags <= knownFlags && len(bytes.Trim(fields[8:], "\x00")) == 0 {
			versions = append(versions, int(version))
		}
	}
	slices.Sort(versions)
	return versions
}
