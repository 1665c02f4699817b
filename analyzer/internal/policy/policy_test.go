package policy

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

const site = "/env/lib/python3.11/site-packages/"

func fileAt(name string, origin inputs.Origin) *inputs.File {
	tree := filetree.NewManifest(func(name string) string { return name })
	return &inputs.File{Path: filetree.Path{Tree: tree, Name: name}, Origin: origin, Root: &inputs.Root{Tree: tree}}
}

// library returns a subject that the stand-in program has opened.
func library(name string, origin inputs.Origin) *hosts.Subject {
	s := &hosts.Subject{File: fileAt(name, origin), Request: &inputs.Request{}, ELF: &loader.File{File: &elffile.File{}}}
	s.Process = &loader.Process{Host: &loader.Process{}, Plugin: &loader.Object{File: s.ELF, Path: s.Path}}
	return s
}

// add takes findings written KIND:SUBJECT.
func add(list *finding.List, s *hosts.Subject, text string) {
	kind, subject, _ := strings.Cut(text, ":")
	f, evidence := report.Finding{Kind: report.Kind(kind), Library: subject}, finding.Evidence{Condition: passes.LoadFails, Referrer: s.Process.Plugin}
	switch kind {
	case "symbol":
		f, evidence.Reference = report.Finding{Kind: report.UnresolvedSymbol, Symbol: subject}, loader.Named(subject)
	case "library":
		f.Kind = report.MissingLibrary
	case "version":
		f = report.Finding{Kind: report.MissingVersion, Library: "libc.so.6", Version: subject}
	case "preload":
		f.Kind, evidence.Condition = report.MissingLibrary, passes.IgnoredPreload
	case "undeclared":
		f.Kind, evidence.Condition = report.MissingLibrary, passes.UndeclaredLibrary
	}
	list.Add(f, evidence)
}

