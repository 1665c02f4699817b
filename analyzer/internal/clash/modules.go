package clash

import (
	"slices"

	"rules_elfcheck/internal/loader"
)

// A Module is a plugin that its host opens with RTLD_LOCAL, as Python does an extension module.
// Modules do not see each other's symbols, but they share each library that both need.
type Module struct {
	// Name is equal for the builds of one module, of which a process loads only one.
	Name    string
	Process *loader.Process
}

// Conflicts are what collides when a module is loaded after others.
type Conflicts struct {
	Libraries []Copies
	Clashes   []Clash
	// OpenMP has a use by an earlier module, and then the one of this module that does not go with it.
	OpenMP []OpenMPUse
}

// MayConflict is a quick test that is true for every module that Among could report.
func (x *Index) MayConflict(process *loader.Process) bool {
	return slices.ContainsFunc(process.New(), func(o *loader.Object) bool { return isOpenMP(o) || x.registries(process, o) != nil })
}

// Among returns each module's conflicts with those before it.
func (x *Index) Among(modules []Module, contents Contents) []Conflicts {
	conflicts := make([]Conflicts, len(modules))
	registered := registeredVariables{}
	libraries, seen := registeredLibraries{}, map[*loader.File]bool{}
	openMP := openMPBindings{byReferrer: map[*loader.File]OpenMPUse{}, reported: map[[2]string]bool{}}
	for i, module := range modules {
		for _, object := range module.Process.New() {
			if seen[object.File] {
				continue
			}
			seen[object.File] = true
			conflicts[i].Libraries = append(conflicts[i].Libraries, libraries.add(x, holder{module, object}, contents(object))...)
			conflicts[i].Clashes = append(conflicts[i].Clashes, registered.add(x, holder{module, object})...)
		}
		if slices.ContainsFunc(module.Process.New(), isOpenMP) && x.MixedOpenMP(module.Process) == nil {
			conflicts[i].OpenMP = openMP.add(x.openMPUses(module.Process))
		}
	}
	return conflicts
}

type holder struct {
	Module
	object *loader.Object
}

// excludes reports whether the two objects never meet, or meet in one module's process, which is checked by itself.
func (h holder) excludes(other holder) bool {
	holds := func(process *loader.Process, object *loader.Object) bool {
		return slices.ContainsFunc(process.Objects, func(o *loader.Object) bool { return o.File == object.File })
	}
	// The loader takes a needed name for a library that it has already, but opens a module by its path.
	isOneLibrary := h.object.NeededAs != "" && h.object.NeededAs == other.object.NeededAs
	return h.Name == other.Name || isOneLibrary || h.object.SameLink(other.object.File.File) || holds(h.Process, other.object) || holds(other.Process, h.object)
}

type registeredVariable struct {
	registry *loader.File
	name     string
}

// registeredVariables has the first holder of each variable, among the objects that share a registry.
type registeredVariables map[registeredVariable]holder

func (r registeredVariables) add(x *Index, h holder) (clashes []Clash) {
	// places has the index in clashes for each earlier object, or -1 where there can be none.
	places := map[*loader.Object]int{}
	for _, registry := range x.registries(h.Process, h.object) {
		for index := range h.object.Variables() {
			variable := h.object.Variable(index)
			if !isState(variable) || hasGuard(h.object.File, variable) {
				continue
			}
			key := registeredVariable{registry.File, variable.Name.String()}
			earlier, isHeld := r[key]
			if !isHeld {
				r[key] = h
				continue
			}
			place, isKnown := places[earlier.object]
			if !isKnown {
				if place = -1; !h.excludes(earlier) {
					place, clashes = len(clashes), append(clashes, Clash{Rule: RegisteredTwice, First: earlier.object, Second: h.object, Third: registry})
				}
				places[earlier.object] = place
			}
			if place >= 0 && clashes[place].Third == registry {
				clashes[place].Symbols = append(clashes[place].Symbols, key.name)
			}
		}
	}
	for _, clash := range clashes {
		slices.Sort(clash.Symbols)
	}
	return clashes
}

// openMPBindings finds the two ways in which modules that are each sound mix runtimes. A library
// that both need stays bound as the first import left it, and some runtimes abort on meeting another.
type openMPBindings struct {
	byReferrer map[*loader.File]OpenMPUse
	aborting   OpenMPUse
	reported   map[[2]string]bool
}

func (b *openMPBindings) add(uses []OpenMPUse) (conflict []OpenMPUse) {
	compare := func(earlier, use OpenMPUse) {
		if names := [2]string{earlier.Runtime.SOName, use.Runtime.SOName}; names[0] != names[1] && conflict == nil && !b.reported[names] {
			conflict, b.reported[names] = []OpenMPUse{earlier, use}, true
		}
	}
	for _, use := range uses {
		if earlier, isBound := b.byReferrer[use.Referrer.File]; isBound {
			compare(earlier, use)
		} else {
			b.byReferrer[use.Referrer.File] = use
		}
		if abortsOnSecondCopy(use.Runtime) {
			if b.aborting.Runtime == nil {
				b.aborting = use
			}
			compare(b.aborting, use)
		}
	}
	return conflict
}
