package python

import (
	"slices"
	"strings"
)

// An outline is a source reduced to what decides which native code is loaded, in what order,
// and what becomes of a failure.
type outline struct {
	// body runs when the module is imported.
	body []step
	// functions holds the bodies of functions and methods, by their bare names, which several may share.
	functions map[string]choiceStep
	// bindings maps each name that an import binds to the dotted name of what it stands for.
	bindings map[string]string
	// modules are those after "from".
	modules []string
}

// A step is one of the types below.
type step any

type (
	importStep struct {
		module string
		line   int
		// isAttribute marks the b of "from a import b", which need not be a module.
		isAttribute bool
	}
	callStep struct {
		// owner is the token before the dot, if there is one.
		name, owner string
		line        int
	}
	// A loadStep opens a library by ctypes or cffi, or sets the flags with which modules are opened.
	loadStep struct {
		line int
		// library is empty where the name is computed.
		library   string
		onlyFlags bool
		// global says that RTLD_GLOBAL is given, and hasMode that something which may be it is.
		global, hasMode bool
	}
	// A textStep is a string, or the name RTLD_GLOBAL, that a load elsewhere may use.
	textStep string
	// A raiseStep of no exception raises again the one that is being handled.
	raiseStep  exception
	returnStep struct{}
	// A choiceStep runs exactly one of its arms.
	choiceStep [][]step
	tryStep    struct {
		body, orElse, finally []step
		handlers              []handler
	}
)

type handler struct {
	catches exception
	body    []step
}

// An exception is a set of classes, none of which includes another.
type exception uint8

const (
	notFoundError exception = 1 << iota
	importError
	otherError
	systemExit
	anyException = notFoundError | importError | otherError | systemExit
)

// lazyImports is the function under which an outline keeps those of Python 3.15, which run when a name is first used.
const lazyImports = "lazy import"

const globalFlag = "RTLD_GLOBAL"

// maxNesting is Python's own limit on levels of indentation and of brackets.
const maxNesting = 200

type outliner struct {
	*lexer
	outline
	// module is the source's own name, and packageName is where its relative imports start.
	module, packageName string
	// withLoads asks for the steps that only a prelude needs.
	withLoads bool
	// classes maps names that the source gives to exceptions to what they catch.
	classes map[string]exception
	depth   int
}

func parse(source []byte, module, packageName string, withLoads bool) *outline {
	o := &outliner{
		lexer: newLexer(source), module: module, packageName: packageName, withLoads: withLoads,
		outline: outline{functions: map[string]choiceStep{}, bindings: map[string]string{}},
		classes: map[string]exception{
			"ModuleNotFoundError": notFoundError, "ImportError": notFoundError | importError,
			"Exception": anyException &^ systemExit, "BaseException": anyException, "SystemExit": systemExit,
		},
	}
	body := o.block(-1)
	result := o.outline
	result.body = body
	return &result
}

// block reads the statements that are indented more than their header.
func (o *outliner) block(header int) (steps []step) {
	o.depth++
	for o.current.indent > header {
		if o.depth > maxNesting {
			o.advance()
		} else {
			steps = o.statement(steps)
		}
	}
	o.depth--
	return steps
}

// suite passes the current header, and reads its body.
func (o *outliner) suite() []step {
	header := o.current.indent
	o.advance()
	return o.block(header)
}

func (o *outliner) continues(indent int, keyword string) bool {
	return o.current.indent == indent && o.current.tokens[0] == keyword
}

func (o *outliner) statement(steps []step) []step {
	tokens := o.current.tokens
	if tokens[0] == "async" && len(tokens) > 1 {
		tokens = tokens[1:]
	}
	switch tokens[0] {
	case "if":
		return o.conditional(steps)
	case "try":
		return append(steps, o.try())
	case "def", "class":
		return o.definition(steps, tokens)
	case "with":
		steps = o.expression(steps, tokens)
		if at := slices.Index(tokens, "suppress"); at >= 0 {
			suppressed := handler{catches: o.catches(tokens[at:])}
			return append(steps, tryStep{body: o.suite(), handlers: []handler{suppressed}})
		}
		return append(steps, o.suite()...)
	case "for", "while", "else", "case":
		return appendChoice(o.expression(steps, tokens), o.suite(), nil)
	case "import", "from":
		steps = o.imports(steps, tokens)
	case "lazy":
		if len(tokens) > 1 && (tokens[1] == "import" || tokens[1] == "from") {
			o.functions[lazyImports] = append(o.functions[lazyImports], o.imports(nil, tokens[1:]))
		}
	case "raise":
		steps = append(steps, raiseStep(o.raised(tokens[1:])))
	case "assert":
		if len(tokens) > 1 && truthOf(before(tokens[1:], ",")) == never {
			steps = append(steps, raiseStep(otherError))
		}
	case "return":
		steps = append(o.expression(steps, tokens), returnStep{})
	default:
		if len(tokens) > 2 && tokens[1] == "=" && !slices.Contains(tokens[3:], "(") {
			if classes := o.catches(tokens[2:]); classes != 0 {
				o.classes[tokens[0]] |= classes
			}
		}
		if isDocstring := len(tokens) == 1; !isDocstring {
			steps = o.expression(steps, tokens)
		}
	}
	o.advance()
	return steps
}