func TestApply(t *testing.T) {
	allow := func(globs ...string) func(*hosts.Subject) { return func(s *hosts.Subject) { s.Request.Allow = globs } }
	for name, c := range map[string]struct {
		path   string
		origin inputs.Origin
		change func(*hosts.Subject)
		// want has an error as its subject, a warning with ? before it, and an unverified finding as its subjects in brackets.
		found, want string
	}{
		"an undefined symbol":          {found: "symbol:f", want: "f"},
		"a library stands for symbols": {found: "library:liba.so symbol:f", want: "liba.so"},
		"but hides no builtin":         {found: "library:liba.so symbol:f symbol:__udivti3", want: "liba.so __udivti3"},
		"unless it is libgcc_s":        {found: "library:libgcc_s.so.1 symbol:__udivti3", want: "libgcc_s.so.1"},
		"an allowed symbol":            {change: allow("f*", "a::b()"), found: "symbol:foo symbol:_ZN1a1bEv symbol:g", want: "g"},
		"an allowed library":           {change: allow("libcuda*"), found: "library:libcuda.so.1 symbol:f symbol:g symbol:__udivti3", want: "__udivti3 [f,g]"},
		"a version is named once":      {found: "version:GLIBC_2.38 version:GLIBC_2.38 version:GLIBC_2.39", want: "GLIBC_2.38 GLIBC_2.39"},
		"a preload explains nothing":   {found: "preload:liba.so symbol:f", want: "?liba.so f"},
		"an undeclared library":        {found: "undeclared:liba.so symbol:f", want: "[liba.so]"},
		"an API with no host":          {change: func(s *hosts.Subject) { s.Plugin = hosts.Lua }, found: "symbol:lua_call symbol:f", want: "f [lua_call]"},
		"an instrumented build":        {change: func(s *hosts.Subject) { s.Request.Instrumented = true }, found: "library:libasan.so.8 symbol:__asan_init", want: ""},
		"a copy":                       {change: func(s *hosts.Subject) { s.IsCopy = true }, found: "version:V1 symbol:f", want: ""},
		"the caller's downgrade":       {change: func(s *hosts.Subject) { s.Downgrade = "why" }, found: "symbol:f symbol:__udivti3", want: "?f __udivti3"},
		"data lacks a library":         {origin: inputs.Data, found: "library:liba.so symbol:f", want: "?liba.so"},
		"data lacks a symbol":          {origin: inputs.Data, found: "symbol:f", want: "f"},
		"a Python package's library":   {path: site + "p/libh.so", origin: inputs.Found, found: "symbol:f symbol:__udivti3", want: "__udivti3 [f]"},
		"the same, named":              {path: site + "p/libh.so", found: "symbol:f", want: "f"},
		"a program in a package": {
			path: site + "p/tool", origin: inputs.Found, found: "library:liba.so", want: "liba.so",
			change: func(s *hosts.Subject) { s.ELF.Interpreter = "/lib/ld.so" },
		},
		"a library that may be linked": {origin: inputs.Found, change: func(s *hosts.Subject) { s.ELF.SOName = "liba.so.1" }, found: "static-tls:liba.so.1", want: "?liba.so.1"},
		"a plugin that may not":        {origin: inputs.Found, found: "static-tls:a.so", want: "a.so"},
		"a sanitizer's runtime":        {origin: inputs.Found, change: func(s *hosts.Subject) { s.ELF.SOName = "libtsan.so.2" }, found: "static-tls:libtsan.so.2", want: ""},
		"a sibling plugin":             {found: "load-order:mod_proxy.so symbol:f", want: "?mod_proxy.so f"},
	} {
		s := library(cmp.Or(c.path, "/lib/a.so"), c.origin)
		if c.change != nil {
			c.change(s)
		}
		var list finding.List
		for text := range strings.FieldsSeq(c.found) {
			add(&list, s, text)
		}
		new(Policy).Apply(s, &list)
		var got []string
		for f := range list.All() {
			switch {
			case f.Kind == report.Unverified:
				got = append(got, "["+f.Subject()+strings.Join(f.Symbols, ",")+"]")
			case f.Severity == report.Warning:
				got = append(got, "?"+f.Subject())
			default:
				got = append(got, f.Subject())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRefuse(t *testing.T) {
	holds := func(content elffile.Content) error { return &hosts.NotELFError{Content: content} }
	damaged := &elffile.FormatError{Field: "PT_LOAD"}
	for _, c := range []struct {
		path   string
		origin inputs.Origin
		err    error
		want   outcome
	}{
		{"/a/script", inputs.Found, hosts.ErrNotNative, dropped},
		{"/a/libc.so", inputs.Found, holds(elffile.LinkerScript), dropped},
		{"/man8/ld.so.8", inputs.Found, holds(elffile.Text), dropped},
		{"/a/mesh.node", inputs.Found, holds(elffile.Text), asUnverified},
		{"/a/libz.so", inputs.Found, holds(elffile.Empty), asError},
		{"/a/libz.so", inputs.Data, holds(elffile.LFSPointer), asError},
		{"/a/libz.so", inputs.Found, holds(elffile.MachO), asError},
		{"/osx/libz.so", inputs.Found, holds(elffile.MachO), asUnverified},
		{"/a/libz.so", inputs.Named, holds(elffile.Empty), refused},
		{"/a/libz.so", inputs.Found, &inputs.LinkError{Dangles: true}, asUnverified},
		{"/a/libz.so", inputs.Found, fs.ErrPermission, refused},
		{"/a/libz.so", inputs.Found, &loader.NoLibcError{}, refused},
		{site + "p/_m.abi3.so", inputs.Found, holds(elffile.Zeros), asError},
		{site + "p/_m.abi3.so", inputs.Found, &inputs.LinkError{Dangles: true}, asError},
		{site + "p/libh.so", inputs.Found, holds(elffile.LFSPointer), asError},
		{site + "p/libh.so", inputs.Found, holds(elffile.Empty), asUnverified},
		{site + "p/libh.so", inputs.Found, &loader.NoLibcError{}, asUnverified},
		{site + "p/libh.so", inputs.Found, damaged, refused},
		{site + "p/tests/libh.so", inputs.Found, damaged, asUnverified},
		{site + "p/libh.so", inputs.Found, &hosts.HostError{Host: fileAt("/shim", 0).Path, Cause: &loader.NoLibcError{}}, refused},
		{site + "p/libh.so", inputs.Found, errors.New("no space left on device"), refused},
	} {
		got := asUnverified
		switch file := Refuse(&inputs.Request{}, fileAt(c.path, c.origin), c.err); {
		case file == nil:
			got = dropped
		case file.Refused:
			got = refused
		case file.Fails():
			got = asError
		}
		if got != c.want {
			t.Errorf("%s, %v: got %q, want %q", c.path, c.err, got, c.want)
		}
	}
}
