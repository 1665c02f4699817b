package python

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/memo"
)

// An entry is a way into a site's code: the import of a module, and then perhaps a call of one
// of its functions. With no module, it is the start of the interpreter.
type entry struct {
	site             Site
	module, function string
}

// A trace is what may run from an entry, in order, after the trace of the package above it.
// It takes every branch that Linux may take, and follows calls by the function's name.
type trace struct {
	parent *trace
	// events has those of this trace alone. The first has the index start.
	events []event
	start  int
	// sources has each module that was imported, with nil for one that has no source.
	sources map[string]*running
	called  map[function]bool
	// opened has the index of the event at which an extension module is opened for certain.
	opened map[string]int
	// evidence remembers answers, by the library that was asked about.
	evidence memo.Map[string, evidence]
}

// An event is a load, a text, or the import of an extension module.
type event struct {
	source *running
	load   *loadStep
	text   string
	// module, files and line describe an import.
	module string
	files  []filetree.Path
	line   int
}

// A running source is one whose module has begun to run.
type running struct {
	*outline
	located
	module string
}

func (r *running) place(line int) report.Place { return r.site.place(r.source, line) }

type function struct {
	owner *running
	name  string
}

func (t *trace) end() int { return t.start + len(t.events) }

// all yields the events of the trace and its parents, with their indexes.
func (t *trace) all(yield func(int, *event) bool) {
	var chain []*trace
	for ; t != nil; t = t.parent {
		chain = append(chain, t)
	}
	for _, part := range slices.Backward(chain) {
		for i := range part.events {
			if !yield(part.start+i, &part.events[i]) {
				return
			}
		}
	}
}

// inherited looks a key up in the maps of a trace and its parents.
func inherited[K comparable, V any](t *trace, of func(*trace) map[K]V, key K) (value V, ok bool) {
	for ; t != nil && !ok; t = t.parent {
		value, ok = of(t)[key]
	}
	return value, ok
}

func (t *trace) source(module string) (*running, bool) {
	return inherited(t, func(t *trace) map[string]*running { return t.sources }, module)
}

func (t *trace) openedAt(module string) (int, bool) {
	return inherited(t, func(t *trace) map[string]int { return t.opened }, module)
}

func (r *Reader) trace(from entry) *trace {
	return r.traces.Get(from, func(from entry) *trace {
		t := &tracer{
			Reader: r, site: from.site,
			trace: &trace{sources: map[string]*running{}, called: map[function]bool{}, opened: map[string]int{}},
		}
		switch {
		case from.module == "":
			t.startInterpreter()
		case from.function == "":
			t.follow(entry{site: from.site, module: parentOf(from.module)})
			t.importModule(&running{}, importStep{module: from.module}, context{})
		default:
			t.follow(entry{site: from.site, module: from.module})
			if source, _ := t.source(from.module); source != nil {
				t.step(source, source.functions[from.function], context{})
			}
		}
		if t.parent != nil && len(t.events)+len(t.sources)+len(t.called)+len(t.opened) == 0 {
			return t.parent
		}
		return t.trace
	})
}

type tracer struct {
	*Reader
	*trace
	site Site
}

// A context says how a step is reached.
type context struct {
	// optional marks a step that may be skipped, and hidden one whose ImportError is swallowed.
	optional, hidden bool
}

func (t *tracer) follow(parent entry) {
	t.parent = t.Reader.trace(parent)
	t.start = t.parent.end()
}

// startInterpreter runs what the site module does: the code in .pth files, and sitecustomize.
func (t *tracer) startInterpreter() {
	if !t.site.Installed {
		return
	}
	for _, file := range pathFiles(t.site.Root) {
		_, code := readPathFile(file)
		source := &running{outline: parse([]byte(code), "", "", true), located: located{site: t.site, source: file}}
		t.run(source, source.body, context{hidden: true})
	}
	t.importModule(&running{}, importStep{module: "sitecustomize"}, context{hidden: true})
}

// run reports whether the steps may return.
func (t *tracer) run(in *running, steps []step, c context) (mayReturn bool) {
	for _, s := range steps {
		mayReturn = t.step(in, s, c) || mayReturn
		if c.optional = c.optional || mayReturn; s == step(returnStep{}) {
			break
		}
	}
	return mayReturn
}

