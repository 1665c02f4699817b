package loader

import (
	"maps"
	"slices"

	"rules_elfcheck/internal/filetree"
)

// Then returns the process after a further dlopen(plugin, RTLD_NOW | RTLD_LOCAL), where p is the result
// of one that succeeded, and is not used again by another goroutine. The earlier plugins are not in the
// new one's scope, but their libraries answer to their names, and keep their static TLS.
func (p *Process) Then(plugin filetree.Path) *Process {
	if p.Host == nil {
		return p.Open(plugin)
	}
	before := *p.Host
	before.names, before.staticTLS = p.names, p.staticTLS
	after := before.Open(plugin)
	after.Host = p.Host
	if after.staticTLS == nil {
		after.staticTLS = p.staticTLS
	}
	// A library that was there is not bound again.
	after.Problems = slices.DeleteFunc(after.Problems, func(problem Problem) bool {
		return problem.Object != nil && problem.Object.NeededAs != "" && p.names[problem.Object.NeededAs] == problem.Object
	})
	return after
}

// InStaticTLS returns the objects of this step whose thread-local blocks take from the room that dlopen has.
func (p *Process) InStaticTLS() []*Object {
	if p.staticTLS == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.New()), func(object *Object) bool { return !p.staticTLS.holds[object] })
}

func (b *staticBlock) clone() *staticBlock {
	other := *b
	other.holds = maps.Clone(b.holds)
	return &other
}
