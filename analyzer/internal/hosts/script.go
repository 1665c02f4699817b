package hosts

import (
	"errors"
	"fmt"
	"strings"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/loader"
)

// errShebang is the ErrNotNative of a file that starts with a shebang line.
var errShebang = fmt.Errorf("%w: it is a script", ErrNotNative)

// loadScript makes a subject of a script that the kernel would not start. For any other file it
// returns notOpened, which is why that is no ELF file.
func (f *Finder) loadScript(input *inputs.File, notOpened error) (*Subject, error) {
	isNamed := input.Origin == inputs.Named && errors.As(notOpened, new(*NotELFError))
	if !isNamed && !errors.Is(notOpened, errShebang) {
		return nil, notOpened
	}
	head, _ := input.Path.Tree.Head(input.Path.Name, make([]byte, execve.HeadSize))
	var failure *execve.Failure
	pinned := python.PinnedInterpreter(input.Path, head)
	switch {
	case !execve.IsScript(head):
	case isNamed || pinned != "":
		failure = execve.Environment{Root: input.Root.Tree, WorkingFolder: input.Root.WorkingFolder}.Run(input.Path).Failure
	// A scan also meets modules that are only imported, and a wheel's "#!python", which its installer rewrites.
	// It does not ask for the interpreter, since packages ship scripts for interpreters that they do not need.
	case strings.HasPrefix(strings.TrimLeft(string(head[2:]), " \t"), "/"):
		if failure = execve.CheckShebang(input.Path, head); failure != nil && execve.CheckPermission(input.Path) != nil {
			failure = nil
		}
	}
	// Nothing here shows the PATH that the script will be run with.
	if failure == nil || failure.Cause == execve.NotInSearchPath || failure.Cause == execve.Unreadable {
		return nil, notOpened
	}
	s := f.withoutProgram(input)
	s.ScriptFailure = failure
	if !isNamed && failure.Cause == execve.NotFound {
		s.FormerInterpreter = pinned
	}
	return s, nil
}

// withoutProgram makes a subject of what the kernel does not start. To the passes it is a static program with nothing in it.
func (f *Finder) withoutProgram(input *inputs.File) *Subject {
	empty := &loader.Object{File: &loader.File{File: &elffile.File{}}, Path: input.Path, FoundBy: loader.AsProgram}
	process := &loader.Process{Program: empty, Objects: []*loader.Object{empty}}
	return &Subject{File: input, Request: f.Request, ELF: empty.File, Process: process}
}
