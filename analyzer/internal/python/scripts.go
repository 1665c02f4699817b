package python

import (
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// PinnedInterpreter returns the path in the shebang line of a script that an installer wrote into a virtualenv's bin.
// That is where the interpreter beside it was then. For any other script it returns "".
func PinnedInterpreter(script filetree.Path, head []byte) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(string(head), "#!"), "\n")
	bin, name := script.Dir(), path.Base(line)
	if path.IsAbs(line) && strings.HasPrefix(name, "python") && bin.Base() == "bin" &&
		bin.Dir().Join(VirtualenvMarker).Exists() && bin.Join(name).Exists() {
		return line
	}
	return ""
}
