package analyzer

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

var (
	errPassedOver = errors.New("nothing loads such a file")
	errForAndroid = errors.New("it is for Android, whose loader cannot be judged")
)

// A subject is a file, loaded into the process that it is judged in.
type subject struct {
	Input
	file    *loader.File
	process *loader.Process
	// plugin is nil for a program and for an ordinary library.
	plugin *pluginKind
	// interpreter is set where the host has CPython in it.
	interpreter *python.Interpreter
	// whyNoHost says why a plugin is judged without its host.
	whyNoHost string
	// isCopy marks a file whose symbols are judged at its original.
	isCopy bool
	own    []*loader.Object
}

func (s *subject) isProgram() bool   { return s.process.Host == nil }
func (s *subject) hasHost() bool     { return !s.isProgram() && s.process.Program != nil }
func (s *subject) isExtension() bool { return s.plugin == pythonPlugin }
func (s *subject) site() python.Site { return python.SiteOf(s.Path) }

// isHelper tells a file that Python code may load in its own way, or never.
func (s *subject) isHelper() bool {
	return !s.isExtension() && s.Origin != Named && s.Origin != Linked && s.isForPython()
}

func (c *checker) open(input Input) (*loader.File, error) {
	if input.refusal != nil {
		return nil, input.refusal
	}
	if input.Origin == Found && !strings.Contains(input.Path.Base(), ".so") {
		head, err := input.Path.Tree.Head(input.Path.Name, make([]byte, len(elf.ELFMAG)))
		if err != nil {
			return nil, err
		}
		if !elffile.IsELF(head) {
			return nil, errPassedOver
		}
	}
	if input.info != nil {
		c.files.Preopen(input.Path, *input.info)
	}
	file, err := c.files.OpenELF(input.Path)
	if err != nil {
		return nil, err
	}
	if isLinked := file.Type == elf.ET_DYN || file.Type == elf.ET_EXEC; input.Origin == Found && (!isLinked || file.DebugOnly) {
		return nil, errPassedOver
	}
	return file, nil
}

func (c *checker) load(input Input) (*subject, error) {
	file, err := c.open(input)
	if err != nil {
		return nil, err
	}
	s := &subject{Input: input, file: file}
	s.isCopy = slices.ContainsFunc(input.Originals, func(path filetree.Path) bool {
		original, err := c.files.OpenELF(path)
		return err == nil && original.SameLink(file.File)
	})
	if loader.IsProgram(file, input.Path.Base()) && !c.hostOpens(s) {
		s.process, err = c.system(c.Root).Start(input.Path)
		return s, err
	}
	libcKind := c.libcKindFor(file)
	// Under a name that Python would not import, being a plugin matters only if something is lacking.
	_, importable := python.ParseFileName(input.Path)
	if importable {
		s.plugin = pluginKindOf(s, libcKind)
	}
	if err := c.openInHost(s, libcKind); err != nil || len(s.process.Problems) == 0 {
		return s, err
	}
	if !importable {
		s.plugin = pluginKindOf(s, libcKind)
	}
	if _, known := loader.LibcKindOf(file.File); !known && !s.hasHost() && slices.ContainsFunc(s.process.New(), isForMusl) {
		return s, c.openInHost(s, loader.Musl)
	}
	if !importable && s.plugin != nil {
		return s, c.openInHost(s, libcKind)
	}
	return s, nil
}

func (c *checker) openInHost(s *subject, libcKind loader.LibcKind) error {
	host, err := c.hostOf(s, libcKind)
	if err != nil {
		return err
	}
	if s.process = host.Open(s.Path); len(s.process.Problems) > 0 && loader.Compatible(s.file.Header, host.Libc.File.Header) {
		_, err = s.file.References(host.Libc.Kind)
	}
	return err
}

func isForMusl(object *loader.Object) bool {
	libcKind, _ := loader.LibcKindOf(object.File.File)
	return libcKind == loader.Musl
}

// hostOpens reports whether the user asks if the host can dlopen this very executable.
func (c *checker) hostOpens(s *subject) bool {
	if s.Origin != Named || c.Host.IsZero() {
		return false
	}
	host, _ := c.files.Open(c.Host)
	return host != s.file
}

