package search

import "bytes"

// A mention says how a source file has a word. A greater one says more.
type mention int

const (
	absent mention = iota
	// inPassing is in a function's body or in a prototype, where nothing is defined.
	inPassing
	prominent
)

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// A statement is what a scan has read, outside any function, since the last semicolon or brace.
type statement struct {
	// called are the wanted words that a parenthesis follows, and named the others.
	named, called                   []string
	hasParens, isExtern, isTemplate bool
}

// scanMentions finds the wanted words in C or C++ text. It only orders a search, so it need not
// be right about macros that hide braces.
func scanMentions(text []byte, wanted set) map[string]mention {
	found := map[string]mention{}
	note := func(words []string, how mention) {
		for _, word := range words {
			found[word] = max(found[word], how)
		}
	}
	var s statement
	bodyDepth := 0
	for len(text) > 0 {
		token := nextToken(text)
		switch text = text[len(token):]; {
		case wanted[string(token)]:
			word := string(token)
			if found[word] = max(found[word], inPassing); bodyDepth == 0 && bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("(")) {
				s.called = append(s.called, word)
			} else if bodyDepth == 0 {
				s.named = append(s.named, word)
			}
		case bodyDepth > 0 && token[0] == '{':
			bodyDepth++
		case bodyDepth > 0 && token[0] == '}':
			bodyDepth--
		case bodyDepth > 0:
		case token[0] == '{' || token[0] == '}' || token[0] == ';':
			if token[0] != ';' || s.isTemplate || !s.isExtern {
				note(s.named, prominent)
			}
			if token[0] != ';' || s.isTemplate {
				note(s.called, prominent)
			}
			if token[0] == '{' && s.hasParens {
				bodyDepth = 1
			}
			s = statement{}
		default:
			s.hasParens = (s.hasParens || token[0] == ')') && string(token) != "namespace"
			s.isExtern, s.isTemplate = s.isExtern || string(token) == "extern", s.isTemplate || string(token) == "template"
		}
	}
	note(append(s.named, s.called...), prominent)
	return found
}

// nextToken returns the word, comment, literal or other byte that text starts with.
func nextToken(text []byte) []byte {
	through := func(end string) []byte {
		if i := bytes.Index(text[2:], []byte(end)); i >= 0 {
			return text[:2+i+len(end)]
		}
		return text
	}
	n := 1
	switch c := text[0]; {
	case isWordByte(c):
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
	case bytes.HasPrefix(text, []byte("//")):
		return through("\n")
	case bytes.HasPrefix(text, []byte("/*")):
		return through("*/")
	case c == '"' || c == '\'':
		for ; n < len(text) && text[n] != '\n'; n++ {
			if text[n] == c {
				return text[:n+1]
			}
			if text[n] == '\\' {
				n++
			}
		}
		return text[:1]
	}
	return text[:n]
}
