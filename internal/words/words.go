// Package words puts names and counts into messages and shell commands.
package words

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

// ShellWord quotes text for a POSIX shell, where it needs that. The result is printable, so that
// Printable leaves a command as it is.
func ShellWord(text string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	switch {
	case text != "" && strings.IndexFunc(text, needsQuotes) < 0:
		return text
	case Printable(text) == text:
		return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
	}
	var format strings.Builder
	for _, b := range []byte(text) {
		if b >= utf8.RuneSelf || b == '%' || b == '-' || needsQuotes(rune(b)) {
			fmt.Fprintf(&format, `\%03o`, b)
		} else {
			format.WriteByte(b)
		}
	}
	return `"$(printf '` + format.String() + `')"`
}

// Glob returns a pattern for path.Match that fits name. It has a "?" for each character that is not printable.
func Glob(name string) string {
	var glob strings.Builder
	for _, r := range name {
		switch {
		case r == utf8.RuneError || !unicode.IsPrint(r):
			r = '?'
		case strings.ContainsRune(`*?[\`, r):
			glob.WriteByte('\\')
		}
		glob.WriteRune(r)
	}
	return glob.String()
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
