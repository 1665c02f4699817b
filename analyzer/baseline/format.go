package baseline

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/words"
)

const versionLine = "version 1"

// noSubject stands for the subject of a finding that is about the whole file.
const noSubject = "-"

// ReadFile parses the baseline at path.
func ReadFile(path string) (*Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Parse(path, file)
}

// Parse reads a baseline, and calls it path in errors. An empty text is an empty baseline.
func Parse(path string, text io.Reader) (*Baseline, error) {
	p := &parser{Baseline: New(), kinds: report.Kinds()}
	p.plain = &notes{section: p.sections[0]}
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, math.MaxInt)
	scanner.Split(scanLines)
	for number := 1; scanner.Scan(); number++ {
		if err := p.parseLine(strings.TrimPrefix(scanner.Text(), "\ufeff")); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	p.startSection()
	p.sort()
	return p.Baseline, scanner.Err()
}

// scanLines ends a line at LF, CRLF or CR. It also stops at a NUL, so that a binary file is not read whole.
func scanLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	switch end := bytes.IndexAny(data, "\r\n\x00"); {
	case end < 0:
		return bufio.ScanLines(data, atEOF)
	case data[end] == 0:
		return end + 1, data[:end+1], nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	default:
		return end + 1, data[:end], nil
	}
}

type parser struct {
	*Baseline
	kinds      []report.Kind
	hasVersion bool
	// pending are the comments and empty lines since the last entry.
	pending []string
	// plain is for the lines of the current section that have no comment.
	plain *notes
}

func (p *parser) parseLine(text string) error {
	switch {
	case prefix.Any(text, "\xff\xfe", "\xfe\xff") || strings.HasSuffix(text, "\x00"):
		return errors.New("it is in UTF-16, or is no text at all; save it as UTF-8")
	case prefix.Any(text, "<<<<<<<", "|||||||", "=======", ">>>>>>>"):
		return errors.New("a merge conflict is not resolved; keep the entries of both sides, and delete the markers")
	}
	fields, comment, err := splitLine(text)
	switch {
	case err != nil:
		return err
	case len(fields) == 0:
		p.pending = append(p.pending, comment)
		return nil
	case p.hasVersion:
		return p.addEntry(fields, comment)
	case strings.Join(fields, " ") == versionLine:
		if p.hasVersion, p.header, p.pending = true, p.pending, nil; comment != "" {
			p.header = append(p.header, comment)
		}
		return nil
	case fields[0] == "version":
		return fmt.Errorf("this release reads %q, not %q", versionLine, strings.Join(fields, " "))
	}
	return fmt.Errorf("want %q before the first entry", versionLine)
}

func (p *parser) startSection() {
	if len(p.pending) > 0 {
		p.plain = &notes{section: &section{index: len(p.sections), heading: p.pending}}
		p.sections, p.pending = append(p.sections, p.plain.section), nil
	}
}

func (p *parser) addEntry(fields []string, comment string) error {
	if len(fields) != 3 {
		return fmt.Errorf("want FILE KIND SUBJECT, but found %s; put a name with spaces in double quotes", words.Plural(len(fields), "field"))
	}
	// A copy of the subject lets the rest of the line go.
	entry := Entry{fields[0], report.Kind(fields[1]), strings.Clone(fields[2])}
	if !slices.Contains(p.kinds, entry.Kind) {
		return fmt.Errorf("%q is not a kind of finding", fields[1])
	}
	p.startSection()
	n := p.plain
	if comment != "" {
		n = &notes{n.section, comment}
	}
	p.lines = append(p.lines, newLine(entry, n))
	return nil
}

func splitLine(text string) (fields []string, comment string, err error) {
	fields = make([]string, 0, 3)
	for text = strings.TrimSpace(text); text != "" && text[0] != '#'; text = strings.TrimSpace(text) {
		end := strings.IndexAny(text, " \t")
		if end < 0 {
			end = len(text)
		}
		field := text[:end]
		if text[0] == '"' {
			quoted, err := strconv.QuotedPrefix(text)
			if err != nil {
				return nil, "", errors.New("a double quote is not closed, or holds a wrong escape")
			}
			field, _ = strconv.Unquote(quoted)
			end = len(quoted)
		} else if field == noSubject && len(fields) == 2 {
			field = ""
		}
		fields, text = append(fields, field), text[end:]
	}
	return fields, text, nil
}

func quote(field string) string {
	if field == "" || field == noSubject || strings.ContainsAny(field[:1], "#<|=>") || strings.ContainsAny(field, ` "`) ||
		words.Printable(field) != field {
		return strconv.Quote(field)
	}
	return field
}

func (e Entry) appendTo(text []byte) []byte {
	text = append(append(text, quote(e.File)...), ' ')
	text = append(append(text, e.Kind...), ' ')
	if e.Subject == "" {
		return append(text, noSubject...)
	}
	return append(text, quote(e.Subject)...)
}

func (e Entry) String() string { return string(e.appendTo(nil)) }

// Write keeps the sections in their order, and sorts the entries within each.
func (b *Baseline) Write(w io.Writer) error {
	out := &lineWriter{Writer: bufio.NewWriter(w)}
	out.lines(b.header...)
	out.lines(versionLine)
	members := make([][]int32, len(b.sections))
	for i, l := range b.lines {
		members[l.section.index] = append(members[l.section.index], int32(i))
	}
	var text []byte
	for _, s := range b.sections {
		out.lines(s.heading...)
		for _, i := range members[s.index] {
			if text = b.lines[i].entry().appendTo(text[:0]); b.lines[i].comment != "" {
				text = append(append(text, "  "...), b.lines[i].comment...)
			}
			out.line(text)
		}
	}
	return out.Flush()
}

// A lineWriter writes a run of empty lines as one, and none at the end. Flush reports its errors.
type lineWriter struct {
	*bufio.Writer
	owesEmptyLine bool
}

func (w *lineWriter) lines(texts ...string) {
	for _, text := range texts {
		w.line([]byte(text))
	}
}

func (w *lineWriter) line(text []byte) {
	if len(text) > 0 {
		if w.owesEmptyLine {
			_ = w.WriteByte('\n')
		}
		_, _ = w.Write(text)
		_ = w.WriteByte('\n')
	}
	w.owesEmptyLine = len(text) == 0
}
