package python

import (
	"os"
	"path"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// A Site is a folder on sys.path.
type Site struct {
	Root filetree.Path
	// Installed marks a site-packages, dist-packages or lib-dynload folder.
	Installed bool
	// Package is set where an import hook makes Root the folder of that package.
	Package string
	// Environment is set where it is known whose sys.path this is.
	Environment *Environment

	// only is set where an import hook takes a single module from Root.
	only string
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
			return Site{Root: folder, Installed: true}, true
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
	return join(s.Package, strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(relative, "/__init__"), "/"), "/", "."))
}

func (s Site) place(source filetree.Path, line int) report.Place {
	file := strings.TrimPrefix(strings.TrimPrefix(source.Name, s.Root.Name), "/")
	return report.Place{File: path.Join(strings.ReplaceAll(s.Package, ".", "/"), file), Line: line}
}

// Interpreters returns the programs that may import from the site, the likeliest first.
// One more may be tried before them: the one that a module's suffix is made for.
func (s Site) Interpreters(suffix string) (forSuffix filetree.Path, usual []filetree.Path) {
	if e := s.Environment; e != nil && e.home.Root.IsZero() {
		return filetree.Path{}, e.Programs()
	} else if e != nil {
		s = e.home
	}
	version := s.Root.Dir()
	if !s.Installed || !strings.HasPrefix(version.Base(), "python") {
		return filetree.Path{}, nil
	}
	prefix := version.Dir().Dir()
	if prefix.Join(VirtualenvMarker).Exists() {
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
	if folder.Join(VirtualenvMarker).Exists() {
		return true
	}
	return folder.Join("bin/python3").Exists() && !folder.Join("bin/sh").Exists() && !folder.Join("bin/env").Exists() &&
		len(filetree.Glob(folder, "lib*/python3*/os.py")) > 0
}

// SiteAt returns the site that a folder is, and whether it is an installed one.
func SiteAt(folder filetree.Path) (Site, bool) {
	site := siteAt(folder)
	return site, site.Installed
}

// AsSeenFrom spells the site's root so that file lies below it, given the same file's name below the root as it is.
func (s Site) AsSeenFrom(file, same filetree.Path) Site {
	below := strings.TrimPrefix(absolute(same).Name, s.Root.Name)
	if top, ok := strings.CutSuffix(absolute(file).Name, below); ok {
		s.Root.Name = top
	}
	return s
}

// others yields the rest of sys.path.
func (s Site) others(yield func(Site) bool) {
	if s.Environment == nil {
		return
	}
	for _, other := range s.Environment.Path {
		if other != s && !yield(other) {
			return
		}
	}
}
