package elffile

import (
	"bytes"
	"strings"
)

// MaxScriptBytes is the size above which a file is not taken for a linker script.
const MaxScriptBytes = 64 << 10

// ScriptInputs returns what a linker script that stands in for a library, such as libc.so,
// names in its INPUT and GROUP commands: paths, file names and -l options.
func ScriptInputs(content []byte) []string {
	if len(content) > MaxScriptBytes || bytes.IndexByte(content, 0) >= 0 {
		return nil
	}
	var inputs []string
	depth, previous := 0, ""
	for token, rest := nextToken(string(content)); token != ""; token, rest = nextToken(rest) {
		switch {
		case token == "(":
			if depth > 0 || previous == "INPUT" || previous == "GROUP" {
				depth++
			}
		case token == ")":
			depth = max(depth-1, 0)
		case depth > 0 && token != "AS_NEEDED":
			inputs = append(inputs, strings.Trim(token, `"`))
		}
		previous = token
	}
	return inputs
}

func nextToken(text string) (token, rest string) {
	const separators = " \t\r\n,;"
	text = strings.TrimLeft(text, separators)
	for strings.HasPrefix(text, "/*") {
		_, text, _ = strings.Cut(text[2:], "*/")
		text = strings.TrimLeft(text, separators)
	}
	end := strings.IndexAny(text, separators+"()")
	switch {
	case strings.HasPrefix(text, `"`):
		end = strings.IndexByte(text[1:], '"') + 2
	case end < 0:
		end = len(text)
	case end == 0:
		end = 1
	}
	return text[:end], text[end:]
}
