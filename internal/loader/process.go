package loader

import (
	"cmp"
	"debug/elf"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// An Object is a file in a process.
type Object struct {
	*File
	// Path is the path that was opened.
	Path filetree.Path
	// Parent is the file that first needed it, if any.
	Parent  *Object
	FoundBy Source
	// NeededAs is the name under which Parent asked for it.
	NeededAs string

	needs []*Object
}

// Origin is $ORIGIN.
func (o *Object) Origin() filetree.Path {
	if o.FoundBy == AsProgram {
		return o.Path.Real().Dir()
	}
	return o.Path.Dir()
}

// Closure returns the object and all that it needs, breadth first, as dlsym searches them.
func (o *Object) Closure() []*Object {
	closure, seen := []*Object{o}, map[*Object]bool{o: true}
	for i := 0; i < len(closure); i++ {
		for _, need := range closure[i].needs {
			if !seen[need] {
				closure, seen[need] = append(closure, need), true
			}
		}
	}
	return closure
}

// A Process is the result of starting a program, or of one dlopen after that. It does not change.
type Process struct {
	Libc *Libc
	// Program is nil for the plain program.
	Program *Object
	// Plugin is the file that dlopen was given, unless it could not be opened.
	Plugin *Object
	// Host is the process before dlopen.
	Host *Process
	// Objects is the scope, in the order of lookup.
	Objects []*Object
	// Problems are those of this step alone, without the Host's.
	Problems []Problem
	// Err says that a library could not be read, so that the rest cannot be trusted.
	Err error

	system *System
	loader *Object
	// names holds the names that are settled. One that could not be loaded maps to nil.
	names  map[string]*Object
	byFile map[*File]*Object
	// firstNew is the index of the first object that this step brought in.
	firstNew int
	// staticTLS is set once dlopen has brought in a thread-local block.
	staticTLS *staticBlock
}

func (s *System) newProcess(libc *Libc) *Process {
	p := &Process{
		Libc: libc, system: s, names: map[string]*Object{}, byFile: map[*File]*Object{},
		loader: &Object{File: libc.File, Path: libc.Path, FoundBy: AsLoader},
	}
	p.names[libc.name] = p.loader
	if libc.Kind == Glibc {
		p.names[libc.File.SOName] = p.loader
	}
	return p
}

func (p *Process) fail(problem Problem) { p.Problems = append(p.Problems, problem) }

func (p *Process) add(object *Object) *Object {
	if p.byFile[object.File] == nil {
		p.byFile[object.File] = object
		p.Objects = append(p.Objects, object)
		if p.Libc.Kind == Glibc && object.SOName != "" && p.names[object.SOName] == nil {
			p.names[object.SOName] = object
		}
	}
	return object
}

// start loads the preloads, the needs of the plain program, and all that any file needs.
func (p *Process) start(plainNeeds []string) {
	for _, preload := range p.system.allPreloads(p.Libc) {
		before := len(p.Problems)
		referrer := choose(p.Libc.Kind == Glibc, p.Program, nil)
		if preload.Path.IsZero() {
			p.require(referrer, preload.Name)
		} else {
			p.names[preload.Name] = p.admit(referrer, preload.Name, p.openExactly(preload.Path))
		}
		for i := before; i < len(p.Problems); i++ {
			p.Problems[i].Kind = IgnoredPreload
			delete(p.names, preload.Name)
		}
	}
	for _, name := range plainNeeds {
		p.require(nil, name)
	}
	p.link()
}

// Open returns the process after dlopen(plugin, RTLD_NOW).
func (p *Process) Open(plugin filetree.Path) *Process {
	after := &Process{
		Libc: p.Libc, Program: p.Program, Host: p, system: p.system, loader: p.loader,
		Objects: slices.Clip(p.Objects), names: maps.Clone(p.names), byFile: maps.Clone(p.byFile), firstNew: len(p.Objects),
	}
	if p.Host != nil {
		// What an earlier dlopen did not find is looked for again.
		maps.DeleteFunc(after.names, func(_ string, object *Object) bool { return object == nil })
	}
	file, err := p.system.Files.Open(plugin)
	found := result{file: file, path: plugin, source: AsPlugin}
	if err == nil {
		after.readAhead(&Object{File: file, Path: plugin, FoundBy: AsPlugin})
		found.refusal, _ = after.refuse(file)
	}
	if found.reason != "" {
		after.fail(Problem{Kind: Unloadable, Object: &Object{File: file, Path: plugin}, Reason: found.reason, Fix: found.fix, Refused: plugin})
		return after
	}
	after.Plugin = after.admit(choose(p.Libc.Kind == Musl, p.Program, nil), "", found)
	after.link()
	return after
}

// New returns the objects that this step brought in.
func (p *Process) New() []*Object { return p.Objects[p.firstNew:] }

// Loaded returns the object that answers to a needed name.
func (p *Process) Loaded(name string) *Object {
	if p.Libc.Kind == Musl && isMuslItself(name) {
		return p.loader
	}
	return p.names[name]
}

func (p *Process) link() {
	for i := p.firstNew; i < len(p.Objects); i++ {
		p.loadDependencies(p.Objects[i])
	}
	p.bindNew()
	p.checkStaticTLS()
	p.checkSanitizerOrder()
}

func (p *Process) loadDependencies(object *Object) {
	object.needs = slices.Grow(object.needs, len(object.Dependencies))
	for _, dependency := range object.Dependencies {
		if dependency.Tag != elf.DT_NEEDED && p.Libc.Kind == Musl {
			continue
		}
		before := len(p.Problems)
		if need := p.require(object, dependency.Name); need != nil {
			object.needs = append(object.needs, need)
		} else if dependency.Tag == elf.DT_AUXILIARY && len(p.Problems) > before {
			p.Problems = p.Problems[:before]
			delete(p.names, dependency.Name)
		}
	}
}

// require returns the object for a name, loading it if need be, or records why there is none.
func (p *Process) require(referrer *Object, name string) *Object {
	settledAs := name
	// glibc expands $ORIGIN first, so one spelling may mean another file to each referrer.
	if strings.Contains(name, "$") && p.Libc.Kind == Glibc {
		settledAs = (&search{Process: p}).expandTokens(referrer, name)
	}
	if object := p.Loaded(settledAs); object != nil {
		return p.admitLoaded(object)
	}
	if _, failed := p.names[settledAs]; failed {
		return nil
	}
	found := (&search{Process: p, referrer: referrer, name: name}).run()
	if found.file == nil && p.Libc.standsFor(name) {
		found.file = p.Libc.File
	}
	if found.file == nil {
		// Recording costs allocations, so only a search that failed is repeated with it.
		found = (&search{Process: p, referrer: referrer, name: name, recording: true}).run()
	}
	object := p.admit(referrer, name, found)
	p.names[settledAs] = object
	return object
}

// admitLoaded puts the loader in the scope at its first mention. Each process has its own copy,
// since loading fills in an object's needs.
func (p *Process) admitLoaded(object *Object) *Object {
	if object == p.loader && p.byFile[object.File] == nil {
		own := *object
		object = &own
	}
	return p.byFile[p.add(object).File]
}

func (p *Process) admit(referrer *Object, name string, found result) *Object {
	var object *Object
	p.Err = cmp.Or(p.Err, found.unreadable)
	switch {
	case found.file == nil:
		kind := choose(found.undeclared, UndeclaredLibrary, MissingLibrary)
		p.fail(Problem{Kind: kind, Object: referrer, Library: name, Search: found.steps})
	case found.reason != "":
		reason := found.path.String() + ": " + found.reason
		p.fail(Problem{Kind: Unloadable, Object: referrer, Library: name, Reason: reason, Fix: found.fix, Refused: found.path})
	case p.byFile[found.file] != nil:
		object = p.byFile[found.file]
	case found.file == p.loader.File || p.Libc.Kind == Musl && isAnotherMusl(found.file):
		object = p.admitLoaded(p.loader)
	default:
		object = p.add(&Object{File: found.file, Path: found.path, Parent: referrer, FoundBy: found.source, NeededAs: name})
	}
	return object
}

func isMuslItself(name string) bool {
	stem, _, hasDot := strings.Cut(name, ".")
	return hasDot && slices.Contains([]string{"libc", "libm", "libpthread", "librt", "libdl", "libutil", "libxnet"}, stem)
}

func isAnotherMusl(file *File) bool {
	_, starts := Musl.Find(file.File, Named("__libc_start_main"))
	_, hasStdin := Musl.Find(file.File, Named("stdin"))
	return starts && hasStdin
}

// checkSanitizerOrder models the one constructor that is known to end the process.
func (p *Process) checkSanitizerOrder() {
	firstLibrary := choose(p.Program != nil, 1, 0)
	for i, object := range p.New() {
		if IsAddressSanitizer(object) && p.firstNew+i != firstLibrary {
			p.fail(Problem{Kind: SanitizerTooLate, Object: choose(object.Parent != nil, object.Parent, object), Provider: object})
		}
	}
}

// IsAddressSanitizer reports whether the object is the shared runtime of AddressSanitizer.
func IsAddressSanitizer(object *Object) bool {
	return strings.HasPrefix(object.SOName, "libasan.so") || strings.HasPrefix(object.SOName, "libclang_rt.asan")
}
