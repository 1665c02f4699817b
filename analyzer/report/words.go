package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable escapes what could move a terminal's cursor or end a line, so that a name stays text.
func Printable(text string) string {
	if utf8.ValidString(text) && strings.IndexFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) < 0 {
		return text
	}
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// ShellWord quotes text for a POSIX shell, where it needs that.
func ShellWord(text string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	if text != "" && strings.IndexFunc(text, needsQuotes) < 0 {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Plural counts a noun that takes an s.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Some joins the first names, and counts the rest.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// String is the one-line summary.
func (c Counts) String() string {
	text := "checked " + Plural(c.Files, "file")
	if c.Modules > 0 {
		text += " (" + Plural(c.Modules, "extension module") + ")"
	}
	var parts []string
	for _, part := range []struct {
		count int
		text  string
	}{
		{c.Failing, fmt.Sprintf("%d will not load (%s)", c.Failing, Plural(c.Errors, "error"))},
		{c.Warnings, Plural(c.Warnings, "warning")},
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

// MainLabel spells a label as reports do: one of the main repository has no "@".
func MainLabel(label string) string {
	if rest := strings.TrimLeft(label, "@"); strings.HasPrefix(rest, "//") {
		return rest
	}
	return label
}
