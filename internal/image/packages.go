package image

import (
	"bytes"
	"iter"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// packageFiles has the files that package managers list, by their last element. A list may spell
// a folder through a symlink, as dpkg has /bin/tool for /usr/bin/tool.
type packageFiles map[string][]packageFile

type packageFile struct {
	folder, owner string
	// layer is that of the list.
	layer int
}

// Owner returns the package of dpkg or apk that installed a file, or "".
func (i *Image) Owner(name string) string {
	folder, base := path.Split(filetree.Path{Tree: i.Tree, Name: name}.Real().Name)
	layer, replaces := i.Tree.AddedBy(name)
	for _, listed := range i.packages()[base] {
		// What was later copied over a package's file is not the package's.
		if replaces && layer > listed.layer {
			continue
		}
		if resolved, _ := i.Tree.Resolve(listed.folder); resolved == path.Clean(folder) {
			return listed.owner
		}
	}
	return ""
}

func (i *Image) readPackages() packageFiles {
	files := packageFiles{}
	read := func(pattern string, parse func(list string, content []byte, add func(owner, name string))) {
		for _, list := range filetree.Glob(filetree.Path{Tree: i.Tree, Name: "/"}, pattern) {
			layer, _ := i.Tree.AddedBy(list.Name)
			// A list that cannot be read owns nothing, so its files' findings stay errors.
			_ = list.Use(func(content []byte) {
				parse(list.Base(), content, func(owner, name string) {
					folder, base := path.Split(name)
					files[base] = append(files[base], packageFile{folder, owner, layer})
				})
			})
		}
	}
	read("var/lib/dpkg/info/*.list", parseDpkgList)
	// Distroless images have no dpkg, and keep this much of its database.
	read("var/lib/dpkg/status.d/*.md5sums", parseDpkgSums)
	read("lib/apk/db/installed", parseApk)
	read("usr/lib/apk/db/installed", parseApk)
	return files
}

func lines(content []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for len(content) > 0 {
			var line []byte
			if line, content, _ = bytes.Cut(content, []byte{'\n'}); !yield(string(line)) {
				return
			}
		}
	}
}

func dpkgName(list string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(list, path.Ext(list)), ":")
	return name
}

func parseDpkgList(list string, content []byte, add func(owner, name string)) {
	for line := range lines(content) {
		add(dpkgName(list), line)
	}
}

func parseDpkgSums(list string, content []byte, add func(owner, name string)) {
	for line := range lines(content) {
		if _, name, ok := strings.Cut(line, "  "); ok {
			add(dpkgName(list), name)
		}
	}
}

// parseApk reads a package's name (P), and then each of its folders (F) with the files in it (R).
func parseApk(_ string, content []byte, add func(owner, name string)) {
	var owner, folder string
	for line := range lines(content) {
		switch key, value, _ := strings.Cut(line, ":"); key {
		case "P":
			owner, folder = value, ""
		case "F":
			folder = value
		case "R":
			add(owner, folder+"/"+value)
		}
	}
}
