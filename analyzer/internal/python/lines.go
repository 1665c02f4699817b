package python

import (
	"bytes"
	"iter"
	"strings"
)

// A statement is a logical line: continuations joined, comments and long strings left out.
type statement struct {
	text         string
	line, indent int
}

// statements splits a source by lines and brackets. It is no parser, and never fails.
func statements(source []byte) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		source = bytes.TrimPrefix(source, []byte("\ufeff"))
		for line := 1; len(source) > 0; {
			indent := len(source) - len(bytes.TrimLeft(source, " \t"))
			text, length := logicalLine(source)
			if text = strings.TrimSpace(text); text != "" && !yield(statement{text, line, indent}) {
				return
			}
			line += bytes.Count(source[:length], []byte("\n"))
			source = source[length:]
		}
	}
}

func logicalLine(source []byte) (text string, length int) {
	var kept []byte
	depth := 0
	for length < len(source) {
		rest := source[length:]
		step := 1
		switch c := rest[0]; c {
		case '#':
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			step = len(comment)
		case '"', '\'':
			if step = stringLength(rest); !bytes.HasPrefix(rest, []byte{c, c, c}) {
				kept = append(kept, rest[:step]...)
			}
		case '\\':
			continued, _, _ := bytes.Cut(rest, []byte("\n"))
			kept, step = append(kept, ' '), min(len(continued)+1, len(rest))
		case '\n':
			if depth <= 0 {
				return string(kept), length + 1
			}
			kept = append(kept, ' ')
		case '(', '[', '{':
			kept, depth = append(kept, c), depth+1
		case ')', ']', '}':
			kept, depth = append(kept, c), depth-1
		default:
			kept = append(kept, c)
		}
		length += step
	}
	return string(kept), length
}

func stringLength(source []byte) int {
	quote := source[:1]
	if bytes.HasPrefix(source, bytes.Repeat(quote, 3)) {
		quote = source[:3]
	}
	for i := len(quote); i < len(source); i++ {
		switch {
		case source[i] == '\\':
			if i++; bytes.HasPrefix(source[min(i, len(source)):], []byte("\r\n")) {
				i++
			}
		case bytes.HasPrefix(source[i:], quote):
			return i + len(quote)
		case source[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(source)
}

func (s statement) keyword() string {
	if end := strings.IndexAny(s.text, " \t:(*"); end >= 0 {
		return s.text[:end]
	}
	return s.text
}

// imports returns every module that an import statement may load, for a source in that package.
func imports(text, packageName string) []string {
	var modules []string
	for _, part := range strings.Split(text, ";") {
		words := strings.Fields(strings.NewReplacer("(", " ", ")", " ", ",", " ", "*", " ").Replace(part))
		prefix := ""
		if len(words) > 2 && words[0] == "from" {
			from := resolveRelative(words[1], packageName)
			modules, prefix, words = append(modules, from), from+".", words[2:]
		}
		if len(words) == 0 || words[0] != "import" {
			continue
		}
		for i := 1; i < len(words); i++ {
			if words[i] == "as" {
				i++
			} else {
				modules = append(modules, strings.TrimPrefix(prefix+words[i], "."))
			}
		}
	}
	return modules
}

func resolveRelative(module, packageName string) string {
	name := strings.TrimLeft(module, ".")
	if name == module {
		return module
	}
	parts := strings.Split(packageName, ".")
	parts = parts[:max(len(parts)-(len(module)-len(name)-1), 0)]
	return strings.Trim(strings.Join(append(parts, name), "."), ".")
}
