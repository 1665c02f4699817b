package python

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

const (
	guard  = "try:\n  from . import _fast\nexcept ImportError:\n"
	handle = "\nexcept ImportError:\n  pass\n"
)

// spellings has sources of a package's __init__.py, and the line whose failure to import _fast goes unseen, or 0.
var spellings = map[string]struct {
	source string
	line   int
}{
	"absolute":               {"try:\n  import PKG._fast as f" + handle, 2},
	"relative":               {"try:\n\tfrom . import (\n\t\tother,  # why\n\t\t_fast,\n\t)\nexcept (OSError, ImportError) as e:\n\tpass\n", 2},
	"on one line":            {"\n# try:\ntry: from ._fast import *\nexcept: pass\n", 3},
	"after a semicolon":      {"try:\n  x = 1; from . import _fast" + handle, 2},
	"in a one-line if":       {"try:\n  if x := {1: 2}[1:2 and 1] if 0 else 1: from . import _fast" + handle, 2},
	"without a space":        {"try:\n  from .import(_fast)" + handle, 2},
	"with spaces":            {"try :\n  import os, PKG . _fast\nexcept(ImportError) :\n  pass\n", 2},
	"continued":              {"try:\n  from \\\n. import \\\n _fast" + handle, 2},
	"after a form feed":      {"try:\n\f  from . import _fast" + handle, 2},
	"after a low comment":    {"try:\n  x = 1\n# why\n\n  from . import _fast" + handle, 5},
	"after strings":          {"x = r'\\'#(', f\"{'{'}{{\", b'''\n'(''', f'{1:#x}'\ntry:\n  from . import _fast" + handle, 4},
	"in a loop":              {"for i in [1]:\n  try: from . import _fast\n  except ImportError: continue\n", 2},
	"in a class":             {"class A:\n  try: from . import _fast\n  except ImportError: pass\n", 2},
	"in a called function":   {"def load():\n  from . import _fast\ntry:\n  load()" + handle, 4},
	"within a function":      {"def load():\n  try: from . import _fast\n  except ImportError: return None\nload()\n", 2},
	"by import_module":       {"import importlib\ntry:\n  importlib.import_module('._fast', __name__)" + handle, 3},
	"by a computed name":     {"from importlib import import_module\ntry:\n  m = import_module(f'{__package__}._fast')" + handle, 3},
	"by __import__":          {"try:\n  __import__(__name__ + '._fast')" + handle, 2},
	"in a later clause":      {"try:\n  import PKG._fast\nexcept KeyError:\n  raise\nexcept Exception:\n  pass\n", 2},
	"in an outer try":        {"try:\n  try:\n    import PKG._fast\n  finally:\n    pass" + handle, 3},
	"by a named tuple":       {"ERRORS = (OSError, ImportError)\ntry:\n  from . import _fast\nexcept ERRORS:\n  pass\n", 3},
	"raised sometimes":       {guard + "  if len(__name__) > 99:\n    raise\n", 2},
	"raised on Windows":      {"import sys\n" + guard + "  if sys.platform == 'win32':\n    raise\n", 3},
	"raised and caught":      {"try:\n  try: from . import _fast\n  except ImportError as e: raise e" + handle, 2},
	"raise in a string":      {guard + "  x = 'a; raise'\n", 2},
	"raise in a function":    {guard + "  def f(): raise\n", 2},
	"suppressed":             {"import contextlib\nwith contextlib.suppress(OSError, ImportError):\n  import PKG._fast\n", 3},
	"one import away":        {"import os\ntry:\n  from .wrapper import *" + handle, 3},
	"two imports away":       {"try:\n  from . import outer" + handle, 2},
	"not on this system":     {"import os\nif os.name == 'nt': from . import _fast\n" + guard + "  pass\n", 4},
	"typed":                  {"import typing\nif typing.TYPE_CHECKING: from . import _fast\n" + guard + "  pass\n", 4},
	"after a suppress":       {"from contextlib import suppress\nwith suppress(ImportError): import other\nimport PKG._fast\n", 0},
	"another suppressed":     {"from contextlib import suppress\nwith suppress(KeyError):\n  import PKG._fast\n", 0},
	"raised again":           {guard + "  raise RuntimeError from None\n", 0},
	"raised after a print":   {"try: from . import _fast\nexcept ImportError: print(end=''); raise\n", 0},
	"raised in both arms":    {guard + "  if len(__name__): raise\n  elif __name__: raise KeyError\n  else: raise\n", 0},
	"raised in a with":       {guard + "  with open(__file__):\n    raise\n", 0},
	"raised by a function":   {"def die(): raise OSError\n" + guard + "  die()\n", 0},
	"raised as another":      {"try:\n  try: from . import _fast\n  except ImportError: raise OSError()" + handle, 0},
	"exit":                   {guard + "  exit(1)\n", 0},
	"sys.exit":               {"import sys\n" + guard + "  sys.exit (1)\n", 0},
	"assert":                 {guard + "  assert False, 'build it'\n", 0},
	"tried again":            {guard + "  import PKG._fast\n", 0},
	"only not found":         {"try:\n  import PKG._fast\nexcept ModuleNotFoundError:\n  pass\n", 0},
	"in the handler":         {"try:\n  import other\nexcept ImportError:\n  import PKG._fast\n", 0},
	"in else":                {"try:\n  import os" + handle + "else:\n  import PKG._fast\n", 0},
	"in a later function":    {"try:\n  def later():\n    import PKG._fast" + handle + "later()\n", 0},
	"in a docstring":         {"'''\n" + guard + "  pass\n'''\nfrom . import _fast\n", 0},
	"of another package":     {"try:\n  import _fast" + handle + "from . import _fast\n", 0},
	"after a bare import":    {"from . import _fast\n" + guard + "  pass\n", 0},
	"before a bare import":   {guard + "  pass\nfrom . import wrapper\n", 0},
	"below a failed package": {"from . import _fast, lenient\n", 0},
}

