package python

import (
	"slices"
	"strings"
)

// A statement is a simple statement, or the header of a clause without its colon. A token is a
// word, a string with its quotes, or one character of punctuation.
type statement struct {
	tokens       []string
	line, indent int
}

// A lexer splits a source into statements. It accepts any text, and never fails.
type lexer struct {
	rest string
	line int
	// buffer holds the tokens of the current logical line, and pending those not yet handed out.
	buffer, pending []string
	current         statement
	// deeper says that the rest of the line is the body of a header.
	deeper bool
}

func newLexer(source []byte) *lexer {
	text := strings.TrimPrefix(string(source), "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	l := &lexer{rest: text, line: 1}
	l.advance()
	return l
}

// advance reuses the memory of the last statement. At the end, the indent is negative.
func (l *lexer) advance() {
	startsLine := len(l.pending) == 0
	if l.deeper {
		l.current.indent, l.deeper = l.current.indent+1, false
	}
	for len(l.pending) == 0 {
		if l.rest == "" {
			l.current = statement{tokens: []string{""}, indent: -1}
			return
		}
		l.readLine()
	}
	separator := ";"
	if startsLine && isHeader(l.pending) {
		separator, l.deeper = ":", true
	}
	end := max(indexOutsideBrackets(l.pending, separator), 1)
	l.current.tokens, l.pending = l.pending[:end], l.pending[min(end+1, len(l.pending)):]
}

func isHeader(tokens []string) bool {
	switch tokens[0] {
	case "if", "elif", "else", "try", "except", "finally", "for", "while", "with", "def", "class", "async", "case":
		return true
	}
	return tokens[len(tokens)-1] == ":"
}

// indexOutsideBrackets stops at the end, or at a bracket that closes an earlier one.
func indexOutsideBrackets(tokens []string, wanted string) int {
	depth := 0
	for i, token := range tokens {
		if depth += nesting(token[0]); depth < 0 || depth == 0 && token == wanted {
			return i
		}
	}
	return len(tokens)
}

func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// readLine reads a logical line: one with its continuations, and without comments.
func (l *lexer) readLine() {
	const tabWidth = 8
	text, at, indent := l.rest, 0, 0
	for ; at < len(text) && isBlank(text[at]); at++ {
		switch text[at] {
		case '\t':
			indent += tabWidth - indent%tabWidth
		case '\f':
			indent = 0
		default:
			indent++
		}
	}
	tokens := l.buffer[:0]
	for depth, ended := 0, false; at < len(text) && !ended; {
		start, c := at, text[at]
		switch at++; {
		case isBlank(c):
		case isWordByte(c):
			for at < len(text) && isWordByte(text[at]) {
				at++
			}
			if at < len(text) && isQuote(text[at]) && isStringPrefix(text[start:at]) {
				start, at = at, at+stringLength(text[at:], strings.ContainsAny(text[start:at], "fFtT"))
			}
			tokens = append(tokens, text[start:at])
		case isQuote(c):
			at = start + stringLength(text[start:], false)
			tokens = append(tokens, text[start:at])
		case c == '\n':
			ended = depth <= 0
		case c == '#':
			comment, _, _ := strings.Cut(text[at:], "\n")
			at += len(comment)
		case c == '\\':
			at = min(at+1, len(text))
		default:
			if c == ':' && strings.HasPrefix(text[at:], "=") {
				at++
			}
			tokens, depth = append(tokens, text[start:at]), depth+nesting(c)
		}
	}
	l.current.line, l.current.indent = l.line, indent
	l.buffer, l.pending = tokens, tokens
	l.line, l.rest = l.line+strings.Count(text[:at], "\n"), text[at:]
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\f' }
func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= '0' && c <= '9' || c >= 0x80
}

func isStringPrefix(word string) bool {
	return len(word) <= 2 && word != "" && strings.Trim(word, "rRbBuUfFtT") == ""
}

// stringLength measures the string at the start of text. Since Python 3.12, a field of a
// formatted string may hold strings with the same quotes.
func stringLength(text string, isFormatted bool) int {
	quote := text[:1]
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		quote = text[:3]
	}
	fields := 0
	for i := len(quote); i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !strings.HasPrefix(text[i+1:], "{"):
			i++
		case c == quote[0] && strings.HasPrefix(text[i:], quote):
			if fields == 0 {
				return i + len(quote)
			}
			i += stringLength(text[i:], false) - 1
		case c == '\n' && len(quote) == 1 && fields == 0:
			return i
		case !isFormatted:
		case isQuote(c) && fields > 0 && text[i-1] != ':':
			i += stringLength(text[i:], false) - 1
		case c == '{' && fields == 0 && strings.HasPrefix(text[i:], "{{"):
			i++
		case c == '{':
			fields++
		case c == '}':
			fields = max(fields-1, 0)
		}
	}
	return len(text)
}

// literal returns the text of a token that is a string. Only escaped quotes and backslashes are decoded.
func literal(token string) (string, bool) {
	if token == "" || !isQuote(token[0]) {
		return "", false
	}
	text := strings.Trim(token, token[:1])
	if strings.Contains(text, `\`) {
		text = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(text)
	}
	return text, true
}

// arguments splits the tokens that follow an opening bracket at its commas.
func arguments(tokens []string) [][]string {
	var list [][]string
	for {
		end := indexOutsideBrackets(tokens, ",")
		if end > 0 {
			list = append(list, tokens[:end])
		}
		if end == len(tokens) || tokens[end] != "," {
			return list
		}
		tokens = tokens[end+1:]
	}
}

// soleLiteral returns the text of an expression that is one string, with no field to format.
func soleLiteral(tokens []string) (string, bool) {
	if len(tokens) != 1 || strings.Contains(tokens[0], "{") {
		return "", false
	}
	return literal(tokens[0])
}

// before returns the tokens up to a word, or all of them.
func before(tokens []string, word string) []string {
	if end := slices.Index(tokens, word); end >= 0 {
		return tokens[:end]
	}
	return tokens
}
