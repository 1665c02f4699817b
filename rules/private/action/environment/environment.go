// Package environment is the system that a build's files will load in: the config, the toolchain's
// C library and runtimes, and what may be read of the machine.
package environment

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/baseline"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/rules/private/action/machine"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/toolchain"
)

// NoInterpreterHint is the advice for a module that is checked before any interpreter is known.
const NoInterpreterHint = "hold it in a py_binary or py_test, or name the interpreter in `python` of elfcheck_config"

// An Environment is what the checks of one configuration share.
type Environment struct {
	Config    Config
	Toolchain *toolchain.Description
	Machine   *machine.Tree

	// declared are the exec paths of the toolchain's files and the sysroot's.
	declared     []string
	instrumented bool
	// sysroot is set where the config's is an image or an archive.
	sysroot image.Sysroot
	// runtimesPackage is //rules/runtimes as the user spells it. It has a config_setting for each of conditions.
	runtimesPackage string
	conditions      []string
}

// New reads what environment.bzl wrote.
func New(flags params.Set) (e *Environment, err error) {
	e = &Environment{declared: flags["toolchain-file"], instrumented: flags.Has("instrumented"), conditions: flags["condition"]}
	e.runtimesPackage, _, _ = strings.Cut(flags.Label("runtimes-package-of"), ":")
	if e.Config, err = readConfig(flags); err != nil {
		return nil, err
	}
	// An image is checked also where the build is not for Linux, and so has no toolchain to describe.
	if e.Toolchain = (&toolchain.Description{}); flags.Has("toolchain") {
		if e.Toolchain, err = toolchain.Read(flags.Text("toolchain")); err != nil {
			return nil, err
		}
	}
	if err := e.openSysroot(flags); err != nil {
		return nil, err
	}
	e.Machine, err = machine.Open(flags["inventory"])
	return e, err
}

// LinkInputs leaves out the toolchain's archives, which are inputs of every link.
func (e *Environment) LinkInputs(parts []params.Artifact) []analyzer.LinkInput {
	isToolchain := map[string]bool{}
	for _, file := range e.declared {
		isToolchain[file] = true
	}
	var inputs []analyzer.LinkInput
	for _, part := range parts {
		if !isToolchain[part.Path] {
			inputs = append(inputs, analyzer.LinkInput{Path: params.OnDisk(part.Path), Label: part.Owner})
		}
	}
	return inputs
}

// WriteReport applies the baseline, and stores the report.
func (e *Environment) WriteReport(result *report.Report, output string) error {
	result.Build = e.describeBuild()
	// Even a clean result reads it, so that a mistake in it shows at once.
	if e.Config.Baseline != "" {
		known, err := baseline.ReadFile(e.Config.Baseline)
		if err != nil {
			return err
		}
		known.Respell(bazeltext.StablePath)
		known.Apply(result)
	}
	var content bytes.Buffer
	if err := result.WriteJSON(&content); err != nil {
		return err
	}
	return os.WriteFile(output, content.Bytes(), 0o644)
}

// Locate takes an absolute path for one of the machine, and a relative one for a declared input.
func (e *Environment) Locate(name string) filetree.Path {
	if path.IsAbs(name) {
		return filetree.Path{Tree: e.Machine, Name: name}
	}
	return params.OnDisk(name)
}

// root returns the tree below a sysroot's folder.
func (e *Environment) root(folder string) filetree.Tree {
	if path.IsAbs(folder) {
		return filetree.NewSysroot(e.Machine, folder)
	}
	// In a sandbox each declared file is a symlink to the outside, so it must be listed. A folder
	// that was declared as a whole has its own symlinks.
	listed, isListed := filetree.NewManifest(func(name string) string { return path.Join(folder, name) }), false
	for _, file := range e.declared {
		if inside, ok := strings.CutPrefix(file, folder+"/"); ok || folder == "." {
			isListed = true
			if !params.OnDisk(file).IsDir() {
				listed.Add(inside, params.OnDisk(file))
				continue
			}
			filetree.Walker{Visit: func(each filetree.Path, _ bool) { listed.Add(inside+each.Name[len(file):], each) }}.Walk(params.OnDisk(file))
		}
	}
	if isListed {
		return listed
	}
	return filetree.NewSysroot(filetree.HostFS{}, folder)
}

