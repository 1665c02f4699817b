package execve

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rules_elfcheck/internal/filetree"
)

const program = "\x7fELF"

// write makes executable files. A name that ends in "-" gets no execute bit, and "-> x" is a symlink.
func write(t *testing.T, top string, files map[string]string) {
	for name, content := range files {
		name, isPlain := strings.CutSuffix(filepath.Join(top, name), "-")
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink && err == nil {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), map[bool]os.FileMode{true: 0o644, false: 0o755}[isPlain])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestRunCommand(t *testing.T) {
	top := t.TempDir()
	write(t, top, map[string]string{
		"bin/sh": program, "bin/perl": program, "usr/bin/env": program, "opt/tool": program, "work/local": program,
		"usr/bin/sh-": program, "bin/plain-": program, "bin/busybox": program, "alpine/env": "-> /bin/busybox",
		"bin/dangling": "-> gone", "bin/wrapper": "#!/bin/sh\n", "bin/broken": "#!/bin/bash\n", "bin/text": "exit 0\n",
	})
	root := filetree.NewSysroot(filetree.HostFS{}, top)
	environment := Environment{root, filetree.Path{Tree: root, Name: "/work"}, "/usr/bin:/bin"}
	for _, c := range []struct{ script, programs, reason string }{
		{"#!/bin/sh", "/bin/sh", ""},
		{"#! \t/bin/sh -e \n# pasted\r\n", "/bin/sh", ""},
		{"#!local\n", "/work/local", ""},
		{"#!/bin/wrapper\n", "/bin/sh", ""},
		{"#!/bin/perl -w\r\n", "/bin/perl", ""},
		{"#!/usr/bin/env sh\n", "/usr/bin/env /bin/sh", ""},
		{"#!/usr/bin/env text\n", "/usr/bin/env", ""},
		{"#!/usr/bin/env -S A=b PATH=/opt tool -x\r\n", "/usr/bin/env /opt/tool", ""},
		{"#!/usr/bin/env -S ${HOME}/tool\n", "/usr/bin/env", ""},
		{"#!/bin/sh\r\n", "", `interpreter "/bin/sh\r"`},
		{"#!/bin/sh -e\r\n", "", `argument "-e\r"`},
		{"#!/usr/bin/env sh\r\n", "", `argument "sh\r"`},
		{"#!\n", "", "names no interpreter"},
		{"#!/bin/broken\n", "", "broken names the interpreter /bin/bash"},
		{"#!/bin/dangling\n", "", "symlink to gone"},
		{"#!/bin/plain\n", "", "no execute bit (mode 0644)"},
		{"#!/bin\n", "", "not a regular file"},
		{"#!/bin/text\n", "", "no shebang line"},
		{"\ufeff#!/bin/sh\n", "", "byte order mark"},
		{"#!/usr/bin/env tool\n", "/usr/bin/env", `no folder of PATH (/usr/bin:/bin) holds "tool"`},
		{"#!/usr/bin/env plain\n", "/usr/bin/env", "no execute bit"},
		{"#!/usr/bin/env sh -e\n", "/usr/bin/env", "as one word"},
		{"#!/usr/bin/env entry\n", "/usr/bin/env", "chain of more than"},
		{"#!/alpine/env -S sh -e\n", "/alpine/env", "BusyBox"},
	} {
		write(t, top, map[string]string{"bin/entry": c.script})
		result := environment.RunCommand("entry")
		var programs []string
		for _, each := range result.Programs {
			programs = append(programs, each.Name)
		}
		failure := result.Failure
		if strings.Join(programs, " ") != c.programs || (failure == nil) != (c.reason == "") ||
			failure != nil && (!strings.Contains(failure.Reason, c.reason) || failure.Fix == "") {
			t.Errorf("%q starts %q and fails with %+v, want %q and %q", c.script, programs, failure, c.programs, c.reason)
		}
	}
}

func TestLimitsAreTheKernels(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's execve")
	}
	top := t.TempDir()
	files := map[string]string{"chain0": "#!/bin/sh\n"}
	for i := 1; i <= maxScripts+1; i++ {
		files[fmt.Sprint("chain", i)] = fmt.Sprintf("#!./chain%d\n", i-1)
	}
	for length := HeadSize - 2; length <= HeadSize+1; length++ {
		line := "#!" + strings.Repeat("/", length-len("#!bin/true")) + "bin/true"
		files[fmt.Sprint("line", length)], files[fmt.Sprint("argument", length)] = line+"\n", line+" x\n"
	}
	write(t, top, files)
	environment := Environment{Root: filetree.HostFS{}, WorkingFolder: filetree.Path{Tree: filetree.HostFS{}, Name: top}}
	for name := range files {
		command := exec.Command("./" + name)
		command.Dir = top
		if failure, err := environment.RunCommand("./"+name).Failure, command.Run(); (failure == nil) != (err == nil) {
			t.Errorf("%s: the model says %+v, and the kernel %v", name, failure, err)
		}
	}
}
