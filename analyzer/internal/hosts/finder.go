package hosts

import (
	"cmp"
	"errors"
	"slices"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
)

// A Finder loads files into their hosts. It is safe for concurrent use.
type Finder struct {
	Request *inputs.Request
	Survey  *Survey
	// Files has every file that any stage has mapped.
	Files loader.Files

	systems      memo.Map[*inputs.Root, *loader.System]
	interpreters memo.Map[*loader.Process, *python.Interpreter]
	nodeVersions memo.Map[*loader.Process, int]
	// variants says, of a group of prebuilt files, whether one is for this system.
	variants memo.Map[string, bool]
	// kept has what Load gave for the files of the survey that are asked for again.
	kept          memo.Map[int, loadResult]
	openings      memo.Map[opening, *loader.Process]
	systemFolders memo.Map[folderOfLibc, bool]
	spellings     memo.Map[*loader.File, *spellings]
	twins         memo.Map[[2]*known, bool]
	installed     memo.Map[filetree.Path, []filetree.Path]
	// pythonRoot is where Request.Python runs.
	pythonRoot *inputs.Root
}

// NewFinder returns a Finder that has mapped nothing yet.
func NewFinder(request *inputs.Request, survey *Survey) *Finder {
	f := &Finder{Request: request, Survey: survey, pythonRoot: request.DefaultRoot()}
	if request.PythonRoot != nil && request.PythonRoot != request.Root {
		other := *f.pythonRoot
		other.Tree, f.pythonRoot = request.PythonRoot, &other
	}
	return f
}

// System returns the loader's view of a root.
func (f *Finder) System(root *inputs.Root) *loader.System {
	return f.systems.Get(root, func(root *inputs.Root) *loader.System {
		return &loader.System{
			Files: &f.Files, Root: root.Tree, IsWhole: root.IsWhole, WorkingFolder: root.WorkingFolder,
			LibraryPath: root.LibraryPath, Preloads: root.Preloads, Toolchain: root.Toolchain,
		}
	})
}

// Load starts a program, or opens a library in the host that the request or the file's own place gives it.
func (f *Finder) Load(input *inputs.File) (*Subject, error) {
	if input.IsFailedCommand {
		return f.withoutProgram(input), nil
	}
	file, err := f.open(input)
	if err != nil {
		return f.loadScript(input, err)
	}
	s := &Subject{File: input, Request: f.Request, ELF: file}
	s.IsCopy = slices.ContainsFunc(input.Originals, func(path filetree.Path) bool {
		original, err := f.Files.OpenELF(path)
		return err == nil && original.SameLink(file.File)
	})
	if loader.IsProgram(file, input.Path.Base()) && !f.hostOpens(s) {
		if s.Process, err = f.System(s.Root).Start(input.Path); err == nil && s.Process.Libc == nil && file.Interpreter != "" {
			_, s.AbsentLibc = f.System(s.Root).Libc(file.Header, loader.LibcKindOfLoader(file.Interpreter))
		}
		return s, err
	}
	libcKind := f.libcKindFor(s)
	// Under a name that Python would not import, being a plugin matters only if something is lacking.
	_, importable := python.ParseFileName(input.Path)
	if importable {
		s.Plugin = pluginKindOf(s, libcKind)
	}
	if err := f.openInHost(s, libcKind); err != nil || len(s.Process.Problems) == 0 {
		return s, err
	}
	if !importable {
		s.Plugin = pluginKindOf(s, libcKind)
	}
	if _, known := loader.LibcKindOf(file.File); !known && !s.HasHost() && slices.ContainsFunc(s.Process.New(), isForMusl) {
		return s, f.openInHost(s, loader.Musl)
	}
	if s.Plugin == nil && !s.HasHost() && !s.IsHelper() && callsInterpreter(s.Process) {
		s.Plugin = PythonLibrary
		return s, f.openInHost(s, libcKind)
	}
	if !importable && s.Plugin != nil {
		err = f.openInHost(s, libcKind)
	}
	if err == nil && s.HasHost() && !s.IsExtension() && !s.IsHelper() {
		s = f.withRuntime(s)
	}
	return s, err
}

func (f *Finder) openInHost(s *Subject, libcKind loader.LibcKind) error {
	host, err := f.hostOf(s, libcKind)
	if err != nil {
		return err
	}
	return s.openIn(host)
}

func (s *Subject) openIn(host *loader.Process) (err error) {
	if s.Process = host.Open(s.Path); len(s.Process.Problems) > 0 && loader.Compatible(s.ELF.Header, host.Libc.File.Header) {
		_, err = s.ELF.References(host.Libc.Kind)
	}
	return cmp.Or(host.Err, s.Process.Err, err)
}

// hostOf starts the program that will dlopen the subject.
func (f *Finder) hostOf(s *Subject, libcKind loader.LibcKind) (*loader.Process, error) {
	host := f.ownInterpreter(s)
	if host == nil {
		var err error
		if host, err = f.namedHost(s); err != nil {
			return nil, err
		}
	}
	// Node.js never opens the addons that a package has for Bare.
	if host != nil && s.Plugin == Bare && s.Origin == inputs.Found && f.nodeVersions.Get(host, nodeVersionOf) != 0 {
		host = nil
	}
	if host == nil && !f.Request.Python.IsZero() && (s.NeedsInterpreter() || s.IsHelper()) {
		host = f.toolchainInterpreter(s, libcKind)
	}
	if host == nil {
		plain, err := f.plainHost(s, libcKind)
		return plain, s.blameWheel(err)
	}
	if s.IsExtension() {
		s.Interpreter = f.interpreters.Get(host, python.InterpreterIn)
	}
	if s.isPassedOver() {
		return nil, ErrNotNative
	}
	return host, nil
}

// Start returns the process of a program that can load libraries, or why it cannot.
func (f *Finder) Start(root *inputs.Root, program filetree.Path) (*loader.Process, error) {
	process, err := f.System(root).Start(program)
	switch {
	case err != nil:
		return nil, err
	case process.Libc != nil:
		return process, nil
	case len(process.Problems) > 0:
		return nil, errors.New(process.Problems[0].Reason)
	default:
		return nil, errors.New("it has no dynamic loader, so it loads no library")
	}
}
