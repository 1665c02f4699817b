package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// A setting is the system that the build's files will load in.
type setting struct {
	*options
	toolchain toolchain
	machine   *watchedMachine
}

func newSetting(o *options) (*setting, error) {
	s := &setting{options: o}
	content, err := os.ReadFile(o.toolchain)
	if err == nil {
		err = json.Unmarshal(content, &s.toolchain)
	}
	if err == nil {
		s.machine, err = newWatchedMachine(o.inventories)
	}
	for _, glob := range o.allow {
		if err := analyzer.CheckGlob(glob); err != nil {
			return nil, fmt.Errorf("elfcheck_config: `allow`: %w", err)
		}
	}
	if err := analyzer.CheckRelease(o.maxGlibc); err != nil && o.maxGlibc != "" {
		return nil, fmt.Errorf("elfcheck_config: `max_glibc`: %w", err)
	}
	return s, err
}

// locate takes an absolute path for one of the machine, and a relative one for a declared input.
func (s *setting) locate(name string) filetree.Path {
	if path.IsAbs(name) {
		return filetree.Path{Tree: s.machine, Name: name}
	}
	return onMachine(name)
}

// root returns the tree below a sysroot's folder.
func (s *setting) root(folder string) filetree.Tree {
	if path.IsAbs(folder) {
		return filetree.NewSysroot(s.machine, folder)
	}
	// In a sandbox each declared file is a symlink to the outside, so it must be listed. A folder
	// that was declared as a whole has its own symlinks.
	listed, isListed := filetree.NewManifest(func(name string) string { return path.Join(folder, name) }), false
	for _, file := range s.toolchainFiles {
		if inside, ok := strings.CutPrefix(file, folder+"/"); ok || folder == "." {
			isListed = true
			if !onMachine(file).IsDir() {
				listed.Add(inside, onMachine(file))
				continue
			}
			filetree.Walker{Visit: func(each filetree.Path, _ bool) { listed.Add(inside+each.Name[len(file):], each) }}.Walk(onMachine(file))
		}
	}
	if isListed {
		return listed
	}
	return filetree.NewSysroot(filetree.HostFS{}, folder)
}

func (s *setting) request() analyzer.Request {
	request := analyzer.Request{
		Root: s.machine, Toolchain: loader.Toolchain{Interpreter: s.toolchain.Interpreter},
		Allow: s.allow, MaxGlibc: s.maxGlibc, Instrumented: s.instrumented, AllBuiltins: true,
		Hints: analyzer.Hints{
			Host:        "name that program in `hosts` of elfcheck_config",
			Python:      "name the interpreter in `python` of elfcheck_config",
			Sysroot:     "set `sysroot` in elfcheck_config",
			Allow:       "add the symbols to `allow` in elfcheck_config",
			LibraryPath: "give the target a cc_import of it",
			Undeclared:  "set `sysroot` in elfcheck_config, or name its folder in --repo_env=ELFCHECK_WATCH=/a:/b",
		},
	}
	request.RuntimeFolders = s.folders()
	switch {
	case s.sysroot != "":
		request.Root = s.root(s.sysroot)
	case s.toolchain.Root != "":
		request.Root, request.Toolchain.Folders = s.root(s.toolchain.Root), request.RuntimeFolders
		if s.toolchain.Loader != "" {
			request.Toolchain.Loader = s.locate(s.toolchain.Loader)
		}
	case s.toolchain.Problem != "":
		request.Root = filetree.NewManifest(path.Clean)
		request.Hints.Sysroot += " (" + s.toolchain.Problem + ")"
	}
	request.Runtimes = s.candidates()
	return request
}

func (s *setting) folders() []filetree.Path {
	var folders []filetree.Path
	for _, folder := range s.toolchain.Folders {
		folders = append(folders, s.locate(folder))
	}
	return folders
}

// describeBuild lets Gazelle keep a dep out of a configuration that could not link it.
func (s *setting) describeBuild() *report.Build {
	build := &report.Build{Baseline: s.baseline}
	if machine := loader.MachineOf(s.toolchain.Libc); machine != nil {
		build.Machine = machine.Name
	}
	if slices.Contains(s.conditions, build.Machine) {
		build.Condition = s.runtimesPackage + ":linux_" + build.Machine
	}
	for _, candidate := range s.candidates() {
		if !candidate.Chosen || slices.Contains(build.Runtimes, candidate.Label) {
			continue
		}
		library, err := runtimes.Reader{Files: &loader.Files{}, Folders: s.folders()}.Read(candidate.Path)
		if err == nil && library.Suits(s.toolchain.Libc, s.toolchain.libcKind()) {
			build.Runtimes = append(build.Runtimes, candidate.Label)
		}
	}
	return build
}

func (s *setting) candidates() []runtimes.Candidate {
	var candidates []runtimes.Candidate
	for _, runtime := range s.runtimes {
		for _, file := range slices.Concat(runtime.wrapped, runtime.bare) {
			library := onMachine(file)
			if strings.HasPrefix(file, "-l") {
				library = runtimes.Reader{Folders: s.folders()}.Find(filetree.Path{}, file)
			}
			if !library.IsZero() {
				candidates = append(candidates, runtimes.Candidate{Path: library, Label: runtime.label, Chosen: true})
			}
		}
	}
	for _, runtime := range s.toolchain.Runtimes {
		candidates = append(candidates, runtimes.Candidate{Path: s.locate(runtime.Path), Label: s.runtimesPackage + ":" + runtime.Target, Family: runtime.Family})
	}
	return candidates
}