func (t *tracer) step(in *running, s step, c context) (mayReturn bool) {
	switch s := s.(type) {
	case importStep:
		t.importModule(in, s, c)
	case callStep:
		t.call(in, s, c)
	case loadStep:
		t.events = append(t.events, event{source: in, load: &s})
	case textStep:
		t.events = append(t.events, event{source: in, text: string(s)})
	case returnStep:
		return true
	case choiceStep:
		c.optional = c.optional || len(s) > 1
		for _, arm := range s {
			mayReturn = t.run(in, arm, c) || mayReturn
		}
	case tryStep:
		inner := c
		inner.hidden = c.hidden || swallows(s)
		mayReturn = t.run(in, s.body, inner)
		clauses := choiceStep{s.orElse, nil}
		for _, clause := range s.handlers {
			clauses = append(clauses, clause.body)
		}
		mayReturn = t.step(in, clauses, c) || mayReturn
		mayReturn = t.run(in, s.finally, c) || mayReturn
	}
	return mayReturn
}

func (t *tracer) importModule(in *running, s importStep, c context) {
	if parent := parentOf(s.module); parent != "" && !s.isAttribute {
		t.importModule(in, importStep{module: parent, line: s.line}, c)
	}
	source, known := t.source(s.module)
	if source != nil {
		return
	}
	found := t.find(t.site, s.module)
	if len(found.extensions) > 0 {
		if _, isOpen := t.openedAt(s.module); !isOpen && !c.optional && !c.hidden {
			t.opened[s.module] = t.end()
		}
		if !known {
			t.sources[s.module] = nil
			t.events = append(t.events, event{source: in, module: s.module, files: found.extensions, line: s.line})
		}
	}
	// A source beside an extension module is what Cython or mypyc compiled it from.
	if !found.source.IsZero() {
		source = &running{t.outline(found.source, s.module), found, s.module}
		t.sources[s.module] = source
		t.run(source, source.body, c)
	}
}

func (t *tracer) call(in *running, s callStep, c context) {
	callee := t.callee(in, s)
	if _, called := inherited(t.trace, func(t *trace) map[function]bool { return t.called }, callee); callee.owner == nil || called {
		return
	}
	t.called[callee] = true
	c.optional = c.optional || s.owner != ""
	t.step(callee.owner, callee.owner.functions[callee.name], c)
}

// callee takes a method, or a name that came by "import *", for any nearby function of its name.
func (t *tracer) callee(in *running, s callStep) function {
	if module, _ := t.source(in.bindings[s.owner]); module != nil {
		in = module
	}
	// Packages hand on functions from their modules, but never through this many.
	const maxHops = 8
	name := s.name
	for range maxHops {
		if in.functions[name] != nil {
			return function{in, name}
		}
		origin := in.bindings[name]
		next, _ := t.source(parentOf(origin))
		if next == nil {
			break
		}
		in, name = next, strings.TrimPrefix(origin, next.module+".")
	}
	for _, module := range in.modules {
		if source, _ := t.source(module); source != nil && source.functions[name] != nil {
			return function{source, name}
		}
	}
	return function{}
}

// swallows reports whether a try statement lets the program go on after an ImportError.
func swallows(t tryStep) bool {
	i := slices.IndexFunc(t.handlers, func(clause handler) bool { return clause.catches&importError != 0 })
	return i >= 0 && !(&handling{outline: &outline{}}).run(t.handlers[i].body).ends
}

// An Import is the opening of an extension module.
type Import struct {
	Module string
	File   filetree.Path
	// Place is the statement that asks for it, where that is known.
	Place report.Place
}

// ImportsOf returns the extension modules that importing a module's top-level package may open, in order.
// The interpreter may be nil.
func (r *Reader) ImportsOf(site Site, module string, interpreter *Interpreter) (imports []Import) {
	for _, e := range r.trace(entry{site: site, module: TopPackage(module)}).all {
		i := slices.IndexFunc(e.files, func(file filetree.Path) bool {
			name, _ := ParseFileName(file)
			return interpreter == nil || interpreter.Opens(name.Suffix)
		})
		if i >= 0 {
			imports = append(imports, Import{e.module, e.files[i], e.source.place(e.line)})
		}
	}
	return imports
}