// spellingFiles has a package for each spelling with each kind of line end. _fast.py fails as a broken extension module does.
func spellingFiles() (content files, names map[string]string) {
	content, names = files{}, map[string]string{}
	for name, c := range spellings {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			pkg := fmt.Sprintf("p%d", len(names))
			names[pkg] = name
			content[pkg+"/__init__.py"] = "\ufeff" + strings.NewReplacer("\n", lineEnd, "PKG", pkg).Replace(c.source)
			content[pkg+"/_fast.py"], content[pkg+"/other.py"] = "raise ImportError", ""
			content[pkg+"/wrapper.py"], content[pkg+"/outer.py"] = "from "+pkg+" import _fast", "from .wrapper import *"
			if strings.Contains(c.source, "lenient") {
				content[pkg+"/lenient.py"] = guard + "  pass\n"
			}
		}
	}
	return content, names
}

func TestSpellings(t *testing.T) {
	content, names := spellingFiles()
	top, _ := write(t, content)
	for pkg, name := range names {
		got, want := fmt.Sprint(FindFallbacks([]Broken{{Site: Site{Root: top}, Module: pkg + "._fast"}})[0]), "[]"
		if line := spellings[name].line; line > 0 {
			want = fmt.Sprintf("[%s/__init__.py:%d]", pkg, line)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s, in %q", name, got, want, content[pkg+"/__init__.py"])
		}
	}
}

func TestSpellingsAgreeWithPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("there is no python3 to ask")
	}
	content, names := spellingFiles()
	content["main.py"] = fmt.Sprintf("for i in range(%d):\n  try: __import__(f'p{i}'); print(i, True)\n"+
		"  except SyntaxError: raise\n  except BaseException: print(i, False)\n", len(names))
	_, folder := write(t, content)
	output, err := exec.Command("python3", "-B", folder+"/main.py").CombinedOutput()
	if err != nil || len(lines(string(output))) != len(names) {
		t.Fatalf("%v: %s", err, output)
	}
	for _, line := range lines(string(output)) {
		index, survives, _ := strings.Cut(line, " ")
		if name := names["p"+index]; (survives == "True") != (spellings[name].line > 0) {
			t.Errorf("%s: that the import succeeds is %s", name, survives)
		}
	}
}

func TestFallbacksAcrossPackages(t *testing.T) {
	top, _ := write(t, files{
		"ssl.py":           "import _ssl\ntry:\n  from _ssl import RAND_egd" + handle,
		"http/client.py":   "\ntry:\n  import ssl" + handle,
		"yaml/__init__.py": "try:\n  from .cyaml import *" + handle,
		"yaml/cyaml.py":    "from yaml._yaml import CParser",
		"app.py":           "try:\n  from yaml.cyaml import CLoader" + handle,
		"gone/__init__.py": "try:\n  import gone._a\nexcept ModuleNotFoundError: pass\ntry:\n  from . import _b\nexcept ModuleNotFoundError: pass\n",
	})
	for _, c := range []struct {
		Broken
		want string
	}{
		{Broken{Module: "_ssl", WholeSite: true}, "[http/client.py:3]"},
		{Broken{Module: "_ssl"}, "[]"},
		{Broken{Module: "yaml._yaml", WholeSite: true}, "[yaml/__init__.py:2 app.py:2]"},
		{Broken{Module: "gone._a", Absent: true}, "[gone/__init__.py:2]"},
		{Broken{Module: "gone._a"}, "[]"},
		// "from" turns a module that is not found into a plain ImportError.
		{Broken{Module: "gone._b", Absent: true}, "[]"},
	} {
		c.Site = Site{Root: top}
		if got := fmt.Sprint(FindFallbacks([]Broken{c.Broken})[0]); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.Broken, got, c.want)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.source)
	}
	f.Add(strings.Repeat("f(", 999) + strings.Repeat(")", 999))
	f.Add("class\ndef\nfrom\nimport\nif\nasync\n:\n;;\nMAPPING={,}\na.map_module()\nimport_module(,)\nx='\\")
	f.Fuzz(func(_ *testing.T, source string) {
		followFailures(parse([]byte(source), "p.m", "p", true), "p.m", false)
		readHook(source, func(string, string, bool) {})
	})
}