// Request returns a request with no inputs yet.
func (e *Environment) Request() analyzer.Request {
	request := analyzer.Request{
		Root: e.Machine, Toolchain: loader.Toolchain{Interpreter: e.Toolchain.Interpreter},
		Allow: e.Config.Allow, FailOn: e.Config.FailOn, MaxGlibc: e.Config.MaxGlibc, Instrumented: e.instrumented,
		Hints: analyzer.Hints{
			Host:        "name that program in `hosts` of elfcheck_config",
			Python:      NoInterpreterHint,
			Sysroot:     "set `sysroot` in elfcheck_config",
			Allow:       "add the symbols to `allow` in elfcheck_config",
			LibraryPath: "give the target a cc_import that has it as its shared_library",
			Undeclared:  "set `sysroot` in elfcheck_config, or name its folder in --repo_env=ELFCHECK_WATCH=/a:/b",
		},
	}
	request.RuntimeFolders = e.folders()
	switch {
	case e.sysroot.Tree != nil:
		request.Root, request.RootImage, request.RootIsWhole = e.sysroot.Tree, e.sysroot.Image, true
	case e.Config.Sysroot != "":
		request.Root = e.root(e.Config.Sysroot)
	case e.Toolchain.Root != "":
		request.Root, request.Toolchain.Folders = e.root(e.Toolchain.Root), request.RuntimeFolders
		if e.Toolchain.Loader != "" {
			request.Toolchain.Loader = e.Locate(e.Toolchain.Loader)
		}
	case e.Toolchain.LibcIsAssumed:
		request.Root, request.Toolchain.Folders = filetree.NewManifest(path.Clean), request.RuntimeFolders
	}
	if e.Config.Sysroot == "" {
		request.Toolchain.AssumesLibc = e.Toolchain.LibcIsAssumed
		request.RootIsPartial = request.Root != filetree.Tree(e.Machine)
	}
	request.Runtimes = e.candidates()
	return request
}

func (e *Environment) folders() []filetree.Path {
	var folders []filetree.Path
	for _, folder := range e.Toolchain.Folders {
		folders = append(folders, e.Locate(folder))
	}
	return folders
}

// describeBuild lets Gazelle keep a dep out of a configuration that could not link it.
func (e *Environment) describeBuild() *report.Build {
	build := &report.Build{Baseline: e.Config.Baseline}
	if machine := loader.MachineOf(e.Toolchain.Libc); machine != nil {
		build.Machine = machine.Name
	}
	if slices.Contains(e.conditions, build.Machine) {
		build.Condition = e.runtimesPackage + ":linux_" + build.Machine
	}
	for _, candidate := range e.candidates() {
		if !candidate.Chosen || slices.Contains(build.Runtimes, candidate.Label) {
			continue
		}
		library, err := runtimes.Reader{Files: &loader.Files{}, Folders: e.folders()}.Read(candidate.Path)
		if err == nil && library.Suits(e.Toolchain.Libc, e.Toolchain.LibcKind()) {
			build.Runtimes = append(build.Runtimes, candidate.Label)
		}
	}
	return build
}

func (e *Environment) candidates() []runtimes.Candidate {
	var candidates []runtimes.Candidate
	for _, runtime := range e.Config.Runtimes {
		for _, file := range slices.Concat(runtime.Wrapped, runtime.Bare) {
			library := params.OnDisk(file)
			if strings.HasPrefix(file, "-l") {
				library = runtimes.Reader{Folders: e.folders()}.Find(filetree.Path{}, file)
			}
			if !library.IsZero() {
				candidates = append(candidates, runtimes.Candidate{Path: library, Label: runtime.Label, Chosen: true})
			}
		}
	}
	for _, runtime := range e.Toolchain.Runtimes {
		candidates = append(candidates, runtimes.Candidate{Path: e.Locate(runtime.Path), Label: e.runtimesPackage + ":" + runtime.Target, Family: runtime.Family})
	}
	return candidates
}
