package image

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// defaultPath is what Docker, containerd and Podman set where an image sets none.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Getenv returns the value that a container starts with.
func (i *Image) Getenv(name string) string {
	for _, pair := range slices.Backward(i.Config.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// WorkingFolder returns where the command starts.
func (i *Image) WorkingFolder() filetree.Path {
	return filetree.Path{Tree: i.Tree, Name: path.Join("/", i.Config.WorkingDir)}
}

// Locate resolves a name as the command would.
func (i *Image) Locate(name string) filetree.Path {
	if path.IsAbs(name) {
		return filetree.Path{Tree: i.Tree, Name: name}
	}
	return i.WorkingFolder().Join(name)
}

// Environment returns where the image's programs are run.
func (i *Image) Environment() execve.Environment {
	return execve.Environment{Root: i.Tree, WorkingFolder: i.WorkingFolder(), SearchPath: cmp.Or(i.Getenv("PATH"), defaultPath)}
}

// A Command is what starting a container comes to.
type Command struct {
	// Words are Entrypoint and then Cmd. An image that is only a base has none.
	Words []string
	execve.Result
	// IsScripted says that code runs which may change the environment before it starts other programs.
	IsScripted bool
	// Removal names the layer that took away what the failure lacks, if one did.
	Removal string
}

// Start follows the image's command as far as the files decide it.
func (i *Image) Start() Command {
	// An entry point of one empty word is how an image clears its base's.
	c := Command{Words: slices.Concat(i.Config.Entrypoint, i.Config.Cmd)}
	if slices.Equal(i.Config.Entrypoint, []string{""}) {
		c.Words = i.Config.Cmd
	}
	if len(c.Words) == 0 {
		return c
	}
	if folder := i.WorkingFolder(); !folder.IsDir() {
		reason := fmt.Sprintf("its working folder %s is no folder, and cannot be made", folder)
		c.Failure = &execve.Failure{Cause: execve.NotFound, Reason: reason, Fix: "correct WorkingDir"}
		return c
	}
	for words, isFirst := c.Words, true; len(words) > 0 && !c.IsScripted && c.Failure == nil; isFirst = false {
		result := i.Environment().RunCommand(words[0])
		c.Scripts, c.Programs = append(c.Scripts, result.Scripts...), append(c.Programs, result.Programs...)
		switch failure := cmp.Or(i.checkPrograms(result.Programs), result.Failure); {
		case failure == nil && len(result.Scripts) == 0:
			words, c.IsScripted = i.startedBy(result.Programs[0], words)
		// Only the runtime minds a script with no shebang line. A shell or execvp hands it to /bin/sh.
		case failure == nil, failure.Cause == execve.UnknownFormat && !isFirst && len(result.Scripts) == 0:
			c.IsScripted = true
		default:
			c.Failure, c.Removal = failure, i.Removal(result.Absent...)
		}
	}
	if c.Failure == nil {
		c.Failure = i.checkUser(c.Result)
	}
	return c
}

// checkPrograms tells an ELF file that the image's kernel would not run.
func (i *Image) checkPrograms(programs []filetree.Path) (failure *execve.Failure) {
	for _, program := range programs {
		fail := func(fix, format string, arguments ...any) {
			reason := program.String() + " " + fmt.Sprintf(format, arguments...)
			failure = cmp.Or(failure, &execve.Failure{Cause: execve.NotExecutable, File: program, Reason: reason, Fix: fix})
		}
		_ = program.Use(func(content []byte) { // An image's members are unpacked already.
			switch file, err := elffile.Parse(content); {
			case err != nil:
				fail("copy the whole program again", "is a %v", err)
			case !i.Platform.Runs(file.Header):
				fail("build it for the image's platform, or the image for its machine",
					"is for %s, and the image is for %s", loader.MachineName(file.Header), i.Platform)
			case file.Type != elf.ET_EXEC && file.Type != elf.ET_DYN || file.DebugOnly:
				fail("copy the linked program", "is an ELF file, but no program")
			}
		})
	}
	return failure
}

var (
	shells = []string{"sh", "bash", "dash", "ash", "ksh", "zsh"}
	// launchers run their arguments as a command, in the same environment.
	launchers = []string{"tini", "tini-static", "dumb-init", "catatonit", "env"}
	// shellWords are the builtins and keywords of those shells that a line of plain words can begin with.
	shellWords = strings.Fields(". : alias bg builtin cd command declare echo eval exit export false fg getopts hash help " +
		"history jobs kill let local print printf pwd read readonly return set shift shopt source test time times trap true " +
		"type typeset ulimit umask unalias unset wait")
)

// startedBy returns the command that a launcher or a shell goes on to run, where that is certain.
func (i *Image) startedBy(program filetree.Path, words []string) (next []string, isScripted bool) {
	name, arguments := program.Base(), words[1:]
	switch {
	case len(arguments) == 0:
		return nil, false
	case slices.Contains(launchers, name):
		if arguments[0] == "--" {
			return arguments[1:], false
		}
		if strings.HasPrefix(arguments[0], "-") || strings.Contains(arguments[0], "=") {
			return nil, true
		}
		return arguments, false
	case slices.Contains(shells, name):
		if len(arguments) < 2 || arguments[0] != "-c" || name == "zsh" || i.Getenv("BASH_ENV") != "" ||
			strings.ContainsAny(arguments[1], "\n\r;&|<>()$`\\\"'*?[]{}~#!") {
			return nil, true
		}
		if next = strings.Fields(arguments[1]); len(next) > 0 && next[0] == "exec" {
			next = next[1:]
		}
		if len(next) == 0 || slices.Contains(shellWords, next[0]) || strings.Contains(next[0], "=") || next[0][0] == '-' {
			return nil, true
		}
		return next, false
	}
	// The loader, run as a command, takes a library path among its arguments.
	return nil, name == "busybox" || strings.HasPrefix(name, "ld-") || strings.HasPrefix(name, "ld.so")
}