func appendChoice(steps []step, arms ...[]step) []step {
	switch {
	case len(arms) == 1:
		return append(steps, arms[0]...)
	case slices.ContainsFunc(arms, func(arm []step) bool { return len(arm) > 0 }):
		return append(steps, choiceStep(arms))
	}
	return steps
}

func (o *outliner) conditional(steps []step) []step {
	var arms [][]step
	indent, decided := o.current.indent, false
	for more := true; more; more = o.continues(indent, "elif") || o.continues(indent, "else") {
		condition := o.current.tokens[1:]
		steps = o.expression(steps, condition)
		truth, isScript := truthOf(condition), isMainTest(condition)
		switch body := o.suite(); {
		case isScript:
			o.functions["__main__"] = append(o.functions["__main__"], body)
		case !decided && truth != never:
			arms, decided = append(arms, body), truth == always
		}
	}
	if !decided {
		arms = append(arms, nil)
	}
	return appendChoice(steps, arms...)
}

func (o *outliner) try() tryStep {
	indent := o.current.indent
	t := tryStep{body: o.suite()}
	for o.continues(indent, "except") {
		catches := anyException
		if classes := before(o.current.tokens[1:], "as"); len(classes) > 0 {
			catches = o.catches(classes)
		}
		t.handlers = append(t.handlers, handler{catches, o.suite()})
	}
	if o.continues(indent, "else") {
		t.orElse = o.suite()
	}
	if o.continues(indent, "finally") {
		t.finally = o.suite()
	}
	return t
}

func (o *outliner) catches(tokens []string) (classes exception) {
	for _, token := range tokens {
		classes |= o.classes[token]
	}
	return classes
}

// raised takes a bare name that is no class, as in "raise error", for the exception being handled.
func (o *outliner) raised(tokens []string) exception {
	tokens = before(tokens, "from")
	if len(tokens) == 0 {
		return 0
	}
	switch name := tokens[0]; {
	case name == "ImportError":
		return importError
	case name == "ModuleNotFoundError" || name == "SystemExit":
		return o.classes[name]
	case len(tokens) == 1 && name == strings.ToLower(name):
		return 0
	}
	return otherError
}

// definition runs the body of a class at once. A call of the class runs its __init__.
func (o *outliner) definition(steps []step, header []string) []step {
	isClass, name := header[0] == "class", header[min(1, len(header)-1)]
	if !isClass {
		steps = o.expression(steps, header[min(2, len(header)):])
		body := o.suite()
		o.functions[name] = append(o.functions[name], body)
		return steps
	}
	known := len(o.functions["__init__"])
	steps = append(steps, o.suite()...)
	o.functions[name] = append(o.functions[name], o.functions["__init__"][known:]...)
	return steps
}

func (o *outliner) imports(steps []step, tokens []string) []step {
	from := ""
	if tokens[0] == "from" {
		source := before(tokens[1:], "import")
		from, tokens = resolveRelative(strings.Join(source, ""), o.packageName), tokens[1+len(source):]
		steps, o.modules = append(steps, importStep{module: from, line: o.current.line}), append(o.modules, from)
	}
	if len(tokens) > 1 && tokens[1] == "(" {
		tokens = tokens[1:]
	}
	for _, clause := range arguments(tokens[min(1, len(tokens)):]) {
		name := strings.Join(before(clause, "as"), "")
		if name == "*" {
			continue
		}
		steps = append(steps, importStep{join(from, name), o.current.line, from != ""})
		if o.withLoads {
			o.bindings[clause[len(clause)-1]] = join(from, name)
		}
	}
	return steps
}

func resolveRelative(module, packageName string) string {
	name := strings.TrimLeft(module, ".")
	if name == module {
		return module
	}
	for range len(module) - len(name) - 1 {
		packageName = parentOf(packageName)
	}
	return join(packageName, name)
}
