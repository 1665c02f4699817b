package python

import (
	"maps"
	"strings"
	"testing"

	"rules_elfcheck/internal/filetree"
)

func TestEvidenceInAnotherSite(t *testing.T) {
	top, _ := write(t, files{
		"a/site-packages/solver/__init__.py": "import engine", "a/site-packages/solver/_m.so": "",
		"b/site-packages/engine/__init__.py": "CDLL(path, RTLD_GLOBAL)", "b/site-packages/engine/libengine.so": "",
	})
	var r Reader
	site := OfPath([]filetree.Path{top.Join("a/site-packages"), top.Join("b/site-packages")}).Path[0]
	module := site.Root.Join("solver/_m.so")
	for _, got := range []string{r.WhoMayExport(site, module), r.WhoMayLoad(site, module, Need{Library: "libengine.so"})} {
		if !strings.Contains(got, "engine/__init__.py:1") {
			t.Errorf("got %q, want the line in the other site", got)
		}
	}
}

func TestEvidence(t *testing.T) {
	const init, load, global = "p/__init__.py", "import ctypes\nctypes.CDLL('libgone.so.1')\n", "import ctypes\nctypes.CDLL(path, ctypes.RTLD_GLOBAL)\n"
	for name, c := range map[string]struct {
		files files
		// loads and exports are the starts of the answers about libgone.so.1, and about an undefined symbol.
		loads, exports string
	}{
		"in __init__":            {files: files{init: load + "from . import _m"}, loads: "p/__init__.py:2"},
		"after the import":       {files: files{init: "from . import _m\n" + load + global}},
		"after a failed import":  {files: files{init: "try: from . import _m\nexcept ImportError:\n  CDLL('libgone.so.1')\n  from . import _m"}, loads: "p/__init__.py:3"},
		"after a raised failure": {files: files{init: "try: from . import _m\nexcept ImportError: raise\n" + load}},
		"in a comment":           {files: files{init: "# libgone.so.1 RTLD_GLOBAL\nCDLL(name, mode)"}},
		"in a docstring":         {files: files{init: "'''libgone.so.1'''\n'RTLD_GLOBAL'\nCDLL(name, mode)"}},
		"in a message":           {files: files{init: "print('needs libgone.so.1')\nCDLL(name)"}},
		"of the program itself":  {files: files{init: "CDLL(None, RTLD_GLOBAL)", "p/lib/libgone.so.1": ""}},
		"of another library":     {files: files{init: "CDLL('libgone2.so')", "p/lib/libgone.so.1": ""}},
		"of one that brings it":  {files: files{init: "CDLL('libbrings.so')", "p/lib/libbrings.so": ""}, loads: "p/__init__.py:1"},
		"from a list":            {files: files{init: "NAMES = ['gone']\nfor name in NAMES:\n  CDLL(find_library(name))"}, loads: "p/__init__.py:3"},
		"of all it bundles":      {files: files{init: "for name in glob(here): CDLL(name)", "p.libs/libgone.so.1": ""}, loads: "p/__init__.py:1"},
		"in an unused file":      {files: files{init: "", "p/unused.py": load + global}},
		"in an imported file":    {files: files{init: "from . import pre", "p/pre.py": load + global}, loads: "p/pre.py:2", exports: "p/pre.py:4"},
		"in an unused function":  {files: files{init: "def f():\n  CDLL('libgone.so.1', RTLD_GLOBAL)"}},
		"in a called function":   {files: files{init: "def f():\n  CDLL('libgone.so.1')\nf()"}, loads: "p/__init__.py:2"},
		"in a method":            {files: files{init: "class A:\n  def __init__(self): self.go()\n  def go(self): CDLL('libgone.so.1')\nA()"}, loads: "p/__init__.py:3"},
		"only on Windows":        {files: files{init: "if sys.platform.startswith('win') and x:\n  CDLL('libgone.so.1', RTLD_GLOBAL)"}},
		"only as a script":       {files: files{init: "if __name__ == '__main__':\n  CDLL('libgone.so.1', RTLD_GLOBAL)"}},
		"in a wrapper":           {files: files{init: "", "p/api.py": load + "from . import _m"}, loads: "p/api.py:2"},
		"in a wrapper's user":    {files: files{"p/api.py": load + "from . import inner", "p/inner.py": "import p._m"}, loads: "p/api.py:2"},
		"after a lazy import":    {files: files{init: "lazy from . import _m\n" + load}, loads: "p/__init__.py:3"},
		"in a lazy wrapper":      {files: files{"p/api.py": "def f():\n  CDLL('libgone.so.1')\n  from . import _m"}, loads: "p/api.py:2"},
		"in a wrapper, too late": {files: files{init: "from . import _m", "p/api.py": load + "from . import _m"}},
		"by dlopen flags":        {files: files{init: "flags = os.RTLD_GLOBAL\nsys.setdlopenflags(flags)"}, exports: "p/__init__.py:2"},
		"by another module":      {files: files{init: "from . import brings, _m", "p/brings.abi3.so": ""}, loads: "the package imports p.brings"},
		"by a later module":      {files: files{init: "from . import _m, brings", "p/brings.abi3.so": ""}},
		"by an idle package":     {files: files{init: "import q", "q/__init__.py": "", "q/libgone.so.1": ""}},
		"by a .pth file":         {files: files{init: "", "a.pth": "# why\nimport ctypes; ctypes.CDLL('libgone.so.1')"}, loads: "a.pth:2"},
		"by another package": {
			files: files{
				init: "import q as other\nother.load('libgone')", "q/__init__.py": "from .impl import open_it as load",
				"q/impl.py": "def open_it(name):\n  CDLL(name, mode=RTLD_GLOBAL)",
			},
			loads: "the package imports q, and q/impl.py:2", exports: "q/impl.py:2",
		},
	} {
		content := files{"p/_m.abi3.so": ""}
		maps.Copy(content, c.files)
		top, _ := write(t, content)
		var r Reader
		site, module := Site{Root: top, Installed: true}, top.Join("p/_m.abi3.so")
		need := Need{"libgone.so.1", func(file filetree.Path) bool { return strings.Contains(file.Base(), "brings") }}
		for _, pair := range [][2]string{{r.WhoMayLoad(site, module, need), c.loads}, {r.WhoMayExport(site, module), c.exports}} {
			if got, want := pair[0], pair[1]; !strings.HasPrefix(got, want) || want == "" && got != "" {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}
