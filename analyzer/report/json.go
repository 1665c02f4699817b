package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

const indentation = "  "

// WriteJSON writes the report in its stored form, one finding at a time.
func (r *Report) WriteJSON(w io.Writer) error {
	s := newStream(w)
	s.object(&Report{Version: Version, Build: r.Build, Files: []File{}}, 0, "files", func(files *list) {
		for _, file := range r.Files {
			findings := file.Findings
			file.Findings = []Finding{}
			s.object(&file, files.next(), "findings", func(items *list) {
				for i := range findings {
					s.value(&findings[i], items.next())
				}
			})
		}
	})
	return s.finish()
}

// WriteIndented writes any value as JSON that people can read.
func WriteIndented(w io.Writer, value any) error {
	s := newStream(w)
	s.value(value, 0)
	return s.finish()
}

// A stream writes indented JSON without holding a long list in memory, as encoding/json would.
type stream struct {
	out     *bufio.Writer
	encoded bytes.Buffer
	encoder *json.Encoder
	err     error
}

func newStream(w io.Writer) *stream {
	s := &stream{out: bufio.NewWriterSize(w, 64<<10)}
	s.encoder = json.NewEncoder(&s.encoded)
	s.encoder.SetEscapeHTML(false)
	return s
}

// encode returns a value's text, which is valid until the next call.
func (s *stream) encode(value any, depth int) []byte {
	s.encoded.Reset()
	s.encoder.SetIndent(strings.Repeat(indentation, depth), indentation)
	if err := s.encoder.Encode(value); err != nil {
		s.err = err
	}
	return bytes.TrimSuffix(s.encoded.Bytes(), []byte("\n"))
}

// write leaves its error to finish, for which the buffer keeps it.
func (s *stream) write(text string) { _, _ = s.out.WriteString(text) }

func (s *stream) value(value any, depth int) { _, _ = s.out.Write(s.encode(value, depth)) }

// object writes a value that has an empty list under key, and lets fill write that list's items.
func (s *stream) object(value any, depth int, key string, fill func(*list)) {
	// No string can hold this text, since its quotes would be escaped there.
	opening := `"` + key + `": [`
	before, after, _ := strings.Cut(string(s.encode(value, depth)), opening)
	margin := before[strings.LastIndexByte(before, '\n')+1:]
	s.write(before + opening)
	items := &list{stream: s, depth: len(margin)/len(indentation) + 1, lineBreak: "\n" + margin + indentation}
	if fill(items); items.hasItems {
		s.write("\n" + margin)
	}
	s.write(after)
}

func (s *stream) finish() error {
	if s.write("\n"); s.err != nil {
		return s.err
	}
	return s.out.Flush()
}

// A list is a JSON array that is being written.
type list struct {
	stream    *stream
	depth     int
	lineBreak string
	hasItems  bool
}

// next starts an item, and returns its depth.
func (l *list) next() int {
	if l.hasItems {
		l.stream.write(",")
	}
	l.hasItems = true
	l.stream.write(l.lineBreak)
	return l.depth
}

// ReadFile reads what WriteJSON wrote.
func ReadFile(path string) (*Report, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Report
	if err := json.Unmarshal(content, &r); err != nil {
		return nil, fmt.Errorf("%s: not a report: %w", path, err)
	}
	if r.Version != Version {
		return nil, fmt.Errorf("%s: report version %d is not known to this release, which reads %d", path, r.Version, Version)
	}
	return &r, nil
}
