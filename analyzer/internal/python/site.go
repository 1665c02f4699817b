package python

import (
	"os"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// A Site is a folder on sys.path.
type Site struct {
	Root filetree.Path
	// Installed marks a site-packages, dist-packages or lib-dynload folder.
	Installed bool
}

func isSiteName(name string) bool {
	return name == "site-packages" || name == "dist-packages" || name == "lib-dynload"
}

// absolute keeps symlinks, since a virtualenv or a runfiles tree is made of them.
func absolute(file filetree.Path) filetree.Path {
	if !path.IsAbs(file.Name) {
		folder, _ := os.Getwd()
		file.Name = folder + "/" + file.Name
	}
	file.Name = path.Clean(file.Name)
	return file
}

// InstalledSite returns the installed site that holds a file. It reads nothing.
func InstalledSite(file filetree.Path) (Site, bool) {
	for folder := absolute(file).Dir(); folder.Name != "/"; folder = folder.Dir() {
		if isSiteName(folder.Base()) {
			return Site{folder, true}, true
		}
	}
	return Site{}, false
}

// SiteOf returns a file's installed site, or else the folder above its outermost package.
func SiteOf(file filetree.Path) Site {
	if site, ok := InstalledSite(file); ok {
		return site
	}
	folder := absolute(file).Dir()
	if strings.HasPrefix(file.Base(), "__init__.") {
		folder = folder.Dir()
	}
	for folder.Name != "/" && folder.Join("__init__.py").Exists() {
		folder = folder.Dir()
	}
	return Site{Root: folder}
}

// ModuleName returns the dotted name of a file below the site.
func (s Site) ModuleName(file filetree.Path) string {
	file = absolute(file)
	module, _, _ := strings.Cut(file.Base(), ".")
	relative := strings.TrimPrefix(file.Dir().Join(module).Name, s.Root.Name)
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(relative, "/"), "/__init__"), "/", ".")
}

// Interpreters returns the programs that may own an installed site, the likeliest first.
// One more may be tried before them: the one that a module's suffix is made for.
func (s Site) Interpreters(suffix string) (forSuffix filetree.Path, usual []filetree.Path) {
	version := s.Root.Dir()
	if !s.Installed || !strings.HasPrefix(version.Base(), "python") {
		return filetree.Path{}, nil
	}
	prefix := version.Dir().Dir()
	if prefix.Join("pyvenv.cfg").Exists() {
		return filetree.Path{}, []filetree.Path{prefix.Join("bin/python"), prefix.Join("bin/python3")}
	}
	usual = []filetree.Path{prefix.Join("bin/" + version.Base())}
	if s.Root.Base() == "dist-packages" && prefix.Base() == "local" {
		prefix = prefix.Dir() // Debian's /usr/bin/python3 reads /usr/local too.
		usual = append(usual, prefix.Join("bin/"+version.Base()))
	}
	build := BuildOf(suffix)
	if name := "python" + build.Version + build.Flags; build.Version != "" && strings.HasPrefix(name, version.Base()) {
		forSuffix = prefix.Join("bin/" + name)
	}
	return forSuffix, append(usual, prefix.Join("bin/python3"))
}

// IsEnvironment reports whether a folder is a virtualenv or an installation of Python, and not
// a whole system that happens to have one.
func IsEnvironment(folder filetree.Path) bool {
	if folder.Join("pyvenv.cfg").Exists() {
		return true
	}
	return folder.Join("bin/python3").Exists() && !folder.Join("bin/sh").Exists() && !folder.Join("bin/env").Exists() &&
		len(filetree.Glob(folder, "lib*/python3*/os.py")) > 0
}
