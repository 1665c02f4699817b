// Package execve follows what Linux does when a file is run, up to the ELF program that it maps:
// the execute bits, the shebang lines of scripts, and the command that /usr/bin/env starts.
package execve

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// maxScripts is how many scripts one execve passes through (exec_binprm of fs/exec.c).
const maxScripts = 5

// An Environment is where a file is run.
type Environment struct {
	// Root resolves absolute paths, and WorkingFolder relative ones.
	Root          filetree.Tree
	WorkingFolder filetree.Path
	// SearchPath is the value of PATH. Where it is empty, the C libraries' default applies.
	SearchPath string
}

// A Result is what runs, or why nothing does.
type Result struct {
	// Scripts are the scripts that were passed through, the outermost first.
	Scripts []filetree.Path
	// Programs are the ELF files that must load, in order: env comes before the program that it starts.
	Programs []filetree.Path
	// Failure is nil where nothing is known to fail.
	Failure *Failure
	// Absent are the names in Root that were tried, and led to no file.
	Absent []string
}

// A Cause is a reason why a file does not run.
type Cause int

// The causes of a Failure.
const (
	// NotFound is a path that leads nowhere.
	NotFound Cause = iota
	// NotInSearchPath is a command that no folder of PATH holds.
	NotInSearchPath
	// NotExecutable is a folder, or a file with no execute bit.
	NotExecutable
	// Unreadable is a file that could not be looked at, and so may run after all.
	Unreadable
	// UnknownFormat is a file that is neither ELF nor a script. A shell would run it, but the kernel does not.
	UnknownFormat
	// CarriageReturn is a shebang line that ends in CR.
	CarriageReturn
	// BadShebang is any other shebang line that the kernel or env rejects.
	BadShebang
)

// A Failure says why a file does not run.
type Failure struct {
	Cause Cause
	// File is the file to change: the script whose interpreter is missing, or the file that lacks its
	// execute bit. It is zero where the command itself is not in PATH.
	File filetree.Path
	// Reason and Fix are clauses for the user. Reason names the files that it is about.
	Reason, Fix string
}

// Run follows execve(2) of a file.
func (e Environment) Run(file filetree.Path) Result {
	r := &run{Environment: e}
	r.Failure = r.exec(file, 0)
	return r.Result
}

// RunCommand is Run for a command as a container runtime takes it: a name without a slash is looked up in PATH.
func (e Environment) RunCommand(name string) Result {
	r := &run{Environment: e}
	r.Failure = r.execCommand(name)
	return r.Result
}

// CheckPermission returns why nobody, root included, may execute the file. The kernel asks this of
// programs, of scripts and of the loader that PT_INTERP names, but not of libraries.
func CheckPermission(file filetree.Path) *Failure {
	info, err := file.Tree.Stat(file.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ELOOP):
		if target, err := file.Tree.Readlink(file.Name); err == nil {
			return &Failure{NotFound, file, fmt.Sprintf("%s is a symlink to %s, which leads to no file", file, target), "add the file that the symlink names"}
		}
		return &Failure{NotFound, file, fmt.Sprintf("there is no %s", file), "add that file, or correct the path"}
	case err != nil:
		return unreadable(file, err)
	case !info.Type.IsRegular():
		return &Failure{NotExecutable, file, fmt.Sprintf("%s is not a regular file", file), "put the program itself at that path"}
	case info.Perm&0o111 == 0:
		reason := fmt.Sprintf("%s has no execute bit (mode %04o)", file, info.Perm.Perm())
		return &Failure{NotExecutable, file, reason, "give it one (chmod +x) in the step that copies or packages it"}
	}
	return nil
}

func unreadable(file filetree.Path, err error) *Failure {
	return &Failure{Unreadable, file, fmt.Sprintf("%s cannot be read: %v", file, err), "make it readable"}
}

type run struct {
	Environment
	Result
}

func (r *run) locate(name string) filetree.Path {
	if path.IsAbs(name) {
		return filetree.Path{Tree: r.Root, Name: name}
	}
	return r.WorkingFolder.Join(name)
}

func (r *run) checkPermission(file filetree.Path) *Failure {
	failure := CheckPermission(file)
	if failure != nil && failure.Cause == NotFound {
		r.Absent = append(r.Absent, file.Name)
	}
	return failure
}

// exec takes the number of scripts that this execve has already passed through.
func (r *run) exec(file filetree.Path, depth int) *Failure {
	if failure := r.checkPermission(file); failure != nil {
		return failure
	}
	head, err := file.Tree.Head(file.Name, make([]byte, HeadSize))
	switch {
	case err != nil:
		return unreadable(file, err)
	case elffile.IsELF(head):
		r.Programs = append(r.Programs, file)
		return nil
	case !IsScript(head):
		return unknownFormat(file, head)
	case depth == maxScripts || slices.Contains(r.Scripts, file):
		reason := fmt.Sprintf("%s starts a chain of more than %d scripts, each the interpreter of the one before", r.Scripts[0], maxScripts)
		return &Failure{BadShebang, r.Scripts[0], reason, "name a compiled program in its shebang line"}
	}
	r.Scripts = append(r.Scripts, file)
	line, failure := parseShebang(file, head)
	if failure != nil {
		return failure
	}
	return r.interpret(file, line, depth)
}

func (r *run) interpret(script filetree.Path, line shebang, depth int) *Failure {
	interpreter := r.locate(line.interpreter)
	if failure := r.exec(interpreter, depth+1); failure != nil {
		if failure.Cause == NotFound && failure.File == interpreter {
			reason := fmt.Sprintf("%s names the interpreter %s, and %s", script, line.interpreter, failure.Reason)
			return &Failure{NotFound, script, reason, "install " + line.interpreter + ", or name an interpreter that is installed"}
		}
		return failure
	}
	if interpreter.Base() == "env" && r.Programs[len(r.Programs)-1] == interpreter {
		return r.runEnv(script, interpreter, line.argument)
	}
	return nil
}

// defaultSearchPath is musl's, which includes glibc's.
const defaultSearchPath = "/usr/local/bin:/bin:/usr/bin"

func (r *run) execCommand(name string) *Failure {
	if strings.Contains(name, "/") {
		return r.exec(r.locate(name), 0)
	}
	searchPath := r.SearchPath
	if searchPath == "" {
		searchPath = defaultSearchPath
	}
	var denied *Failure
	for folder := range strings.SplitSeq(searchPath, ":") {
		candidate := r.WorkingFolder.Join(name)
		if folder != "" {
			candidate = r.locate(folder).Join(name)
		}
		if failure := r.checkPermission(candidate); failure == nil {
			return r.exec(candidate, 0)
		} else if failure.Cause != NotFound && denied == nil {
			denied = failure
		}
	}
	if denied != nil {
		return denied
	}
	return &Failure{
		Cause:  NotInSearchPath,
		Reason: fmt.Sprintf("no folder of PATH (%s) holds %q", searchPath, name),
		Fix:    fmt.Sprintf("install %q, or add its folder to PATH", name),
	}
}
