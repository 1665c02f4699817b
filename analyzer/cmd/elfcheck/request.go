package main

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// A locator turns the paths that the user typed into paths of the machine or of the sysroot.
type locator struct {
	sysroot filetree.Tree
}

// typed takes the name as the shell would, and enters the sysroot if the name lies in it.
func (l locator) typed(name string) filetree.Path {
	if folder, isFolder := l.sysroot.(*filetree.Sysroot); isFolder {
		if inside, ok := folder.Locate(name); ok {
			return inside
		}
	}
	return filetree.Path{Tree: filetree.HostFS{}, Name: name}
}

// setting takes an absolute name as the sysroot's own, if it has such a file.
func (l locator) setting(name string) filetree.Path {
	if inside := (filetree.Path{Tree: l.sysroot, Name: name}); l.sysroot != nil && path.IsAbs(name) && inside.Exists() {
		return inside
	}
	return l.typed(name)
}

// checkHosts refuses a host that is no ELF file, also where the scan had no library to load into it.
func checkHosts(request *analyzer.Request) error {
	// An image has files of its own at such paths.
	if len(request.Hosts) == 0 || slices.ContainsFunc(request.Inputs, isPacked) {
		return nil
	}
	for _, host := range request.Hosts {
		if head, _ := host.Tree.Head(host.Name, make([]byte, len(elf.ELFMAG))); !elffile.IsELF(head) {
			return fmt.Errorf("--host %s: not an ELF file; for a script, name the program that it runs", host)
		}
	}
	return nil
}

func (o *options) request() (analyzer.Request, error) {
	machine := filetree.HostFS{}
	request := analyzer.Request{
		Root: machine, WorkingFolder: filetree.Path{Tree: machine, Name: "."},
		FindRuntimes: true, KeepMapped: true, Allow: o.allow, MaxGlibc: o.maxGlibc, Exclude: o.exclude, FailOn: o.failOn,
		Hints: analyzer.Hints{
			Host:        "name that program with --host",
			Python:      "name the interpreter with --host",
			Sysroot:     "pass --sysroot with a root that has it",
			Allow:       "accept the symbols with --allow",
			LibraryPath: "pass its folder with --library-path",
		},
	}
	var l locator
	if o.sysroot != "" {
		if err := o.openSysroot(&request); err != nil {
			return request, fmt.Errorf("--sysroot %s: %s", o.sysroot, filetree.DescribeError(err))
		}
		l.sysroot = request.Root
	}
	for _, name := range o.paths {
		input := l.setting(name)
		if name == standardInput {
			var err error
			if input, err = receive(); err != nil {
				return request, err
			}
		}
		request.Inputs = append(request.Inputs, analyzer.Input{Path: input})
	}
	for _, name := range o.hosts {
		host := l.setting(name)
		if !host.Exists() && !(path.IsAbs(name) && slices.ContainsFunc(request.Inputs, isPacked)) {
			return request, fmt.Errorf("--host %s: no such file", name)
		}
		request.Hosts = append(request.Hosts, host)
	}
	for _, list := range o.libraryPath {
		for folder := range strings.SplitSeq(list, ":") {
			request.LibraryPath = append(request.LibraryPath, l.setting(cmp.Or(folder, ".")))
		}
	}
	for _, name := range o.preloads {
		preload := loader.Preload{Name: name}
		if location := l.setting(name); strings.Contains(name, "/") || location.Exists() {
			// The loader would take a bare name for a SONAME, and let the file answer to it.
			preload = loader.Preload{Name: location.Dir().Join(location.Base()).Name, Path: location}
		}
		request.Preloads = append(request.Preloads, preload)
	}
	for _, name := range o.runtimes {
		candidate := runtimes.Candidate{Path: filetree.Path{Tree: machine, Name: name}, Chosen: true}
		if _, err := (runtimes.Reader{Files: &loader.Files{}}).Read(candidate.Path); err != nil {
			return request, fmt.Errorf("--runtime %s: %w", name, err)
		}
		request.Runtimes = append(request.Runtimes, candidate)
	}
	return request, nil
}
