package execve

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// HeadSize is how much of a file the kernel reads to tell its format: BINPRM_BUF_SIZE, from Linux 5.1.
const HeadSize = 256

// IsScript reports whether a file starts with a shebang line.
func IsScript(head []byte) bool { return bytes.HasPrefix(head, []byte("#!")) }

// A shebang has at most one argument: the kernel does not split the rest of the line.
type shebang struct{ interpreter, argument string }

// CheckShebang returns what is wrong with a script's first line on any system. Head is its first HeadSize bytes.
func CheckShebang(script filetree.Path, head []byte) *Failure {
	_, failure := parseShebang(script, head)
	return failure
}

// parseShebang follows load_script of fs/binfmt_script.c.
func parseShebang(script filetree.Path, head []byte) (shebang, *Failure) {
	const blanks = " \t"
	text := string(head[2:min(len(head), HeadSize)])
	end := strings.IndexAny(text, "\n\x00")
	isCut := end < 0 && len(head) >= HeadSize
	if end >= 0 {
		text = text[:end]
	}
	text = strings.TrimLeft(text, blanks)
	line := shebang{interpreter: text}
	if blank := strings.IndexAny(text, blanks); blank >= 0 {
		line = shebang{text[:blank], strings.Trim(text[blank:], blanks)}
	} else if isCut {
		reason := fmt.Sprintf("the interpreter's path in %s does not fit the %d bytes that the kernel reads", script, HeadSize)
		return line, &Failure{BadShebang, script, reason, "shorten the path, or start the interpreter through /usr/bin/env"}
	}
	switch {
	case line.interpreter == "":
		return line, &Failure{BadShebang, script, fmt.Sprintf("the shebang line of %s names no interpreter", script), "name one, as in #!/bin/sh"}
	case strings.HasSuffix(line.interpreter, "\r"):
		return line, carriageReturn(script, fmt.Sprintf("the kernel looks for the interpreter %q", line.interpreter))
	case strings.HasSuffix(line.argument, "\r") && !line.ignoresCarriageReturn():
		return line, carriageReturn(script, fmt.Sprintf("%s gets the argument %q", line.interpreter, line.argument))
	}
	return line, nil
}

// ignoresCarriageReturn knows the interpreters that take a CR in their options for a blank.
func (s shebang) ignoresCarriageReturn() bool {
	name := path.Base(s.interpreter)
	_, splits := cutSplitOption(s.argument)
	return name == "env" && splits || s.argument != "\r" && (strings.HasPrefix(name, "perl") || strings.HasPrefix(name, "ruby"))
}

func carriageReturn(script filetree.Path, effect string) *Failure {
	reason := fmt.Sprintf("the shebang line of %s ends in a carriage return (CRLF), so %s", script, effect)
	return &Failure{CarriageReturn, script, reason, "convert its line ends to LF (dos2unix), and keep them so with eol=lf in .gitattributes"}
}

func unknownFormat(file filetree.Path, head []byte) *Failure {
	if bytes.HasPrefix(head, []byte("\ufeff#!")) {
		return &Failure{UnknownFormat, file, fmt.Sprintf("a byte order mark hides the shebang line of %s from the kernel", file), "save it as UTF-8 without that mark"}
	}
	reason := fmt.Sprintf("%s is not an ELF program, and has no shebang line", file)
	return &Failure{UnknownFormat, file, reason, "if it is a script, start it with a line such as #!/bin/sh; or else build it for Linux"}
}
