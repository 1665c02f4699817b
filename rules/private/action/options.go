package main

import (
	"fmt"
	"strings"

	"rules_elfcheck/internal/bazeltext"
)

// An artifact is a file as actions.bzl describes it.
type artifact struct {
	path, shortPath, owner string
}

// An ownRuntime is a target of the config's `runtimes`.
type ownRuntime struct {
	// label is as the config spells it, and actual is where its aliases lead.
	label, actual string
	// members are the targets that it links, on which a dep on it would be a cycle.
	members []string
	// bare files cure only after their user on the link line. Wrapped ones, and -l flags, cure anywhere.
	bare, wrapped []string
}

// options holds the flags of every command. A value's parts are separated by tabs.
type options struct {
	output, unusedOutput                    string
	workspace, toolchain, sysroot, baseline string
	maxGlibc, python, machinePython         string
	label, holder, linked, runtimesPackage  string
	instrumented, isProgram, hasDynamicDeps bool
	isSharedLibrary, lacksConfig            bool
	allow, toolchainFiles, inventories      []string
	command, runtimeOutputs, checked        []string
	hosts, data, nodes, conditions          []string
	files, parts                            []artifact
	runtimes                                []*ownRuntime
}

func parseOptions(arguments []string) (*options, error) {
	o := &options{}
	return o, o.parse(arguments)
}

func (o *options) parse(arguments []string) error {
	for _, argument := range arguments {
		name, value, _ := strings.Cut(strings.TrimPrefix(argument, "--"), "=")
		if path, isParamFile := strings.CutPrefix(argument, "@"); isParamFile {
			name, value = "include", path
		}
		if name != "include" {
			if !o.set(name, value) {
				return fmt.Errorf("unknown flag %q", argument)
			}
			continue
		}
		lines, err := readLines(value)
		if err == nil {
			err = o.parse(lines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *options) set(name, value string) bool {
	if field := o.text(name); field != nil {
		*field = value
		return true
	}
	if field := o.list(name); field != nil {
		*field = append(*field, value)
		return true
	}
	switch name {
	case "label":
		o.label = bazeltext.MainLabel(value)
	case "holder":
		o.holder = bazeltext.MainLabel(value)
	case "runtimes-package-of":
		o.runtimesPackage, _, _ = strings.Cut(bazeltext.MainLabel(value), ":")
	case "instrumented":
		o.instrumented = value == "true"
	case "lacks-config":
		o.lacksConfig = value == "true"
	case "program":
		o.isProgram = true
	case "shared-library":
		o.isSharedLibrary = true
	case "has-dynamic-deps":
		o.hasDynamicDeps = true
	case "file":
		o.files = append(o.files, parseArtifact(value))
	case "part":
		o.parts = append(o.parts, parseArtifact(value))
	case "runtime":
		o.runtimes = append(o.runtimes, &ownRuntime{label: bazeltext.MainLabel(value)})
	default:
		return len(o.runtimes) > 0 && o.runtimes[len(o.runtimes)-1].set(name, value)
	}
	return true
}

func (r *ownRuntime) set(name, value string) bool {
	switch name {
	case "runtime-actual":
		r.actual = bazeltext.MainLabel(value)
	case "runtime-member":
		r.members = append(r.members, bazeltext.MainLabel(value))
	case "runtime-bare":
		r.bare = append(r.bare, value)
	case "runtime-wrapped":
		r.wrapped = append(r.wrapped, value)
	default:
		return false
	}
	return true
}

func (o *options) text(name string) *string {
	switch name {
	case "output":
		return &o.output
	case "unused-output":
		return &o.unusedOutput
	case "workspace":
		return &o.workspace
	case "toolchain":
		return &o.toolchain
	case "sysroot":
		return &o.sysroot
	case "baseline":
		return &o.baseline
	case "max-glibc":
		return &o.maxGlibc
	case "python":
		return &o.python
	case "machine-python":
		return &o.machinePython
	case "linked":
		return &o.linked
	}
	return nil
}

func (o *options) list(name string) *[]string {
	switch name {
	case "node":
		return &o.nodes
	case "condition":
		return &o.conditions
	case "allow":
		return &o.allow
	case "toolchain-file":
		return &o.toolchainFiles
	case "inventory":
		return &o.inventories
	case "command":
		return &o.command
	case "runtime-output":
		return &o.runtimeOutputs
	case "checked":
		return &o.checked
	case "host":
		return &o.hosts
	case "data":
		return &o.data
	}
	return nil
}

func parseArtifact(value string) artifact {
	path, rest, _ := strings.Cut(value, "\t")
	shortPath, owner, _ := strings.Cut(rest, "\t")
	return artifact{path, shortPath, bazeltext.MainLabel(owner)}
}
