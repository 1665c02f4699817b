package python

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// Evidence is code that may supply something, and the index of the event by which it has run.
type evidence struct {
	reason string
	index  int
}

// A Need is a library that an extension module's own search does not find.
type Need struct {
	Library string
	// IsBroughtBy reports whether opening another file loads the library.
	IsBroughtBy func(file filetree.Path) bool
}

// WhoMayLoad names code that may load a library before an extension module is opened, if there is any.
func (r *Reader) WhoMayLoad(site Site, file filetree.Path, need Need) string {
	module := site.ModuleName(file)
	return r.firstEvidence(site, module, need.Library, func(t *trace) evidence { return r.loaderOf(t, site, module, need) })
}

// WhoMayExport names code that may add to the global scope before an extension module is opened, if there is any.
func (r *Reader) WhoMayExport(site Site, file filetree.Path) string {
	return r.firstEvidence(site, site.ModuleName(file), "", func(t *trace) evidence {
		// A mode that is not spelled out counts where the same source names the flag.
		namesFlag := map[*running]bool{}
		for i, e := range t.all {
			if e.text == globalFlag {
				namesFlag[e.source] = true
			} else if e.load != nil && (e.load.global || e.load.hasMode && namesFlag[e.source]) {
				return evidence{fmt.Sprintf("%s loads with RTLD_GLOBAL, which may supply it", e.source.place(e.load.line)), i}
			}
		}
		return evidence{}
	})
}

// UsesOf says whether the package of a file has code that imports it, and code that opens any library by ctypes or cffi.
func (r *Reader) UsesOf(site Site, file filetree.Path) (isImported, loadsLibraries bool) {
	module := site.ModuleName(file)
	importers := r.importersIn(site, module)
	return len(importers[module]) > 0, len(importers[anyLibrary]) > 0
}

// firstEvidence tries each way in which the module comes to be imported: by its name, which runs
// only the packages above it, and through the sources of its package that lead to it.
func (r *Reader) firstEvidence(site Site, module, key string, search func(*trace) evidence) string {
	ask := func(from entry) string {
		t := r.trace(from)
		found := t.evidence.Get(TopPackage(module)+"/"+key, func(string) evidence { return search(t) })
		if opened, isOpened := t.openedAt(module); isOpened && found.index >= opened {
			return ""
		}
		return found.reason
	}
	byName := entry{site: site, module: parentOf(module)}
	if _, isSettled := r.trace(byName).openedAt(module); isSettled || ask(byName) != "" {
		return ask(byName)
	}
	// Those nearest to the module come first, and further ones rarely add anything.
	const maxEntries = 64
	importers := r.importersIn(site, module)
	entries := slices.Clone(importers[module])
	for i := 0; i < min(len(entries), maxEntries); i++ {
		if reason := ask(entries[i]); reason != "" {
			return reason
		}
		for _, next := range importers[entries[i].module] {
			if len(entries) < maxEntries && !slices.Contains(entries, next) {
				entries = append(entries, next)
			}
		}
	}
	return ""
}

// anyLibrary is the key under which importersIn lists the code that loads a library.
const anyLibrary = ""

// importersIn returns the code of a module's package, or of its wrapper, by what that code imports.
func (r *Reader) importersIn(site Site, module string) map[string][]entry {
	return r.importers.Get(packageKey{site, wrapperOf(module)}, func(key packageKey) map[string][]entry {
		wrapper := r.findIn(site, key.name)
		var sources []filetree.Path
		if !wrapper.folder.IsZero() {
			sources = Sources(wrapper.folder)
		} else if !wrapper.source.IsZero() {
			sources = append(sources, wrapper.source)
		}
		importers := map[string][]entry{}
		for _, found := range scan(sources, site.entriesByImport) {
			for _, imported := range slices.Sorted(maps.Keys(found)) {
				importers[imported] = append(importers[imported], found[imported])
			}
		}
		return importers
	})
}

func (s Site) entriesByImport(source filetree.Path, content []byte) map[string]entry {
	module, found := s.ModuleName(source), map[string]entry{}
	note := func(function string, steps []step) {
		visit(steps, func(each step) {
			imported, isImport := each.(importStep)
			if _, isLoad := each.(loadStep); (isImport || isLoad) && found[imported.module].module == "" {
				found[strings.Clone(imported.module)] = entry{s, module, strings.Clone(function)}
			}
		})
	}
	parsed := parse(content, module, packageOf(source, module), false)
	note("", parsed.body)
	for _, name := range slices.Sorted(maps.Keys(parsed.functions)) {
		note(name, []step{parsed.functions[name]})
	}
	return found
}

