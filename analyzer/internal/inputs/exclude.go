package inputs

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// matchText is path.Match for a text in which a slash is nothing special.
func matchText(glob, text string) bool {
	matched, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return matched || glob == text
}

// excludes reports whether the request leaves out a file or folder, which lies at below in the scanned folder.
func (r *Request) excludes(file filetree.Path, below string) bool {
	return slices.ContainsFunc(r.Exclude, func(glob string) bool {
		glob = path.Clean(glob)
		for rest := "/" + below; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
			if matchText(glob, rest) || matchText(strings.ReplaceAll(glob, "/**/", "/"), rest) {
				return true
			}
		}
		// A glob such as *tests* is not held against the folders above the scan, or it could leave out everything.
		if strings.ContainsAny(glob[:1], "*?[") {
			return false
		}
		absolute, _ := filepath.Abs(file.String())
		return matchText(glob, path.Clean(file.String())) || matchText(glob, absolute) || matchText(glob, file.Name)
	})
}
