package python

import (
	"maps"
	"slices"
	"strings"
)

// An attempt is an import, and what it raises if the module fails.
type attempt struct {
	module string
	line   int
	raises exception
	// certain says that it is made whenever the steps around it run.
	certain bool
}

// A fate is what becomes of failing imports in a run of steps.
type fate struct {
	// escapes are the imports whose failure leaves the steps.
	escapes []attempt
	// ends says that the steps cannot complete: they raise raises or, if that is 0, the exception being handled.
	ends      bool
	raises    exception
	mayReturn bool
}

// A handling follows failing imports through the try statements of one source.
type handling struct {
	*outline
	module string
	// absent says that modules are not found, where otherwise they are found and do not load.
	absent bool
	caught []attempt
	calls  map[string]fate
}

// followFailures returns the imports whose failure the source swallows, and those that fail its own import.
func followFailures(source *outline, module string, absent bool) (caught, escapes []attempt) {
	h := &handling{outline: source, module: module, absent: absent, calls: map[string]fate{}}
	escapes = h.run(source.body).escapes
	for _, name := range slices.Sorted(maps.Keys(source.functions)) {
		h.call(name)
	}
	slices.SortStableFunc(h.caught, func(a, b attempt) int { return a.line - b.line })
	return h.caught, escapes
}

func (h *handling) run(steps []step) (whole fate) {
	for _, s := range steps {
		part := h.step(s)
		whole.follow(part, true)
		if part.ends && !whole.mayReturn && !whole.ends {
			whole.ends, whole.raises = true, part.raises
		}
	}
	return whole
}

// follow adds the escapes of a later part, which runs always or only sometimes.
func (f *fate) follow(part fate, isAlways bool) {
	for _, escape := range part.escapes {
		escape.certain = escape.certain && isAlways && !f.mayReturn
		f.escapes = append(f.escapes, escape)
	}
	f.mayReturn = f.mayReturn || part.mayReturn
}

func (h *handling) step(s step) fate {
	switch s := s.(type) {
	case importStep:
		return fate{escapes: h.attempts(s)}
	case callStep:
		called := h.call(s.name)
		called.escapes, called.mayReturn = slices.Clone(called.escapes), false
		for i := range called.escapes {
			called.escapes[i].line = s.line
		}
		return called
	case raiseStep:
		return fate{ends: true, raises: exception(s)}
	case returnStep:
		return fate{mayReturn: true}
	case choiceStep:
		return h.choose(s)
	case tryStep:
		return h.try(s)
	}
	return fate{}
}

// attempts lists a module and the packages above it, but not those that the source itself is in.
func (h *handling) attempts(s importStep) []attempt {
	raises := importError
	if h.absent && !s.isAttribute {
		raises = notFoundError
	}
	var list []attempt
	for module := s.module; module != "" && !isWithin(h.module, module); module = parentOf(module) {
		if list = append(list, attempt{module, s.line, raises, true}); s.isAttribute {
			break
		}
	}
	return list
}

func (h *handling) call(name string) fate {
	result, known := h.calls[name]
	if body := h.functions[name]; !known && len(body) > 0 {
		h.calls[name] = fate{} // A recursive call adds nothing.
		result = h.choose(body)
		slices.SortStableFunc(result.escapes, func(a, b attempt) int { return strings.Compare(a.module, b.module) })
		result.escapes = slices.CompactFunc(result.escapes, func(a, b attempt) bool { return a.module == b.module })
		h.calls[name] = result
	}
	return result
}

func (h *handling) choose(arms choiceStep) fate {
	whole := fate{ends: true}
	certainIn := map[string]int{}
	for i, arm := range arms {
		part := h.run(arm)
		whole.follow(part, false)
		whole.ends, whole.raises = whole.ends && part.ends, max(whole.raises, part.raises)
		for _, escape := range part.escapes {
			if escape.certain && certainIn[escape.module] == i {
				certainIn[escape.module]++
			}
		}
	}
	for i, escape := range whole.escapes {
		whole.escapes[i].certain = certainIn[escape.module] == len(arms)
	}
	return whole
}

func (h *handling) try(t tryStep) fate {
	body := h.run(t.body)
	handlers := make([]fate, len(t.handlers))
	// retries has what each handler imports again, which then fails again.
	retries := make([]map[string]bool, len(t.handlers))
	for i, clause := range t.handlers {
		handlers[i], retries[i] = h.run(clause.body), map[string]bool{}
		for _, escape := range handlers[i].escapes {
			retries[i][escape.module] = retries[i][escape.module] || escape.certain
		}
	}
	handlerOf := func(raised exception) int {
		return slices.IndexFunc(t.handlers, func(clause handler) bool { return clause.catches&raised != 0 })
	}
	whole := fate{mayReturn: body.mayReturn}
	for _, escape := range body.escapes {
		switch i := handlerOf(escape.raises); {
		case i < 0 || retries[i][escape.module]:
		case !handlers[i].ends:
			h.caught = append(h.caught, escape)
			continue
		case handlers[i].raises != 0:
			escape.raises = handlers[i].raises
		}
		whole.escapes = append(whole.escapes, escape)
	}
	for _, part := range handlers {
		whole.follow(part, false)
	}
	whole.follow(h.run(t.orElse), len(t.handlers) == 0)
	finally := h.run(t.finally)
	whole.follow(finally, true)
	if finally.ends {
		whole.ends, whole.raises = true, finally.raises
	} else if body.ends && handlerOf(max(body.raises, importError)) < 0 {
		whole.ends, whole.raises = true, body.raises
	}
	return whole
}
