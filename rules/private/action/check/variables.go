package check

import (
	"path"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// setVariables applies the target's LD_LIBRARY_PATH and LD_PRELOAD, and then the config's library_path.
// Bazel starts a program in its runfiles, so that is where a relative entry leads.
func (c *check) setVariables(request *analyzer.Request) {
	locate := func(name string) filetree.Path {
		if rest, ok := strings.CutPrefix(strings.Replace(name, "${ORIGIN}", "$ORIGIN", 1), "$ORIGIN"); ok && c.flags.Has("program") {
			return c.layout.InOutputTree(path.Dir(c.linked.Path) + rest)
		}
		if path.IsAbs(name) {
			return filetree.Path{Tree: request.Root, Name: name}
		}
		return c.layout.InRunfiles(name)
	}
	if folders := c.flags.Text("LD_LIBRARY_PATH"); folders != "" {
		// An empty entry is the working folder.
		for folder := range strings.SplitSeq(strings.ReplaceAll(folders, ";", ":"), ":") {
			request.LibraryPath = append(request.LibraryPath, locate(folder))
		}
	}
	for _, folder := range c.env.Config.LibraryPath {
		request.LibraryPath = append(request.LibraryPath, locate(folder))
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(c.flags.Text("LD_PRELOAD"), ":", " ")) {
		preload := loader.Preload{Name: name}
		if strings.Contains(name, "/") && !path.IsAbs(name) {
			preload.Path = locate(name)
		}
		request.Preloads = append(request.Preloads, preload)
	}
}
