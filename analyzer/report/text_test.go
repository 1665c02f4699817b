package report

import (
	"strings"
	"testing"
)

func TestAlikeFindingsAreCutShort(t *testing.T) {
	for severity, want := range map[Severity]string{
		Error:   "error: lib.so lacks 1 more symbol like those: d\n",
		Warning: "warning: lib.so lacks 3 more symbols like those: b, c, d\n",
	} {
		file := File{Path: "lib.so"}
		for _, symbol := range []string{"a", "b", "c", "d"} {
			file.Findings = append(file.Findings, Finding{Kind: UnresolvedSymbol, Severity: severity, Symbol: symbol})
		}
		var written strings.Builder
		text := NewText(&written, false, Hints{})
		text.File(&file)
		if err := text.Flush(); err != nil || !strings.HasSuffix(written.String(), want) {
			t.Errorf("got %q, %v; want it to end with %q", written.String(), err, want)
		}
	}
}
