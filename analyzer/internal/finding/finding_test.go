package finding

import (
	"fmt"
	"math/rand"
	"slices"
	"testing"

	"rules_elfcheck/analyzer/report"
)

func TestEvidenceStaysWithItsFinding(t *testing.T) {
	var list List
	for _, name := range []string{"a", "a", "b", "c", "a"} {
		list.Add(report.Finding{Symbol: name}, Evidence{Condition: Condition(name)})
	}
	list.Keep(func(f Finding) bool { return f.Symbol != "b" })
	var got []string
	for f := range list.All() {
		got = append(got, f.Symbol+string(f.Condition))
	}
	if want := []string{"aa", "aa", "cc", "aa"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSort(t *testing.T) {
	for size := range 40 {
		var findings []report.Finding
		for _, i := range rand.New(rand.NewSource(int64(size))).Perm(size) {
			findings = append(findings, report.Finding{Symbol: fmt.Sprintf("%02d", i)})
		}
		Sort(findings)
		for i, f := range findings {
			if f.Symbol != fmt.Sprintf("%02d", i) {
				t.Fatalf("of %d, %s is at %d", size, f.Symbol, i)
			}
		}
	}
}
