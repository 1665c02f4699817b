package passes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// Packages gathers what the extension modules of each Python package load, so that only a package whose
// modules may be in each other's way is loaded again. The zero value is ready, and safe for concurrent use.
type Packages struct {
	mutex sync.Mutex
	uses  map[packageKey]*packageUses
}

type packageKey struct {
	site, host filetree.Path
	name       string
}

type packageUses struct {
	// modules are indexes into the scan's files.
	modules []int
	// firstUser has, for each library name and each file that answers to it, the first module that loads that.
	firstUser map[string]map[filetree.ID]int
	// static has all the files in static TLS, and mostStatic the most that one module has.
	static     map[filetree.ID]bool
	mostStatic int
}

// Note remembers an extension module that loads alone.
func (p *Packages) Note(index int, s *hosts.Subject, module string) {
	if len(s.Process.Problems) > 0 || s.IsForOtherInterpreter() {
		return
	}
	key := packageKey{site: s.Site().Root, name: python.TopPackage(module)}
	if s.HasHost() {
		key.host = s.Process.Program.Path
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.uses == nil {
		p.uses = map[packageKey]*packageUses{}
	}
	if p.uses[key] == nil {
		p.uses[key] = &packageUses{firstUser: map[string]map[filetree.ID]int{}, static: map[filetree.ID]bool{}}
	}
	u := p.uses[key]
	u.modules = append(u.modules, index)
	for _, object := range s.Process.New() {
		if object.NeededAs == "" {
			continue
		}
		if u.firstUser[object.NeededAs] == nil {
			u.firstUser[object.NeededAs] = map[filetree.ID]int{}
		}
		if first, known := u.firstUser[object.NeededAs][object.ID]; !known || index < first {
			u.firstUser[object.NeededAs][object.ID] = index
		}
	}
	static := s.Process.InStaticTLS()
	u.mostStatic = max(u.mostStatic, len(static))
	for _, object := range static {
		u.static[object.ID] = true
	}
}

// starts returns the modules that are worth importing first: one for each file of a name that has several.
func (u *packageUses) starts() []int {
	const most = 16
	var starts []int
	for _, files := range u.firstUser {
		if len(files) > 1 {
			starts = slices.AppendSeq(starts, maps.Values(files))
		}
	}
	if len(u.static) > u.mostStatic {
		starts = append(starts, slices.Min(u.modules))
	}
	starts = slices.Compact(slices.Sorted(slices.Values(starts)))
	return starts[:min(len(starts), most)]
}

// A LateFailure is an extension module that loads alone, but not after others.
type LateFailure struct {
	// Index is that of the scan's file.
	Index   int
	Subject *hosts.Subject
	Found   finding.List
}

// FindLateFailures is the pass over the order of imports. It runs once for a scan, after each module has been loaded alone.
func (r *Runner) FindLateFailures(packages *Packages) []LateFailure {
	var failures []LateFailure
	var sources python.Reader
	for _, uses := range packages.uses {
		starts := uses.starts()
		if len(starts) == 0 {
			continue
		}
		var modules []imported
		for _, index := range slices.Sorted(slices.Values(uses.modules)) {
			if s, err := r.finder.Load(&r.finder.Survey.Files[index]); err == nil {
				modules = append(modules, imported{Import: python.Import{Module: s.Site().ModuleName(s.Path), File: s.Path}, index: index, alone: s})
			}
		}
		// The sources are read only if some order fails.
		if len(tryOrders(nil, modules, starts)) > 0 {
			failures = append(failures, tryOrders(knownOrder(&sources, modules), modules, starts)...)
		}
	}
	return failures
}

// An imported module has a subject if it is one of the package's own.
type imported struct {
	python.Import
	index int
	alone *hosts.Subject
}

// knownOrder returns the modules that the package's own import opens.
func knownOrder(sources *python.Reader, modules []imported) (order []imported) {
	byName := map[string]imported{}
	for _, module := range modules {
		byName[module.Module] = module
	}
	first := modules[0]
	for _, each := range sources.ImportsOf(first.alone.Site(), first.Module, first.alone.Interpreter) {
		module, isOwn := byName[each.Module]
		if module.Place = each.Place; !isOwn {
			module.Import = each
		}
		order = append(order, module)
	}
	return order
}

// tryOrders imports the fixed modules, then one of the starts, and then all the others.
func tryOrders(fixed, modules []imported, starts []int) (failures []LateFailure) {
	failed := map[string]bool{}
	for _, start := range starts {
		at := slices.IndexFunc(modules, func(module imported) bool { return module.index == start })
		if at < 0 {
			continue
		}
		run := importRun{process: modules[at].alone.Process.Host, bringers: map[*loader.Object]string{}}
		tried := map[string]bool{}
		for _, module := range slices.Concat(fixed, modules[at:at+1], modules) {
			if tried[module.Module] {
				continue
			}
			tried[module.Module] = true
			if f, fails := run.open(module); fails && !failed[module.Module] {
				failure := LateFailure{Index: module.index, Subject: module.alone}
				failure.Found.Add(f, finding.Evidence{})
				failed[module.Module], failures = true, append(failures, failure)
			}
		}
	}
	return failures
}

// An importRun is one interpreter that imports module after module.
type importRun struct {
	process *loader.Process
	// bringers has the module that loaded each object, and staticUsers those that took static TLS.
	bringers    map[*loader.Object]string
	staticUsers []string
}

func (r *importRun) open(module imported) (f report.Finding, fails bool) {
	next := r.process.Then(module.File)
	if len(next.Problems) == 0 {
		if slices.ContainsFunc(next.InStaticTLS(), func(object *loader.Object) bool { return r.bringers[object] == "" }) {
			r.staticUsers = append(r.staticUsers, module.Module)
		}
		for _, object := range next.New() {
			r.bringers[object] = cmp.Or(r.bringers[object], module.Module)
		}
		r.process = next
		return f, false
	}
	if module.alone == nil {
		return f, false
	}
	f, fails = r.describe(module, next)
	f.Kind, f.Object = report.ImportOrder, module.File.String()
	if module.Place.File != "" {
		f.Causes = []string{module.Place.String() + " imports it in that order"}
	}
	return f, fails
}

func (r *importRun) describe(module imported, failed *loader.Process) (f report.Finding, ok bool) {
	problem := failed.Problems[0]
	if problem.Kind == loader.StaticTLS {
		f.Library = libraryName(problem.Provider)
		f.Message = fmt.Sprintf("after %s, static TLS has no room for %s", words.Some(r.staticUsers, 3), f.Library)
		f.Meaning = "reached by initial-exec relocations; " + problem.Reason
		f.Advice = "compile the modules and their libraries without -ftls-model=initial-exec, or preload " + f.Library
		return f, true
	}
	for _, own := range module.alone.Process.New() {
		other := failed.Loaded(own.NeededAs)
		if own.NeededAs == "" || other == nil || other.File == own.File || r.bringers[other] == "" {
			continue
		}
		if ok && !explains(own, problem) {
			continue
		}
		f.Library, ok = own.NeededAs, true
		f.Message = fmt.Sprintf("after %s, it gets another %s, %s", r.bringers[other], f.Library, describeLack(problem))
		f.Meaning = fmt.Sprintf("linked for %s, but a process has one library of each name, and %s has loaded %s", own.Path, r.bringers[other], other.Path)
		f.Advice = fmt.Sprintf("have both modules use the newer %s, or give the two files different SONAMEs", f.Library)
	}
	return f, ok
}

// explains reports whether a library has what the problem says is lacking.
func explains(library *loader.Object, problem loader.Problem) bool {
	return problem.Library == library.NeededAs || len(problem.Undefined) > 0 && library.Defines(problem.Undefined[0].Name.String())
}

func describeLack(problem loader.Problem) string {
	switch problem.Kind {
	case loader.MissingVersion:
		return "which lacks version " + problem.Version.Name
	case loader.UndefinedSymbol:
		return "which lacks " + problem.Undefined[0].Name.String()
	}
	return "with which it does not load"
}
