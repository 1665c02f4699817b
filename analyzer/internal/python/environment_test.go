package python

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	program  = "\x7fELF"
	packages = "app/venv/lib/python3.11/site-packages/"
)

func TestVirtualenv(t *testing.T) {
	const config, standard = "app/venv/pyvenv.cfg", "_ssl"
	for name, c := range map[string]struct {
		files files
		// modules are those beyond the virtualenv, and gap is part of what is said of the only gap.
		modules, gap string
	}{
		"plain":   {modules: standard},
		"copied":  {files: files{"app/venv/bin/python3": program}, modules: standard},
		"gone":    {files: files{"app/venv/bin/python3": "-> /opt/gone/python3"}, gap: "a link to /opt/gone/python3,"},
		"as text": {files: files{"app/venv/bin/python": "python3"}, gap: "not a program"},
		"for a launcher to complete": {
			files: files{config: "", "app/venv/bin/python3": "-> /opt/gone/python3"},
		},
		"with system packages": {
			files:   files{config: "home=/usr/bin\r\nInclude-System-Site-Packages = True\r\n", packages + "hidden/__init__.py": ""},
			modules: standard + " system._m",
		},
		"with folders": {
			files: files{
				packages + "a.pth": "\ufeff# /other\r\n/src \r\n../../../../near\r\n/absent\r\n", packages + ".hidden.pth": "/other",
				"src/p/_m.so": "", "src/build/lib/p/_m.so": "", "src/not-a-name/_m.so": "", "src/env/pyvenv.cfg": "", "src/env/_m.so": "",
				"app/near/_near.so": "", "other/_other.so": "",
			},
			modules: standard + " p._m _near",
		},
		"with another site": {
			files:   files{packages + "a.pth": "import site; site.addsitedir('/more')", "more/b.pth": "/src\n.", "src/_m.so": ""},
			modules: standard + " _m",
		},
		"with the hook of setuptools": {
			files: files{
				packages + "__editable__.p-1.pth":       "import __editable___p_1_finder; __editable___p_1_finder.install()",
				packages + "__editable___p_1_finder.py": "MAPPING: dict[str, str] = {'p': '/src/café', \"_one\": '/src/_one'}\n",
				"src/café/sub/_m.so":                    "", "src/_one.abi3.so": "", "src/_unmapped.so": "",
			},
			modules: standard + " p.sub._m _one",
		},
		"with the hook of editables": {
			files: files{
				packages + "p.pth":               "import _editable_impl_p",
				packages + "_editable_impl_p.py": "F.install()\nF.map_module('p', '/src/p/__init__.py')", "src/p/_m.so": "",
			},
			modules: standard + " p._m",
		},
		"whose editable source is gone": {files: files{packages + "__editable__.p-1.pth": "/src"}, modules: standard, gap: "editable install is gone"},
	} {
		content := files{
			config: "home = /usr/bin\nversion = 3.11.2\n", packages + "own/_m.so": "", "app/venv/lib64": "-> lib",
			"app/venv/bin/python": "-> python3", "app/venv/bin/python3": "-> /usr/bin/python3",
			"usr/bin/python3": "-> python3.11", "usr/bin/python3.11": program, "usr/lib/python3.11/os.py": "",
			"usr/lib/python3.11/lib-dynload/_ssl.so":     "",
			"usr/lib/python3/dist-packages/system/_m.so": "", "usr/lib/python3/dist-packages/hidden/_m.so": "",
		}
		maps.Copy(content, c.files)
		top, _ := write(t, content)
		e := OfVirtualenv(top.Join("app/venv"))
		var modules []string
		for _, module := range e.OuterModules() {
			modules = append(modules, module.Site.ModuleName(module.Path))
		}
		if got := strings.Join(modules, " "); got != c.modules {
			t.Errorf("%s: got the modules %q, want %q", name, got, c.modules)
		}
		isWanted := func(gap Gap) bool { return strings.Contains(gap.Message+gap.Meaning, c.gap) }
		if len(e.Gaps) != min(len(c.gap), 1) || c.gap != "" && !slices.ContainsFunc(e.Gaps, isWanted) {
			t.Errorf("%s: got the gaps %+v, want %q", name, e.Gaps, c.gap)
		}
	}
}

func TestRecordedGaps(t *testing.T) {
	top, _ := write(t, files{
		packages + "p-1.dist-info/RECORD": "p/_here.so,,\r\np/_renamed.so,,\r\n\"p/_gone.abi3.so\",sha256=a,1\r\np-1.data/platlib/_top.so,,\r\n" +
			"p/libplain.so,,\r\np.libs/helper.so,,\r\n../../../bin/tool.so,,\r\np/notes.so.txt,,\r\n",
		packages + "p/_here.so": "", packages + "p/_renamed.cpython-311-x86_64-linux-gnu.so": "", packages + "p/_gone.py": "",
	})
	var modules []string
	for _, gap := range RecordedGaps(top.Join(packages + "p-1.dist-info/RECORD")) {
		modules = append(modules, gap.Module)
	}
	if want := []string{"p._gone", "_top"}; !slices.Equal(modules, want) {
		t.Errorf("got %q, want %q", modules, want)
	}
}
