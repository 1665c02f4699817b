package loader

import (
	"cmp"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A scan keeps every core busy with files of its own. A check of one file would use one core,
// so this file spreads the two slow steps of loading over the others.

// isWorthSpreading tells a file whose loading takes longer than it takes to wake a thread.
func isWorthSpreading(file *File) bool {
	const manyNames = 256 << 10
	return file.NameBytes() >= manyNames && parallel.IsIdle()
}

// readAhead reads the references of an object and of its needs at once. It only fills caches.
func (p *Process) readAhead(object *Object) {
	if object.Err != nil || !isWorthSpreading(object.File) {
		return
	}
	parallel.For(1+len(object.Dependencies), func(i int) {
		// A file that has shrunk faults again when it is loaded.
		_ = filetree.Guard(func() error {
			if i == 0 {
				object.referencesFor(p.Libc.Kind)
			} else if name := object.Dependencies[i-1].Name; p.Loaded(name) == nil {
				(&search{Process: p, referrer: object, name: name}).run()
			}
			return nil
		})
	})
}

// bindNew binds the objects that this step brought in. Their problems keep the order of the objects.
func (p *Process) bindNew() {
	objects := p.New()
	if len(objects) == 0 || !isWorthSpreading(objects[0].File) {
		for _, object := range objects {
			p.bind(object)
		}
		return
	}
	copies := make([]Process, len(objects))
	parallel.For(len(objects), func(i int) {
		own := &copies[i]
		*own = *p
		own.Problems = nil
		own.Err = filetree.Guard(func() error {
			own.bind(objects[i])
			return nil
		})
	})
	for i := range copies {
		p.Problems, p.Err = append(p.Problems, copies[i].Problems...), cmp.Or(p.Err, copies[i].Err)
	}
}
