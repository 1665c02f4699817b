package loader

import (
	"fmt"
	"slices"
)

// glibc's spare room in the static TLS block (dl-tls.c), and the part that descriptors may take.
const (
	surplusTLS  = 1664
	optionalTLS = 512
)

type staticBlock struct {
	used, size, align, optional uint64
	holds                       map[*Object]bool
}

func roundUp(size, align uint64) uint64 { return (size + align - 1) / align * align }

func (p *Process) blockAtStart() *staticBlock {
	if p.Host.staticTLS != nil {
		return p.Host.staticTLS.clone()
	}
	block := &staticBlock{align: p.Libc.Machine.tlsAlign, optional: optionalTLS, holds: map[*Object]bool{}}
	for _, object := range p.Host.Objects {
		block.holds[object] = true
		if object.TLSSize > 0 {
			block.used = roundUp(block.used+object.TLSSize, object.TLSAlign)
			block.align = max(block.align, object.TLSAlign)
		}
	}
	block.size = choose(p.Libc.Kind == Glibc, roundUp(block.used+surplusTLS, block.align), block.used)
	return block
}

func (b *staticBlock) place(object *Object, isOptional bool) bool {
	end := roundUp(b.used+object.TLSSize, object.TLSAlign)
	if object.TLSSize > b.size || object.TLSAlign > b.align || end > b.size || isOptional && end-b.used > b.optional {
		return false
	}
	if isOptional {
		b.optional -= end - b.used
	}
	b.used, b.holds[object] = end, true
	return true
}

// checkStaticTLS finds the initial-exec accesses for which dlopen has no room.
func (p *Process) checkStaticTLS() {
	if p.Host == nil || !slices.ContainsFunc(p.New(), func(o *Object) bool { return o.TLSSize > 0 }) {
		return
	}
	block := p.blockAtStart()
	p.staticTLS = block
	access := func(user, owner *Object, use Use) {
		isRequired := use&useStaticTLS != 0
		if owner == nil || owner.TLSSize == 0 || block.holds[owner] || block.place(owner, !isRequired) || !isRequired {
			return
		}
		block.holds[owner] = true
		p.fail(Problem{Kind: StaticTLS, Object: user, Provider: owner, Reason: p.describeNoRoom(block, owner)})
	}
	// Dependencies are relocated first.
	for _, object := range slices.Backward(p.New()) {
		references := object.referencesFor(p.Libc.Kind)
		if references.ownTLS != 0 {
			access(object, object, references.ownTLS)
		}
		for i, reference := range references.ordered {
			if reference.use&(useStaticTLS|useDescriptor) != 0 {
				owner, _ := p.Lookup(p.Objects, &references.ordered[i])
				access(object, owner, reference.use)
			}
		}
	}
}

func (p *Process) describeNoRoom(block *staticBlock, owner *Object) string {
	switch {
	case p.Libc.Kind == Musl:
		return "musl has no static TLS for a library that comes by dlopen"
	case owner.TLSAlign > block.align:
		return fmt.Sprintf("its thread-local block is aligned to %d bytes, and the static one only to %d", owner.TLSAlign, block.align)
	default:
		return fmt.Sprintf("its thread-local block has %d bytes, and glibc has %d to spare under dlopen", owner.TLSSize, block.size-block.used)
	}
}
