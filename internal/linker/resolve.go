package linker

import (
	"maps"
	"slices"
)

// A Resolution is the outcome of a link.
type Resolution struct {
	// Taken holds the objects that are part of the output, or that it loads.
	Taken map[*Object]bool
	// Bound has the object whose definition of each symbol wins. System libraries are not listed.
	Bound map[string]*Object
	// Undefined has the referrers of each symbol that nothing defines.
	Undefined  map[string][]*Object
	Duplicates []Duplicate
}

// A Duplicate is a symbol that two object files of the output both define strongly.
type Duplicate struct {
	Symbol        string
	First, Second *Object
}

type resolver struct {
	Resolution
	// lazy has the first object that could still be taken for a symbol.
	lazy map[string]*Object
}

// Resolve links the objects in their order.
func Resolve(objects []*Object, orderMatters bool) *Resolution {
	r := &resolver{Resolution{Taken: map[*Object]bool{}, Bound: map[string]*Object{}, Undefined: map[string][]*Object{}}, map[string]*Object{}}
	var system []*Object
	for i, object := range objects {
		// Even GNU ld searches the members of one library again and again.
		if orderMatters && i > 0 && object.Owner != objects[i-1].Owner {
			r.lazy = map[string]*Object{}
		}
		switch {
		case object.IsSystem:
			system = append(system, object)
		case object.IsLazy:
			r.offer(object)
		default:
			r.take(object)
		}
	}
	maps.DeleteFunc(r.Undefined, func(symbol string, _ []*Object) bool {
		return slices.ContainsFunc(system, func(library *Object) bool { return library.Defines(symbol) != Undefined })
	})
	return &r.Resolution
}

func (r *resolver) offer(object *Object) {
	for _, symbols := range [][]string{object.Strong, object.Weak} {
		for _, symbol := range symbols {
			if r.Undefined[symbol] != nil {
				r.take(object)
				return
			}
			if r.lazy[symbol] == nil {
				r.lazy[symbol] = object
			}
		}
	}
}

func (r *resolver) take(object *Object) {
	r.Taken[object] = true
	for _, symbol := range object.Weak {
		r.define(symbol, object, Weak)
	}
	for _, symbol := range object.Strong {
		r.define(symbol, object, Strong)
	}
	for _, symbol := range object.Uses {
		switch {
		case r.Bound[symbol] != nil:
		case r.lazy[symbol] != nil:
			r.take(r.lazy[symbol])
		default:
			r.Undefined[symbol] = append(r.Undefined[symbol], object)
		}
	}
}

func (r *resolver) define(symbol string, object *Object, binding Binding) {
	delete(r.Undefined, symbol)
	switch bound := r.Bound[symbol]; {
	case bound == nil || bound.IsShared && !object.IsShared:
		r.Bound[symbol] = object
	case object.IsShared || binding == Weak:
	case bound.Defines(symbol) == Weak:
		r.Bound[symbol] = object
	default:
		r.Duplicates = append(r.Duplicates, Duplicate{symbol, bound, object})
	}
}
