package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
)

// Preloads finds the Python code that loads libraries before an extension module is imported.
// The zero value is ready, and safe for concurrent use.
type Preloads struct {
	packages memo.Map[packageKey, *Package]
	bundled  memo.Map[filetree.Path, map[string][]filetree.Path]
}

type packageKey struct {
	site Site
	name string
	// initOnly is for a package that the subject's own one imports.
	initOnly bool
}

func (p *Preloads) readPackage(key packageKey) *Package {
	return p.packages.Get(key, func(key packageKey) *Package {
		folder := key.site.Root.Join(key.name)
		if key.initOnly {
			return key.site.ReadPackage([]filetree.Path{folder.Join("__init__.py")})
		}
		if folder.IsDir() {
			return key.site.ReadPackage(Sources(folder))
		}
		// A module outside any package, such as _foo, is usually wrapped by foo.
		wrapper := key.site.Root.Join(strings.TrimLeft(key.name, "_"))
		return key.site.ReadPackage(append(Sources(wrapper), filetree.Path{Tree: wrapper.Tree, Name: wrapper.Name + ".py"}))
	})
}

// TopPackage returns the first part of the name of a module of the site.
func (s Site) TopPackage(file filetree.Path) string {
	name, _, _ := strings.Cut(s.ModuleName(file), ".")
	return name
}

func (p *Preloads) packageOf(module filetree.Path) (Site, *Package) {
	site := SiteOf(module)
	return site, p.readPackage(packageKey{site: site, name: site.TopPackage(module)})
}

// LoadsLibraries reports whether a module's package calls ctypes, cffi or the like.
func (p *Preloads) LoadsLibraries(module filetree.Path) bool {
	_, own := p.packageOf(module)
	return len(own.Loads) > 0
}

// WhoMayExport looks for code that puts another library's symbols into the global scope.
func (p *Preloads) WhoMayExport(module filetree.Path) string {
	site, own := p.packageOf(module)
	loads := slices.Clone(own.Loads)
	for _, name := range slices.Sorted(maps.Keys(own.Imports)) {
		if !strings.Contains(name, ".") {
			loads = append(loads, p.readPackage(packageKey{site, name, true}).Loads...)
		}
	}
	if i := slices.IndexFunc(loads, func(load Load) bool { return load.Global }); i >= 0 {
		return fmt.Sprintf("%s loads with RTLD_GLOBAL, which may supply it", loads[i].Place)
	}
	return ""
}

// WhoMayLoad looks for code that loads a missing library before the import.
func (p *Preloads) WhoMayLoad(host *loader.Process, module filetree.Path, missing string) string {
	site, own := p.packageOf(module)
	for _, load := range own.Loads {
		if load.Mentions(missing) {
			return fmt.Sprintf("%s may load %s first", load.Place, missing)
		}
	}
	bundled := p.bundledLibraries(site, site.TopPackage(module))
	for _, library := range bundled[missing] {
		if len(own.Loads) > 0 {
			return fmt.Sprintf("%s may load %s first", own.Loads[0].Place, library)
		}
		if holder := site.TopPackage(library); holder != site.TopPackage(module) && own.Imports[holder] {
			return fmt.Sprintf("the package imports %s, which may load %s first", holder, library)
		}
	}
	if len(bundled[missing]) > 0 {
		for _, other := range bundled[extensionsOf(site.TopPackage(module))] {
			if name := site.ModuleName(other); own.Imports[name] && name != site.ModuleName(module) && host.Open(other).Loaded(missing) != nil {
				return fmt.Sprintf("the package imports %s, which loads %s; that works if it comes first", name, missing)
			}
		}
	}
	return ""
}

// LeavesWheel reports whether the search for a module's library looked in a package that its wheel does not hold.
func LeavesWheel(module filetree.Path, search []report.SearchStep) bool {
	site := SiteOf(module)
	return slices.ContainsFunc(search, func(step report.SearchStep) bool {
		inside, ok := strings.CutPrefix(step.Place, site.Root.String()+"/")
		top, _, _ := strings.Cut(inside, "/")
		return ok && !strings.HasSuffix(top, ".libs") && !site.Root.Join(top).Exists()
	})
}

// extensionsOf is the key under which bundledLibraries lists a package's importable files.
func extensionsOf(packageName string) string { return "/" + packageName }

// bundledLibraries returns the shared objects of a site by file name. A site that is not an
// installed one could be a home folder, so there only the package itself is searched.
func (p *Preloads) bundledLibraries(site Site, packageName string) map[string][]filetree.Path {
	top := site.Root
	if !site.Installed {
		top = top.Join(packageName)
	}
	return p.bundled.Get(top, func(top filetree.Path) map[string][]filetree.Path {
		libraries := map[string][]filetree.Path{}
		filetree.Walker{
			Enter: func(name string) bool { return name != "__pycache__" },
			Visit: func(file filetree.Path, _ bool) {
				if !strings.Contains(file.Base(), ".so") {
					return
				}
				libraries[file.Base()] = append(libraries[file.Base()], file)
				if _, importable := ParseFileName(file); importable {
					key := extensionsOf(site.TopPackage(file))
					libraries[key] = append(libraries[key], file)
				}
			},
		}.Walk(top)
		return libraries
	})
}
