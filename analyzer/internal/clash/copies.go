package clash

import (
	"debug/elf"
	"slices"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/loader"
)

// Contents returns the libraries with state that a build has linked into an object.
type Contents func(*loader.Object) []inputs.StaticLibrary

// A Copy is a library inside one object.
type Copy struct {
	Object *loader.Object
	*inputs.StaticLibrary
}

// Copies are those of one library that collide.
type Copies struct {
	All []Copy
	// Registry is set where the copies are private, and meet only in it.
	Registry *loader.Object
}

// CopiesIn returns the libraries of which the last step of loading brings a further copy into a process, and uses it.
func CopiesIn(process *loader.Process, contents Contents) (found []Copies) {
	byLabel, firstNew := map[string][]Copy{}, len(process.Objects)-len(process.New())
	var labels []string
	for place, object := range process.Objects {
		libraries := contents(object)
		for i := range libraries {
			later, earlier := Copy{object, &libraries[i]}, byLabel[libraries[i].Label]
			byLabel[later.Label] = append(earlier, later)
			if place >= firstNew && earlier != nil && later.overlaps(earlier) && !later.isIdle(process) && !slices.Contains(labels, later.Label) {
				labels = append(labels, later.Label)
			}
		}
	}
	for _, label := range labels {
		found = append(found, Copies{All: byLabel[label]})
	}
	return found
}

// overlaps is false where each link took other members of the archive.
func (c Copy) overlaps(others []Copy) bool {
	return slices.ContainsFunc(others, func(other Copy) bool {
		return c.HasConstructors && other.HasConstructors && (c.Variables == nil || other.Variables == nil) ||
			slices.ContainsFunc(c.Variables, func(name string) bool {
				_, isShared := slices.BinarySearch(other.Variables, name)
				return isShared
			})
	})
}

// IsHidden reports whether the copy's object keeps one of its entries to itself.
func (c Copy) IsHidden(process *loader.Process) bool {
	return slices.ContainsFunc(c.Entries, func(name string) bool {
		own, isExported := process.Libc.Kind.Find(c.Object.File.File, loader.Named(name))
		return !isExported || elf.ST_VISIBILITY(own.Other()) != elf.STV_DEFAULT
	})
}

// isIdle tells a copy that no code reaches: it has no constructor, and the loader sends every use of it to an earlier one.
func (c Copy) isIdle(process *loader.Process) bool {
	return !c.HasConstructors && !c.Object.Symbolic && !c.IsHidden(process) && !slices.ContainsFunc(c.Entries, func(name string) bool {
		first, _ := process.Lookup(process.Objects, loader.Named(name))
		return first == c.Object
	})
}

type registeredLibrary struct {
	registry *loader.File
	label    string
}

type heldCopy struct {
	holder
	library *inputs.StaticLibrary
}

// registeredLibraries is registeredVariables for the libraries of a build, whose variables may be hidden.
type registeredLibraries map[registeredLibrary]heldCopy

func (r registeredLibraries) add(x *Index, h holder, libraries []inputs.StaticLibrary) (found []Copies) {
	for i := range libraries {
		later := Copy{h.object, &libraries[i]}
		for _, name := range later.Registrations {
			registry, _ := h.Process.Lookup(h.Process.Objects, loader.Named(name))
			if _, isOwn := h.Process.Libc.Kind.Find(h.object.File.File, loader.Named(name)); isOwn || !slices.Contains(x.registries(h.Process, h.object), registry) {
				continue
			}
			key := registeredLibrary{registry.File, later.Label}
			held, isHeld := r[key]
			if earlier := []Copy{{held.object, held.library}}; !isHeld {
				r[key] = heldCopy{h, later.StaticLibrary}
			} else if !h.excludes(held.holder) && later.overlaps(earlier) {
				found = append(found, Copies{append(earlier, later), registry})
				break
			}
		}
	}
	return found
}
