package baseline

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/words"
)

const versionLine = "version 1"

// noSubject stands for the subject of a finding that is about the whole file.
const noSubject = "-"

// ReadFile parses the baseline at path.
func ReadFile(path string) (*Baseline, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, string(content))
}

// Parse reads a baseline. An empty text is an empty baseline.
func Parse(path, text string) (*Baseline, error) {
	b := New()
	var pending []string
	hasVersion := false
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	for i, line := range strings.Split(text, "\n") {
		fields, comment, err := splitLine(line)
		switch {
		case err != nil:
		case len(fields) == 0 && comment != "":
			pending = append(pending, comment)
		case len(fields) == 0:
		case hasVersion:
			err = b.addLine(fields, comments{pending, comment})
			pending = nil
		case strings.Join(fields, " ") == versionLine:
			if hasVersion, b.header, pending = true, pending, nil; comment != "" {
				b.header = append(b.header, comment)
			}
		case fields[0] == "version":
			err = fmt.Errorf("this release reads %q, not %q", versionLine, strings.Join(fields, " "))
		default:
			err = fmt.Errorf("want %q before the first entry", versionLine)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	b.trailer = pending
	return b, nil
}

func (b *Baseline) addLine(fields []string, notes comments) error {
	if len(fields) != 3 {
		return fmt.Errorf("want FILE KIND SUBJECT, but found %s; put a name with spaces in double quotes", words.Plural(len(fields), "field"))
	}
	entry := Entry{fields[0], report.Kind(fields[1]), fields[2]}
	if !slices.Contains(report.Kinds(), entry.Kind) {
		return fmt.Errorf("%q is not a kind of finding", fields[1])
	}
	if entry.Subject == noSubject {
		entry.Subject = ""
	}
	if earlier := b.entries[entry]; earlier.after != "" {
		notes.above = append([]string{earlier.after}, notes.above...)
	}
	notes.above = append(b.entries[entry].above, notes.above...)
	b.entries[entry] = notes
	return nil
}

func splitLine(line string) (fields []string, comment string, err error) {
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; line = strings.TrimSpace(line) {
		end := strings.IndexAny(line, " \t")
		if end < 0 {
			end = len(line)
		}
		field := line[:end]
		if line[0] == '"' {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil, "", errors.New("a double quote is not closed, or holds a wrong escape")
			}
			field, _ = strconv.Unquote(quoted)
			end = len(quoted)
		}
		fields, line = append(fields, field), line[end:]
	}
	return fields, line, nil
}

func quote(field string) string {
	if field == "" || field[0] == '#' || strings.ContainsAny(field, ` "`) || words.Printable(field) != field {
		return strconv.Quote(field)
	}
	return field
}

func (e Entry) String() string {
	subject := noSubject
	if e.Subject != "" {
		subject = quote(e.Subject)
	}
	return quote(e.File) + " " + string(e.Kind) + " " + subject
}

// String returns the sorted text, with each comment still at its entry.
func (b *Baseline) String() string {
	lines := append(slices.Clone(b.header), versionLine)
	for _, entry := range slices.SortedFunc(maps.Keys(b.entries), compareEntries) {
		notes := b.entries[entry]
		lines = append(append(lines, notes.above...), strings.TrimSpace(entry.String()+"  "+notes.after))
	}
	return strings.Join(append(lines, b.trailer...), "\n") + "\n"
}
