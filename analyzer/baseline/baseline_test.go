package baseline

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"rules_elfcheck/analyzer/report"
)

func symbol(name string) report.Finding {
	return report.Finding{Kind: report.UnresolvedSymbol, Severity: report.Error, Symbol: name}
}

func library(name string) report.Finding {
	return report.Finding{Kind: report.MissingLibrary, Severity: report.Error, Library: name}
}

func file(path string, findings ...report.Finding) report.File {
	return report.File{Path: path, Findings: findings}
}

func reportOf(files ...report.File) *report.Report { return &report.Report{Files: files} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, body string) *Baseline {
	t.Helper()
	b, err := Parse("base", strings.NewReader("version 1\n"+body))
	must(t, err)
	return b
}

// body returns what stands below the version line.
func body(t *testing.T, b *Baseline) string {
	t.Helper()
	var text strings.Builder
	must(t, b.Write(&text))
	_, rest, _ := strings.Cut(text.String(), "version 1\n")
	return rest
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfev\x00e\x00":                    "base:1: it is in UTF-16",
		"\x00v\x00e":                            "base:1: it is in UTF-16",
		"version 1\r\n\r\n<<<<<<< HEAD\r\n":     "base:3: a merge conflict",
		"<<<<<<< ours\nversion 1\n":             "base:1: a merge conflict",
		"version 1\n>>>>>>> 1234 (Add)\n":       "base:2: a merge conflict",
		"version 2\n":                           `base:1: this release reads "version 1"`,
		"a unloadable -\n":                      `base:1: want "version 1" before`,
		"version 1\ra b.so unloadable -":        "base:2: want FILE KIND SUBJECT, but found 4 fields",
		"version 1\na undefined x\n":            `base:2: "undefined" is not a kind`,
		"version 1\n\"a unresolved-symbol x\n ": "base:2: a double quote is not closed",
	} {
		if _, err := Parse("base", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnyNameSurvivesTheFile(t *testing.T) {
	for _, name := range []string{"-", "#x", "a b", `"`, `a\b`, "é", "a\nb", "\xff", "\x00", "\u00a0", "\ufeff", "=======", "version", strings.Repeat("x", 1<<17)} {
		r := reportOf(file(name, symbol(name), report.Finding{Kind: report.Unloadable, Severity: report.Error}))
		b := New()
		b.Record(r)
		if parse(t, body(t, b)).Apply(r); r.Count().Baselined != 2 {
			t.Errorf("%.20q was not read back", name)
		}
	}
}

func TestUpdateKeepsTheLayout(t *testing.T) {
	b := parse(t, "z unloadable -\r\nz unloadable -\r\n\r\n\r\n # Vendor\r\nv\tunresolved-symbol  b # why\r\nv unresolved-symbol a\r\n# End\r\n\r\n")
	b.Record(reportOf(file("v", symbol("a"), symbol("new"), symbol("new"))))
	const want = "v unresolved-symbol new\nz unloadable -\n\n# Vendor\nv unresolved-symbol a\nv unresolved-symbol b  # why\n# End\n"
	if got := body(t, b); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestPruneKeepsHeadings(t *testing.T) {
	spell := strings.NewReplacer("FIXED", "a unresolved-symbol fixed\n", "KEPT", "a unresolved-symbol kept\n").Replace
	for before, after := range map[string]string{
		"\n# Vendor\n\nFIXEDKEPT":        "\n# Vendor\n\nKEPT",
		"# Vendor\nFIXEDKEPT":            "# Vendor\nKEPT",
		"# Vendor\n\n# Why\nFIXED\nKEPT": "# Vendor\n\nKEPT",
		"# Vendor\n\nFIXED":              "# Vendor\n",
		"# Why\nFIXED# Other\nKEPT":      "# Other\nKEPT",
		"KEPTFIXED# End\n":               "KEPT# End\n",
	} {
		b := parse(t, spell(before))
		if b.Prune(reportOf(file("a", symbol("kept")))); body(t, b) != spell(after) {
			t.Errorf("%q: got %q, want %q", before, body(t, b), spell(after))
		}
	}
}

func TestOnlyWhatWasSeenFixedIsStale(t *testing.T) {
	const entries = "a missing-library libknown.so\na missing-library libold.so\na unresolved-symbol old\n"
	unverified := report.Finding{Kind: report.Unverified, Severity: report.Warning}
	trusted, unread, downgraded := unverified, unverified, symbol("old")
	trusted.Symbols, unread.Library, downgraded.Severity = []string{"old"}, "libold.so", report.Warning
	for name, c := range map[string]struct {
		file report.File
		want string
	}{
		"clean":                    {file("a"), "libknown.so libold.so old"},
		"not checked":              {file("b"), ""},
		"refused":                  {report.File{Path: "a", Refused: true}, ""},
		"link failed":              {report.File{Path: "a", Unlinked: true}, ""},
		"unreadable, but optional": {file("a", unverified), ""},
		"unloadable":               {file("a", report.Finding{Kind: report.Unloadable, Severity: report.Error}), ""},
		"newly missing library":    {file("a", library("libnew.so")), ""},
		"another new error":        {file("a", report.Finding{Kind: report.PythonSuffix, Severity: report.Error}), ""},
		"new undefined symbol":     {file("a", symbol("new")), "libknown.so libold.so old"},
		"known missing library":    {file("a", library("libknown.so")), "libold.so"},
		"library not read":         {file("a", unread), "libknown.so"},
		"symbol unverified":        {file("a", trusted), "libknown.so libold.so"},
		"symbol now a warning":     {file("a", downgraded), "libknown.so libold.so"},
	} {
		var got []string
		for _, entry := range parse(t, entries).Stale(reportOf(c.file)) {
			got = append(got, entry.Subject)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPromotedWarningsAreRecorded(t *testing.T) {
	promoted := report.Finding{Kind: report.Unverified, Severity: report.Error, Promoted: true}
	r, b := reportOf(file("a", promoted, report.Finding{Kind: report.BorrowedSymbol, Severity: report.Warning})), New()
	b.Record(r)
	if b.Apply(r); body(t, b) != "a unverified -\n" || r.Count() != (report.Counts{Files: 1, Warnings: 1, Baselined: 1}) || b.Stale(r) != nil {
		t.Errorf("got %q and %+v", body(t, b), r.Count())
	}
	if New().Apply(r); r.Count().Promoted != 1 {
		t.Errorf("without its entry: %+v", r.Count())
	}
}

func TestEntryFitsWhereverTheRootIs(t *testing.T) {
	inRoot := func(root string) *report.Report {
		return reportOf(report.File{Path: root + "/bin/app", PathInRoot: "/bin/app", Findings: []report.Finding{symbol("x")}})
	}
	b, elsewhere := New(), inRoot("elsewhere")
	b.Record(inRoot("here"))
	if b.Apply(elsewhere); body(t, b) != "/bin/app unresolved-symbol x\n" || elsewhere.Count().Errors != 0 {
		t.Errorf("got %q and %+v", body(t, b), elsewhere.Count())
	}
	const stored = "here/bin/app unresolved-symbol x\n"
	b, here := parse(t, stored), inRoot("here")
	b.Record(here)
	b.Prune(here)
	if b.Apply(here); body(t, b) != stored || here.Count().Errors != 0 {
		t.Errorf("an entry with the whole path: got %q and %+v", body(t, b), here.Count())
	}
}

func TestEntryFitsByAnySpelling(t *testing.T) {
	top := t.TempDir()
	for _, folder := range []string{"real/repo/out", "real/repo/ci", "cache"} {
		must(t, os.MkdirAll(filepath.Join(top, folder), 0o755))
	}
	for link, target := range map[string]string{"link": "real/repo", "shortcut": "real/repo/out", "real/repo/bin": "../../cache"} {
		must(t, os.Symlink(target, filepath.Join(top, link)))
	}
	for _, c := range []struct{ baseline, file, want string }{
		{"real/repo/base", "real/repo/out/a.so", "out/a.so"},
		{"real/repo/base", "link/out/a.so", "out/a.so"},
		{"link/base", "real/repo/out/a.so", "out/a.so"},
		{"link/base", "shortcut/a.so", "out/a.so"},
		{"shortcut/../base", "link/../repo/./out//a.so", "out/a.so"},
		{"link/ci/base", "real/repo/out/a.so", "../out/a.so"},
		{"real/repo/base", "link/bin/a.so", "bin/a.so"},
		{"real/repo/base", "link/out/w.whl/p/a.so", "out/w.whl/p/a.so"},
	} {
		if got := RelativeTo(top + "/" + c.baseline)(&report.File{Path: top + "/" + c.file}); got[0] != c.want {
			t.Errorf("%s from %s: got %q, want %s first", c.file, c.baseline, got, c.want)
		}
	}
	if got := RelativeTo(top + "/base")(&report.File{Path: "/dev/a.so"}); got[0] != "/dev/a.so" {
		t.Errorf("a file of the system: got %q", got)
	}
}

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	flags := Flags{Path: filepath.Join(t.TempDir(), "base"), Update: true}
	const updates = 12
	var group sync.WaitGroup
	for i := range updates {
		group.Go(func() {
			if err := flags.Run(reportOf(file(fmt.Sprint(i), symbol("x"))), nil, io.Discard); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	b, err := ReadFile(flags.Path)
	if must(t, err); len(b.lines) != updates {
		t.Errorf("got\n%s", body(t, b))
	}
}

func TestUpdateReplacesOnlyPlainFiles(t *testing.T) {
	top := t.TempDir()
	must(t, os.Symlink("target", top+"/dangling"))
	must(t, syscall.Mkfifo(top+"/fifo", 0o644))
	update := func(name string) error {
		return (&Flags{Path: top + "/" + name, Update: true}).Run(reportOf(file("a", symbol("x"))), nil, io.Discard)
	}
	must(t, update("dangling"))
	if content, err := os.ReadFile(top + "/target"); err != nil || !strings.HasSuffix(string(content), "a unresolved-symbol x\n") {
		t.Errorf("the link's target: %q, %v", content, err)
	}
	for name, want := range map[string]string{"fifo": "fifo: not a regular file", "none/base": "none/base: no such file or directory"} {
		if err := update(name); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestManyFindingsNeedLittleMemory(t *testing.T) {
	const count = 20000
	r := reportOf(file("a"))
	for i := range count {
		r.Files[0].Findings = append(r.Files[0].Findings, symbol(fmt.Sprint("s", i)))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	b := New()
	b.Record(r)
	b.Apply(r)
	b.Prune(r)
	must(t, b.Write(io.Discard))
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / count; each > 100 {
		t.Errorf("allocated %d bytes for each finding", each)
	}
}