// visit calls each on the steps that hold no others.
func visit(steps []step, each func(step)) {
	for _, s := range steps {
		switch s := s.(type) {
		case choiceStep:
			for _, arm := range s {
				visit(arm, each)
			}
		case tryStep:
			visit(slices.Concat(s.body, s.orElse, s.finally), each)
			for _, clause := range s.handlers {
				visit(clause.body, each)
			}
		default:
			each(s)
		}
	}
}

// loaderOf finds the first event after which the library may be loaded.
func (r *Reader) loaderOf(t *trace, site Site, module string, need Need) evidence {
	own, holders := wrapperOf(module), map[string]filetree.Path{}
	for _, file := range slices.Backward(r.bundled(site, module, need.Library)) {
		holders[TopPackage(SiteOf(file).ModuleName(file))], holders[own] = file, file
	}
	// These are by top-level package: a load of a computed name, and a string that names the library.
	computed, named := map[string]*event{}, map[string]bool{}
	for i, e := range t.all {
		top := TopPackage(e.source.module)
		switch {
		case e.module != "":
			if slices.ContainsFunc(e.files, need.IsBroughtBy) {
				return evidence{fmt.Sprintf("the package imports %s, which loads %s; that works if it comes first", e.module, need.Library), i}
			}
			// Compiled code may import further modules.
			if holder := TopPackage(e.module); holder != own && !holders[holder].IsZero() {
				return evidence{fmt.Sprintf("the package imports %s, which may load %s first", holder, holders[holder]), i}
			}
			continue
		case e.load == nil:
			named[top] = named[top] || names(e.text, need.Library)
		case e.load.onlyFlags:
			continue
		case e.load.library == "":
			computed[top] = e
		case names(e.load.library, need.Library) || slices.ContainsFunc(r.bundled(site, module, path.Base(e.load.library)), need.IsBroughtBy):
			return evidence{describeLoad(e, own, need.Library), i}
		}
		if load := computed[top]; load != nil && (named[top] || named[own]) {
			return evidence{describeLoad(load, own, need.Library), i}
		} else if load != nil && !holders[top].IsZero() {
			return evidence{describeLoad(load, own, holders[top].String()), i}
		}
	}
	return evidence{}
}

func describeLoad(e *event, own, library string) string {
	text := fmt.Sprintf("%s may load %s first", e.source.place(e.load.line), library)
	if top := TopPackage(e.source.module); top != own && top != "" {
		return fmt.Sprintf("the package imports %s, and %s", top, text)
	}
	return text
}

// names reports whether a string is a usual spelling of a library such as libfoo.so.1: foo, libfoo or lib/libfoo.so.*.
func names(text, library string) bool {
	stem, _, _ := strings.Cut(path.Base(library), ".so")
	rest, ok := strings.CutPrefix(text[strings.LastIndexAny(text, "/}")+1:], stem)
	return ok && (rest == "" || !isWordByte(rest[0])) || "lib"+text == stem
}

// bundled returns the files with a library's name in the installed sites of a module's environment.
// Any other site could be a home folder, so there only the module's own package is searched.
func (r *Reader) bundled(site Site, module, library string) []filetree.Path {
	top := site.Root
	if !site.Installed && site.Package == "" {
		top = top.Join(TopPackage(module))
	}
	files := slices.Clip(r.librariesBelow(top)[library])
	for other := range site.others {
		if other.Installed {
			files = append(files, r.librariesBelow(other.Root)[library]...)
		}
	}
	return files
}

func (r *Reader) librariesBelow(top filetree.Path) map[string][]filetree.Path {
	return r.libraries.Get(top, func(top filetree.Path) map[string][]filetree.Path {
		libraries := map[string][]filetree.Path{}
		filetree.Walker{
			Enter: func(name string) bool { return name != "__pycache__" },
			Visit: func(file filetree.Path, _ bool) {
				if strings.Contains(file.Base(), ".so") {
					libraries[file.Base()] = append(libraries[file.Base()], file)
				}
			},
		}.Walk(top)
		return libraries
	})
}
