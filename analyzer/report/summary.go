package report

import (
	"fmt"
	"strings"

	"rules_elfcheck/internal/words"
)

// String is the one-line summary.
func (c Counts) String() string {
	text := "checked " + words.Plural(c.Files, "file")
	if c.Modules > 0 {
		text += " (" + words.Plural(c.Modules, "extension module") + ")"
	}
	var parts []string
	for _, part := range []struct {
		count int
		text  string
	}{
		{c.Failing, fmt.Sprintf("%d will not load (%s)", c.Failing, words.Plural(c.Errors, "error"))},
		{c.Warnings, words.Plural(c.Warnings, "warning")},
		{c.Unverified, fmt.Sprintf("%d unverified", c.Unverified)},
		{c.Baselined, fmt.Sprintf("%d in the baseline", c.Baselined)},
	} {
		if part.count > 0 {
			parts = append(parts, part.text)
		}
	}
	if len(parts) == 0 {
		return text + ": no findings"
	}
	return text + ": " + strings.Join(parts, ", ")
}
