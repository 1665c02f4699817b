package policy

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestManualShowsTheTables rewrites them under UPDATE=1.
func TestManualShowsTheTables(t *testing.T) {
	const manual, heading = "../../../docs/findings.md", "| Rule | Outcome | Applies to |\n| --- | --- | --- |\n"
	content, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	var tables [2]string
	for _, r := range table {
		tables[0] += fmt.Sprintf("| `%s` | %s | %s |\n", r.name, r.outcome, r.doc)
	}
	for _, r := range fileTable {
		tables[1] += fmt.Sprintf("| `%s` | %s | %s |\n", r.name, r.outcome, r.doc)
	}
	parts := strings.Split(string(content), heading)
	if len(parts) != len(tables)+1 {
		t.Fatalf("%s has %d tables of rules, want %d", manual, len(parts)-1, len(tables))
	}
	for i, rows := range tables {
		rest := parts[i+1]
		for strings.HasPrefix(rest, "|") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		parts[i+1] = rows + rest
	}
	switch want := strings.Join(parts, heading); {
	case want == string(content):
	case os.Getenv("UPDATE") == "":
		t.Errorf("%s does not show the policy; run UPDATE=1 go test ./analyzer/internal/policy", manual)
	default:
		if err := os.WriteFile(manual, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
