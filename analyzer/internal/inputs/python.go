package inputs

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// PythonParts are the files of a scan that say what else a Python environment must have.
type PythonParts struct {
	Environments []Environment
	// Interpreters are programs, or for a folder of standard modules, one of those.
	Interpreters []File
	Records      []File
}

// An Environment is a virtualenv, a bundled application or a site with .pth files.
type Environment struct {
	*python.Environment
	// Marker is the file by which it was found.
	Marker File
}

// isPythonMarker tells the files that are no native code, and that addPython looks for.
func isPythonMarker(file filetree.Path) bool {
	name := file.Base()
	return name == python.VirtualenvMarker || name == python.BundleMarker || strings.HasSuffix(name, ".pth") || python.IsRecord(file)
}

// addPython finds the Python environments among the scanned files, and adds the modules that they reach out to.
func (l *List) addPython() {
	l.request.pythonPath = python.OfPath(l.request.PythonPath)
	sites := map[filetree.Path]*python.Site{}
	add := func(environment *python.Environment, marker File) {
		l.Python.Environments = append(l.Python.Environments, Environment{environment, marker})
		for _, site := range environment.Own() {
			sites[site.Root] = &site
		}
	}
	var pathFiles []File
	for i := range l.Files {
		if file := l.Files[i]; file.Origin == Found && file.Path.Base() == python.BundleMarker {
			if bundle := python.OfBundle(file.Path.Dir()); bundle != nil {
				add(bundle.Environment, file)
				l.placeInBundle(i, bundle)
			}
		}
	}
	for i := range l.Files {
		switch file := &l.Files[i]; {
		// A bundle has only the modules that its application imports, whatever its RECORD files list.
		case file.Origin != Found || file.Err != nil || file.PythonSite != nil:
		case file.Path.Base() == python.VirtualenvMarker:
			if environment := python.OfVirtualenv(file.Path.Dir()); environment != nil {
				add(environment, *file)
			}
		case strings.HasSuffix(file.Path.Name, ".pth"):
			pathFiles = append(pathFiles, *file)
		case python.IsRecord(file.Path):
			l.Python.Records = append(l.Python.Records, *file)
		case python.IsInterpreterName(file.Path),
			file.Path.Dir().Base() == "lib-dynload" && (i == 0 || l.Files[i-1].Path.Dir() != file.Path.Dir()):
			l.Python.Interpreters = append(l.Python.Interpreters, *file)
		}
	}
	for _, file := range pathFiles {
		if site, ok := python.SiteAt(file.Path.Dir()); ok && sites[site.Root] == nil && !file.InWheel {
			add(python.OfSite(site), file)
		}
	}
	if len(sites) > 0 {
		l.addOuterModules(sites)
		l.dropExplainedLinks()
	}
}

// dropExplainedLinks leaves the dangling links to an interpreter to the one finding that says it is gone.
func (l *List) dropExplainedLinks() {
	folders := map[filetree.Path]bool{}
	for _, environment := range l.Python.Environments {
		for _, gap := range environment.Gaps {
			folders[gap.Path.Dir()] = true
		}
	}
	l.Files = slices.DeleteFunc(l.Files, func(file File) bool {
		return file.Err != nil && folders[file.Path.Dir()] && strings.HasPrefix(file.Path.Base(), "python")
	})
}

// ExcludesBelow reports whether the request leaves out a file that no walk has met, or a folder between top and it.
func (r *Request) ExcludesBelow(top, file filetree.Path) bool {
	for len(r.Exclude) > 0 && file != file.Dir() && file != top {
		if r.excludes(file, strings.TrimPrefix(file.Name, top.Join("").Name)) {
			return true
		}
		file = file.Dir()
	}
	return false
}

// placeInBundle gives the files of a bundle, which lie around its marker in the list, the process that its program sets up.
func (l *List) placeInBundle(marker int, bundle *python.Bundle) {
	folder, root := l.Files[marker].Path.Dir(), *l.Files[marker].Root
	root.LibraryPath = slices.Concat([]filetree.Path{folder}, root.LibraryPath)
	if !bundle.Library.IsZero() {
		root.Preloads = append(slices.Clip(root.Preloads), loader.Preload{Name: bundle.Library.Base(), Path: bundle.Library})
	}
	isInside := func(i int) bool {
		return i >= 0 && i < len(l.Files) && l.Files[i].Path.Tree == folder.Tree && strings.HasPrefix(l.Files[i].Path.Name, folder.Join("").Name)
	}
	start := marker
	for isInside(start - 1) {
		start--
	}
	for i := start; isInside(i); i++ {
		file := &l.Files[i]
		site := bundle.SiteOf(file.Path)
		file.Root, file.PythonSite, file.ForPython = &root, &site, true
	}
}

// addOuterModules lists a module once, also where the scan has met it already, or two environments share it.
func (l *List) addOuterModules(sites map[filetree.Path]*python.Site) {
	byName := map[string][]int{}
	for i := range l.Files {
		if file := &l.Files[i]; strings.HasSuffix(file.Path.Name, ".so") {
			byName[file.Path.Base()] = append(byName[file.Path.Base()], i)
			if site, ok := python.InstalledSite(file.Path); ok && file.PythonSite == nil {
				file.PythonSite = sites[site.Root]
			}
		}
	}
	// listed has the files of each name that was asked for, by their real folder.
	listed := map[string]map[filetree.Path]int{}
	for _, environment := range l.Python.Environments {
		for _, module := range environment.OuterModules() {
			if l.request.ExcludesBelow(module.Site.Root.Dir(), module.Path) {
				continue
			}
			name, folder := module.Path.Base(), module.Path.Dir().Real()
			if listed[name] == nil {
				listed[name] = map[filetree.Path]int{}
				for _, i := range byName[name] {
					listed[name][l.Files[i].Path.Dir().Real()] = i
				}
			}
			if i, isListed := listed[name][folder]; !isListed {
				file := environment.Marker
				file.Path, file.Err, file.Info, file.PythonSite, file.ForPython, file.IsOuter = module.Path, module.Err, nil, &module.Site, true, true
				listed[name][folder], l.Files = len(l.Files), append(l.Files, file)
			} else if file := &l.Files[i]; file.PythonSite == nil && !module.Site.Installed {
				site := module.Site.AsSeenFrom(file.Path, module.Path)
				file.PythonSite, file.InEnvironment = &site, environment.Marker.InEnvironment
			}
		}
	}
}

// SiteOf returns the folder on sys.path that Python would import a file from.
func (r *Request) SiteOf(file *File) python.Site {
	if file.PythonSite != nil {
		return *file.PythonSite
	}
	site := python.SiteOf(file.Path)
	site.Environment = r.pythonPath
	return site
}
