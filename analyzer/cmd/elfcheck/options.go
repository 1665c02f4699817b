package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/baseline"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/flags"
)

const usage = `elfcheck tells whether ELF files will load, why not, and what fixes it. It runs nothing.

Usage:
  elfcheck [flags] PATH...           files, folders, archives, images, Python environments; - is stdin
  elfcheck why SYMBOL [flags] FILE   trace one symbol, or one library, through the process
  elfcheck tree [flags] FILE         list the libraries in load order, and the newest versions needed

Flags, before or after the paths:
  --host FILE          a program that loads the libraries; repeatable
  --sysroot ROOT       where / is: a folder, an image or an archive
  --library-path DIR   as LD_LIBRARY_PATH; repeatable
  --preload FILE       as LD_PRELOAD; repeatable
  --runtime FILE       an archive or library to try first as a provider; repeatable
  --allow GLOB         a symbol or library to accept; repeatable
  --exclude GLOB       paths to leave out of a scan; repeatable
  --fail-on KIND       make errors of the warnings of a kind, or of all; repeatable
  --max-glibc 2.28     the newest version of glibc that a file may need
  --baseline FILE      fail only on findings that FILE does not list
  --update-baseline    add today's errors to the baseline
  --prune-baseline     remove the entries that are fixed
  --format FORMAT      text (the default), json or sarif
  --version, --help

Examples:
  elfcheck build/libplugin.so --host build/server
  elfcheck .venv
  elfcheck dist/*.whl --host /usr/bin/python3 --max-glibc 2.28
  elfcheck --sysroot /usr/aarch64-linux-gnu out/
  docker save app:latest | elfcheck -
  elfcheck why __udivti3 _decimal.so --host /usr/bin/python3

Exit status: 0 if everything loads, 1 if something will not, 2 if it could not tell.
`

type options struct {
	paths                                  []string
	why, sysroot, maxGlibc, format         string
	libraryPath, preloads, runtimes, allow flags.List
	hosts, failOn, exclude                 flags.List
	baseline                               baseline.Flags
	tree, version                          bool
}

func parseOptions(arguments []string) (*options, error) {
	o := &options{}
	set := flag.NewFlagSet("elfcheck", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Var(&o.hosts, "host", "")
	set.Var(&o.failOn, "fail-on", "")
	set.Var(&o.exclude, "exclude", "")
	set.StringVar(&o.sysroot, "sysroot", "", "")
	set.StringVar(&o.maxGlibc, "max-glibc", "", "")
	set.StringVar(&o.format, "format", "text", "")
	set.Var(&o.libraryPath, "library-path", "")
	set.Var(&o.preloads, "preload", "")
	set.Var(&o.runtimes, "runtime", "")
	set.Var(&o.allow, "allow", "")
	set.BoolVar(&o.version, "version", false, "")
	o.baseline.Register(set)
	operands, afterDashes, err := flags.Parse(set, arguments)
	if err != nil || o.version {
		return o, err
	}
	if o.paths = slices.Concat(operands, afterDashes); len(operands) > 0 && operands[0] == "why" {
		if len(o.paths) != 3 || o.paths[1] == "" || o.format == "sarif" {
			return nil, errors.New("why takes one symbol and one file, and writes text or json")
		}
		o.why, o.paths = o.paths[1], o.paths[2:]
	}
	if o.tree = len(operands) > 0 && operands[0] == "tree"; o.tree {
		if o.paths = o.paths[1:]; len(o.paths) != 1 || o.format == "sarif" {
			return nil, errors.New("tree takes one file, and writes text or json")
		}
		if o.baseline.Path != "" {
			return nil, errors.New("tree takes no baseline")
		}
	}
	return o, o.check()
}

func (o *options) check() error {
	if len(o.paths) == 0 {
		return errors.New("no file to check")
	}
	if !slices.Contains([]string{"text", "json", "sarif"}, o.format) {
		return fmt.Errorf("--format %s: want text, json or sarif", o.format)
	}
	if err := analyzer.CheckRelease(o.maxGlibc); o.maxGlibc != "" && err != nil {
		return fmt.Errorf("--max-glibc %s: %w", o.maxGlibc, err)
	}
	if err := report.CheckKinds(o.failOn); err != nil {
		return fmt.Errorf("--fail-on: %w", err)
	}
	return cmp.Or(checkGlobs("--allow", o.allow), checkGlobs("--exclude", o.exclude))
}

func checkGlobs(flag string, globs []string) error {
	for _, glob := range globs {
		if err := analyzer.CheckGlob(glob); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
	}
	return nil
}
