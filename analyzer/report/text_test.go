package report

import (
	"fmt"
	"strings"
	"testing"
)

func undefined(severity Severity, symbols ...string) []Finding {
	var findings []Finding
	for _, symbol := range symbols {
		findings = append(findings, Finding{Kind: UnresolvedSymbol, Severity: severity, Symbol: symbol, Message: "undefined symbol " + symbol})
	}
	return findings
}

func absent(library string) []Finding {
	return []Finding{{Kind: MissingLibrary, Severity: Error, Library: library, Message: "missing library " + library, Advice: "ship it"}}
}

func unverified(message string) []Finding {
	return []Finding{{Kind: Unverified, Severity: Warning, Message: message}}
}

// copies names each copy of a file by its number, as in a1.
func copies(count int, file File) []File {
	files := make([]File, count)
	for i := range files {
		files[i] = file
		files[i].Path += fmt.Sprint(i + 1)
	}
	return files
}

func overview(t *testing.T, files []File) string {
	t.Helper()
	var out strings.Builder
	refuse := func(line string) { fmt.Fprintln(&out, "refused:", line) }
	if err := NewText(&out, false, Hints{}).Overview(&Report{Files: files}, refuse); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOverview(t *testing.T) {
	for name, c := range map[string]struct {
		files []File
		want  string
	}{
		"one absent library is one entry, and the worst comes first": {
			append([]File{{Path: "b", Findings: absent("librare.so")}}, copies(9, File{Path: "a", Findings: absent("libgone.so")})...), `
error: 9 files will not load: missing library libgone.so
  files     a1
            a2
            a3
            and 6 more
  fix       ship it
error: b will not load: missing library librare.so
  fix       ship it
Start with what affects 9 files: missing library libgone.so; ship it
checked 10 files: 10 will not load (10 errors)
`,
		},
		"alike symbols get only a name": {[]File{{Path: "a", Findings: undefined(Warning, "w", "x", "y", "z")}}, `
warning: a may not load: undefined symbol w
warning: a lacks 3 more symbols like those: x, y, z
checked 1 file: 4 warnings
`},
		"a symbol's count has the files where it is one of many": {
			[]File{{Path: "a", Findings: undefined(Warning, "x", "y")}, {Path: "b", Findings: undefined(Warning, "y")}}, `
warning: 2 files may not load: undefined symbol y
  files     a
            b
warning: a may not load: undefined symbol x
checked 2 files: 3 warnings
`,
		},
		"warnings that differ in a count are alike": {
			[]File{{Path: "a", Findings: unverified("1 symbol is trusted")}, {Path: "b", Findings: unverified("12 symbols is trusted")}}, `
warning: 2 files are not verified: in the first, 1 symbol is trusted
  files     a
            b
checked 2 files: 2 unverified
`,
		},
		"one foreign machine is one refusal": {
			append(copies(5, File{Path: "a", Refused: true, Findings: unverified("no glibc for mips64")}),
				File{Path: "b", Refused: true, Findings: unverified("no glibc for mips")}, File{Path: "c"}), `
refused: 5 files (a1, a2, a3 and 2 more): no glibc for mips64
refused: b: no glibc for mips
Start with what affects 5 files: no glibc for mips64
checked 7 files: 6 unverified
`,
		},
		"hosts and fallbacks are named": {[]File{
			{Path: "a", Host: "python", Findings: undefined(Error, "x")},
			{Path: "b", Host: "python", Module: "b", Fallbacks: []Place{{"b.py", 2}}, Findings: undefined(Error, "x")},
			{Path: "c", Host: "server"},
		}, `
error: 2 files will not load: undefined symbol x
  files     a
            b
  host      python
  silent    b.py:2 catches this failure; the program will run without b
Checked as loaded by python (2 files), server (1 file).
Start with what affects 2 files: undefined symbol x
checked 3 files (1 extension module): 2 will not load (2 errors)
`},
		"each target keeps its entry": {
			[]File{{Label: "//:a", Findings: undefined(Warning, "x")}, {Label: "//:b", Findings: undefined(Warning, "x")}}, `
warning: //:a may not load: undefined symbol x
warning: //:b may not load: undefined symbol x
checked 2 files: 2 warnings
`,
		},
		"a promoted warning is no certain failure": {[]File{{Path: "a\x1b", Findings: []Finding{
			{Kind: StaticTLS, Severity: Error, Promoted: true, Message: "no room"},
			{Kind: Unverified, Severity: Error, Promoted: true, Message: "no host"},
			{Kind: Unloadable, Severity: Warning, Baselined: true},
		}}}, `
error: a\x1b may not load: no room
error: a\x1b is not verified: no host
checked 1 file: 2 warnings treated as errors, 1 in the baseline
`},
	} {
		if got := overview(t, c.files); got != c.want[1:] {
			t.Errorf("%s: got\n%swant%s", name, got, c.want)
		}
	}
}

func TestOverviewOfAnyReportIsShort(t *testing.T) {
	var files []File
	for i := range 500 {
		name := fmt.Sprint("f", i)
		missing := absent("lib" + name)
		missing[0].Search = make([]SearchStep, i)
		files = append(files, File{Path: name, Host: name, Findings: missing}, File{Path: name, Refused: true, Findings: unverified(name)})
	}
	got := overview(t, files)
	if lines := strings.Count(got, "\n"); lines >= 200 || !strings.Contains(got, "Not shown: ") || !strings.Contains(got, "480 more files could not") {
		t.Errorf("got %d lines:\n%s", lines, got)
	}
}

func TestSymbolsOfOneFamilyLeaveRoomForOthers(t *testing.T) {
	files := []File{{Path: "lone", Findings: absent("librare.so")}}
	var symbols []string
	for i := range 200 {
		symbols = append(symbols, fmt.Sprint("s", i))
	}
	for i := range 100 {
		files = append(files, File{Path: fmt.Sprint("plugin", i), Findings: undefined(Error, symbols[i:]...)})
	}
	if got := overview(t, files); !strings.Contains(got, "missing library librare.so\n  fix") {
		t.Errorf("got\n%s", got)
	}
}
