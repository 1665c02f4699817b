package python

import (
	"cmp"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// An Environment is a set of folders that one interpreter imports from.
type Environment struct {
	// Path has the folders in the order of sys.path, but for the sources of the standard library.
	Path []Site
	// Gaps are what it is meant to have, and has not.
	Gaps []Gap

	// program is set for a virtualenv and a bundle. The others go by the place of home.
	program   filetree.Path
	isVirtual bool
	home      Site
	// own are the sites that lie in the environment itself.
	own   []Site
	files Reader
}

// A Gap is a file that an environment needs, and that is gone or is not what it should be.
type Gap struct {
	Path filetree.Path
	// Module is empty where the gap is in the interpreter itself, so that nothing runs.
	Module                   string
	Message, Meaning, Advice string
	// Site has the sources that would import the module.
	Site Site
}

// OfSite reads an installed site that is in no virtualenv.
func OfSite(site Site) *Environment {
	e := &Environment{home: site}
	e.addSite(site.Root)
	e.own = e.Path[:1]
	return e
}

// OfPath takes the folders for sys.path. It returns nil for none.
func OfPath(folders []filetree.Path) *Environment {
	if len(folders) == 0 {
		return nil
	}
	e := &Environment{}
	for _, folder := range folders {
		e.add(siteAt(folder))
	}
	return e
}

// Own returns the sites that lie in the environment itself.
func (e *Environment) Own() []Site { return e.own }

// Programs returns the interpreter of a virtualenv or a bundle, unless it is gone.
func (e *Environment) Programs() []filetree.Path {
	if e.program.IsZero() {
		return nil
	}
	return []filetree.Path{e.program}
}

func (e *Environment) add(site Site) bool {
	site.Environment = e
	if slices.Contains(e.Path, site) {
		return false
	}
	e.Path = append(e.Path, site)
	return true
}

// addSite does as site.addsitedir: it adds a folder, and then what its .pth files lead to.
func (e *Environment) addSite(folder filetree.Path) {
	// A link in a folder to itself would otherwise give it ever new names.
	const maxSites = 10_000
	if len(e.Path) >= maxSites || !e.add(siteAt(folder)) {
		return
	}
	for _, p := range pointersOf(absolute(folder)) {
		switch {
		case p.name != "" && p.target.IsDir():
			e.add(Site{Root: p.target, Package: p.name})
		case p.name != "" && e.files.modulesIn(p.target.Dir())[p.target.Base()].hasCode():
			e.add(Site{Root: p.target.Dir(), Package: parentOf(p.name), only: p.target.Base()})
		case p.isSite && p.target.IsDir():
			e.addSite(p.target)
		case p.target.IsDir():
			e.add(siteAt(p.target))
		case !p.target.Exists() && (p.name != "" || strings.Contains(p.from.Base(), "editable")):
			name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(p.from.Base(), ".pth"), "__editable__."), "-")
			e.Gaps = append(e.Gaps, Gap{
				Path: p.target, Module: cmp.Or(p.name, name), Message: "the source of an editable install is gone",
				Meaning: "the folder that " + p.from.String() + " leads to",
				Advice:  "put the source back, or install the package without --editable",
			})
		}
	}
}

func siteAt(folder filetree.Path) Site {
	folder = absolute(folder)
	return Site{Root: folder, Installed: isSiteName(folder.Base())}
}

// An OuterModule is a file beyond the environment's own folders that its interpreter may import.
type OuterModule struct {
	Path filetree.Path
	Site Site
	// Err is set for a folder that cannot be listed.
	Err error
}

// OuterModules lists the base interpreter's extension modules, and those in the folders that the
// environment reaches out to. It leaves out a package that an earlier folder of the path hides.
func (e *Environment) OuterModules() []OuterModule {
	var modules []OuterModule
	for i, site := range e.Path {
		if slices.Contains(e.own, site) {
			continue
		}
		isVisible := func(name string) bool {
			hides := func(earlier Site) bool { return e.files.findIn(earlier, join(site.Package, name)).hasCode() }
			return !slices.ContainsFunc(e.Path[:i], hides)
		}
		walker := filetree.Walker{
			Enter: func(name string) bool { return isIdentifier(name) && name != "__pycache__" },
			Visit: func(file filetree.Path, _ bool) {
				if _, importable := ParseFileName(file); importable {
					modules = append(modules, OuterModule{Path: file, Site: site})
				}
			},
			Fail: func(folder filetree.Path, err error) { modules = append(modules, OuterModule{folder, site, err}) },
		}
		entries, err := site.Root.Tree.List(site.Root.Name)
		if err != nil {
			walker.Fail(site.Root, err)
		}
		for _, entry := range entries {
			child := site.Root.Join(entry.Name)
			name, _, _ := strings.Cut(entry.Name, ".")
			switch {
			case site.only != "" && name != site.only:
			case strings.HasSuffix(entry.Name, ".so") && isVisible(name):
				walker.Visit(child, false)
			case walker.Enter(entry.Name) && child.IsDir() && isVisible(name) && !isWorkFolder(child):
				walker.Walk(child)
			}
		}
	}
	return modules
}

func isIdentifier(name string) bool {
	return name != "" && !slices.ContainsFunc([]byte(name), func(c byte) bool { return !isWordByte(c) })
}

// isWorkFolder tells what a project keeps beside its packages. Python could take any folder for a
// namespace package, but nothing imports these.
func isWorkFolder(folder filetree.Path) bool {
	if folder.Join("__init__.py").Exists() {
		return false
	}
	return slices.Contains([]string{"build", "_build", "_skbuild", "dist", "target", "node_modules"}, folder.Base()) ||
		slices.ContainsFunc([]string{VirtualenvMarker, "conda-meta", "CMakeCache.txt", "build.ninja"}, func(marker string) bool { return folder.Join(marker).Exists() })
}
