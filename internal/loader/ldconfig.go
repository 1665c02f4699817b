package loader

import (
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// ConfiguredFolders returns the folders of a root's /etc/ld.so.conf and of the files that it includes.
// The loader never reads those: it knows only what ldconfig last put into the cache.
func ConfiguredFolders(root filetree.Tree) []filetree.Path {
	var folders []filetree.Path
	top, seen := filetree.Path{Tree: root, Name: "/"}, map[filetree.Path]bool{}
	for files := []filetree.Path{top.Join("etc/ld.so.conf")}; len(files) > 0; files = files[1:] {
		file := files[0]
		if seen[file.Real()] {
			continue
		}
		seen[file.Real()] = true
		_ = file.Use(func(content []byte) { // ldconfig too passes over a file that it cannot read.
			for line := range strings.SplitSeq(string(content), "\n") {
				line, _, _ = strings.Cut(line, "#")
				if words := strings.Fields(line); len(words) > 0 && words[0] == "include" {
					for _, pattern := range words[1:] {
						files = append(files, filetree.Glob(choose(path.IsAbs(pattern), top, file.Dir()), strings.TrimLeft(pattern, "/"))...)
					}
				} else if line = strings.TrimSpace(line); path.IsAbs(line) {
					folders = append(folders, filetree.Path{Tree: root, Name: path.Clean(line)})
				}
			}
		})
	}
	return folders
}
