package bazeltext

import "strings"

// StablePath names the repository of external/REPOSITORY/... as its author did. The canonical name around
// that differs between releases of Bazel: rules_python~~pip~numpy, rules_python++pip+numpy.
func StablePath(name string) string {
	inside, ok := strings.CutPrefix(name, "external/")
	if !ok {
		return name
	}
	repository, _, _ := strings.Cut(inside, "/")
	// A module's is NAME+VERSION, and that of an extension's repository MODULE+VERSION+EXTENSION+NAME.
	parts := strings.Split(strings.ReplaceAll(repository, "~", "+"), "+")
	own := parts[0]
	if len(parts) > 2 {
		own = parts[len(parts)-1]
	}
	return "external/" + own + inside[len(repository):]
}
