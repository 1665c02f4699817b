package analyzer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// soften makes a warning of an error that the code which loads the file may prevent, and says how.
func (j *judgement) soften(f *report.Finding, p loader.Problem) {
	if f.Severity != report.Error || f.Kind == report.UnresolvedSymbol && isCertainBuiltin(p.Reference, nil) {
		return
	}
	if reason := j.excuse(f); reason != "" {
		f.Severity, f.Causes = report.Warning, append(f.Causes, reason)
	}
}

func (j *judgement) excuse(f *report.Finding) string {
	isLibrary := f.Kind == report.MissingLibrary
	switch {
	case j.Excuse != "":
		return j.Excuse
	case j.isHelper():
		return "it is no extension module and none here needs it, so only Python code would load it, in its own way or never"
	case j.Origin == Data && !j.hasHost() && j.isForAnotherSystem():
		return "it is only data, and is for another C library or operating system than this build"
	case j.isExtension() && j.Origin != Linked && isLibrary:
		if reason := j.whoMayLoad(f); reason != "" {
			return reason
		}
	case j.isExtension() && j.Origin != Linked && f.Kind == report.UnresolvedSymbol && !pythonPlugin.isAPI(f.Symbol):
		if family, _ := runtimes.Classify(f.Symbol); !family.Instruments() {
			return j.whoMayExport()
		}
	}
	// A copy of an extension module is there to be imported, and nothing will help it.
	if isLibrary && j.Origin == Data && (!j.isCopy || !j.isExtension()) {
		return "it is only data, and the code that loads it may supply the library"
	}
	return ""
}

// isForAnotherSystem tells the copies that a package carries for other platforms.
func (j *judgement) isForAnotherSystem() bool {
	libcKind, known := loader.LibcKindOf(j.file.File)
	return !j.file.IsForLinux() || known && j.Toolchain.Interpreter != "" && libcKind != j.toolchainLibcKind()
}

type packageKey struct {
	site python.Site
	name string
	// initOnly is for a package that the subject's own one imports.
	initOnly bool
}

func (c *checker) readPackage(key packageKey) *python.Package {
	return c.packages.Get(key, func(key packageKey) *python.Package {
		folder := key.site.Root.Join(key.name)
		if key.initOnly {
			return key.site.ReadPackage([]filetree.Path{folder.Join("__init__.py")})
		}
		if folder.IsDir() {
			return key.site.ReadPackage(python.Sources(folder))
		}
		// A module outside any package, such as _foo, is usually wrapped by foo.
		wrapper := key.site.Root.Join(strings.TrimLeft(key.name, "_"))
		return key.site.ReadPackage(append(python.Sources(wrapper), filetree.Path{Tree: wrapper.Tree, Name: wrapper.Name + ".py"}))
	})
}

func topPackage(site python.Site, file filetree.Path) string {
	name, _, _ := strings.Cut(site.ModuleName(file), ".")
	return name
}

func (j *judgement) ownPackage() (python.Site, *python.Package) {
	site := j.site()
	return site, j.readPackage(packageKey{site: site, name: topPackage(site, j.Path)})
}

// whoMayExport looks for code that puts another library's symbols into the global scope.
func (j *judgement) whoMayExport() string {
	if j.globalLoad == nil {
		site, own := j.ownPackage()
		loads := slices.Clone(own.Loads)
		for _, name := range slices.Sorted(maps.Keys(own.Imports)) {
			if !strings.Contains(name, ".") {
				loads = append(loads, j.readPackage(packageKey{site, name, true}).Loads...)
			}
		}
		j.globalLoad = new(string)
		if i := slices.IndexFunc(loads, func(load python.Load) bool { return load.Global }); i >= 0 {
			*j.globalLoad = fmt.Sprintf("%s loads with RTLD_GLOBAL, which may supply it", loads[i].Place)
		}
	}
	return *j.globalLoad
}

// whoMayLoad looks for code that loads a missing library before the import.
func (j *judgement) whoMayLoad(f *report.Finding) string {
	site, own := j.ownPackage()
	for _, load := range own.Loads {
		if load.Mentions(f.Library) {
			return fmt.Sprintf("%s may load %s first", load.Place, f.Library)
		}
	}
	bundled := j.bundledLibraries(site, topPackage(site, j.Path))
	for _, library := range bundled[f.Library] {
		if len(own.Loads) > 0 {
			return fmt.Sprintf("%s may load %s first", own.Loads[0].Place, library)
		}
		if holder := topPackage(site, library); holder != topPackage(site, j.Path) && own.Imports[holder] {
			return fmt.Sprintf("the package imports %s, which may load %s first", holder, library)
		}
	}
	if len(bundled[f.Library]) > 0 {
		for _, other := range bundled[extensionsOf(topPackage(site, j.Path))] {
			if name := site.ModuleName(other); own.Imports[name] && name != site.ModuleName(j.Path) && j.process.Host.Open(other).Loaded(f.Library) != nil {
				return fmt.Sprintf("the package imports %s, which loads %s; that works if it comes first", name, f.Library)
			}
		}
	}
	if j.isInWheel && slices.ContainsFunc(f.Search, func(step report.SearchStep) bool { return leavesWheel(step, site) }) {
		return "its run path leads to another distribution, which may be installed with it"
	}
	return ""
}

// leavesWheel reports whether a search step looked in a package that the wheel does not hold.
func leavesWheel(step report.SearchStep, site python.Site) bool {
	inside, ok := strings.CutPrefix(step.Place, site.Root.String()+"/")
	top, _, _ := strings.Cut(inside, "/")
	return ok && !strings.HasSuffix(top, ".libs") && !site.Root.Join(top).Exists()
}

// extensionsOf is the key under which bundledLibraries lists a package's importable files.
func extensionsOf(packageName string) string { return "/" + packageName }

// bundledLibraries returns the shared objects of a site by file name. A site that is not an
// installed one could be a home folder, so there only the package itself is searched.
func (c *checker) bundledLibraries(site python.Site, packageName string) map[string][]filetree.Path {
	top := site.Root
	if !site.Installed {
		top = top.Join(packageName)
	}
	return c.bundled.Get(top, func(top filetree.Path) map[string][]filetree.Path {
		libraries := map[string][]filetree.Path{}
		filetree.Walker{
			Enter: func(name string) bool { return name != "__pycache__" },
			Visit: func(file filetree.Path, _ bool) {
				if !strings.Contains(file.Base(), ".so") {
					return
				}
				libraries[file.Base()] = append(libraries[file.Base()], file)
				if _, importable := python.ParseFileName(file); importable {
					key := extensionsOf(topPackage(site, file))
					libraries[key] = append(libraries[key], file)
				}
			},
		}.Walk(top)
		return libraries
	})
}

// clearHelpers drops the findings of each helper that an extension module loads. Alone it lacks
// that module's run path and symbols, and with it, it has been judged already.
func clearHelpers(outcomes []outcome) {
	if !slices.ContainsFunc(outcomes, func(o outcome) bool { return len(o.Findings) > 0 && o.subject != nil && o.subject.isHelper() }) {
		return
	}
	loaded := map[*loader.File]bool{}
	for _, o := range outcomes {
		if o.subject != nil && o.subject.isExtension() {
			for _, object := range o.subject.process.New() {
				loaded[object.File] = true
			}
		}
	}
	for i, o := range outcomes {
		if o.subject != nil && o.subject.isHelper() && loaded[o.subject.file] {
			outcomes[i].Findings = nil
		}
	}
}