func (c *checker) toolchainLibcKind() loader.LibcKind {
	return loader.LibcKindOfLoader(c.Toolchain.Interpreter)
}

// libcKindFor returns the C library that a file was linked for, or else the likeliest.
func (c *checker) libcKindFor(file *loader.File) loader.LibcKind {
	if libcKind, known := loader.LibcKindOf(file.File); known {
		return libcKind
	}
	if c.Toolchain.Interpreter != "" {
		return c.toolchainLibcKind()
	}
	system := c.system(c.Root)
	if _, err := system.Libc(file.Header, loader.Glibc); err != nil {
		if _, err := system.Libc(file.Header, loader.Musl); err == nil {
			return loader.Musl
		}
	}
	return loader.Glibc
}

func (c *checker) plainHost(s *subject, libcKind loader.LibcKind) (*loader.Process, error) {
	if loader.IsForAndroid(s.file.File) {
		return nil, errForAndroid
	}
	system := c.system(c.Root)
	libc, err := system.Libc(s.file.Header, libcKind)
	if err != nil {
		return nil, err
	}
	// Python, Node.js and Lua all link libm.
	if host := system.StartPlain(libc, true); s.plugin != nil && len(host.Problems) == 0 {
		return host, nil
	}
	return system.StartPlain(libc, false), nil
}

// hostOf starts the program that will dlopen the subject.
func (c *checker) hostOf(s *subject, libcKind loader.LibcKind) (*loader.Process, error) {
	host := c.ownInterpreter(s)
	if host == nil && !c.Host.IsZero() {
		var err error
		if host, err = c.start(c.Root, c.Host); err != nil {
			return nil, fmt.Errorf("its host %s: %w", c.Host, err)
		}
	}
	if host == nil && !c.Python.IsZero() && (s.isExtension() || s.isHelper()) {
		host = c.toolchainInterpreter(s, libcKind)
	}
	if host == nil {
		return c.plainHost(s, libcKind)
	}
	if s.isExtension() {
		s.interpreter = c.interpreters.Get(host, python.InterpreterIn)
	}
	return host, nil
}

func (c *checker) start(root filetree.Tree, program filetree.Path) (*loader.Process, error) {
	process, err := c.system(root).Start(program)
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

// ownInterpreter returns that of the installation or virtualenv which holds the subject.
func (c *checker) ownInterpreter(s *subject) *loader.Process {
	site, installed := python.InstalledSite(s.Path)
	if !installed || s.Origin == Linked || s.Origin == Data || !c.Host.IsZero() && !s.isEnvironment {
		return nil
	}
	name, _ := python.ParseFileName(s.Path)
	forSuffix, usual := site.Interpreters(name.Suffix)
	var own *loader.Process
	for _, program := range usual {
		if own, _ = c.start(c.Root, program); own != nil {
			break
		}
	}
	opens := func(p *loader.Process) bool {
		interpreter := c.interpreters.Get(p, python.InterpreterIn)
		return interpreter != nil && interpreter.Opens(name.Suffix)
	}
	if !forSuffix.IsZero() && (own == nil || !opens(own)) {
		if other, _ := c.start(c.Root, forSuffix); other != nil && opens(other) {
			return other
		}
	}
	return own
}

// toolchainInterpreter returns nil for an interpreter that could not be the subject's host.
func (c *checker) toolchainInterpreter(s *subject, libcKind loader.LibcKind) *loader.Process {
	root := c.Root
	if c.PythonRoot != nil {
		root = c.PythonRoot
	}
	host, err := c.start(root, c.Python)
	switch {
	case err != nil:
		s.whyNoHost = fmt.Sprintf("%s cannot be read: %s", c.Python, describeError(err))
	case host.Libc.Kind != libcKind || !loader.Compatible(host.Libc.File.Header, s.file.Header):
		s.whyNoHost = fmt.Sprintf("%s is for %s on %s", c.Python, host.Libc.Kind, host.Libc.Machine.Name)
	default:
		return host
	}
	return nil
}
