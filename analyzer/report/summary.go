package report

import (
	"fmt"
	"strings"

	"rules_elfcheck/internal/words"
)

// Counts sums up a report.
type Counts struct {
	// Failing counts the files that will not load.
	Files, Modules, Failing, Refused int
	// Errors counts every finding that fails the check. Promoted are those of them that are warnings by default.
	Errors, Promoted                int
	Warnings, Unverified, Baselined int
}

// Count sums up the report.
func (r *Report) Count() Counts {
	counts := Counts{Files: len(r.Files)}
	for i := range r.Files {
		counts.add(&r.Files[i])
	}
	return counts
}

func (c *Counts) add(file *File) {
	if file.Module != "" {
		c.Modules++
	}
	if file.Refused {
		c.Refused++
	}
	isFailing := false
	for i := range file.Findings {
		switch f := &file.Findings[i]; {
		case f.Baselined:
			c.Baselined++
		case f.Severity == Error && !f.Promoted:
			c.Errors++
			isFailing = true
		case f.Severity == Error:
			c.Errors++
			c.Promoted++
		case f.Kind == Unverified:
			c.Unverified++
		default:
			c.Warnings++
		}
	}
	if isFailing {
		c.Failing++
	}
}

// String is the one-line summary.
func (c Counts) String() string {
	text := "checked " + words.Plural(c.Files, "file")
	if c.Modules > 0 {
		text += " (" + words.Plural(c.Modules, "extension module") + ")"
	}
	promoted := words.Plural(c.Promoted, "warning") + " treated as errors"
	if c.Promoted == 1 {
		promoted = "1 warning treated as an error"
	}
	var parts []string
	for _, part := range []struct {
		count int
		text  string
	}{
		{c.Failing, fmt.Sprintf("%d will not load (%s)", c.Failing, words.Plural(c.Errors-c.Promoted, "error"))},
		{c.Promoted, promoted},
		{c.Warnings, words.Plural(c.Warnings, "warning")},
		{c.Unverified, fmt.Sprintf("%d unverified", c.Unverified)},
		{c.Baselined, fmt.Sprintf("%d in the baseline", c.Baselined)},
	} {
		if part.count > 0 {
			parts = append(parts, part.text)
		}
	}
	if c.Files == 0 {
		return text + ": found no native code"
	}
	if len(parts) == 0 {
		return text + ": no findings"
	}
	return text + ": " + strings.Join(parts, ", ")
}
