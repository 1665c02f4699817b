package clash

import (
	"slices"

	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// isOpenMP reports whether an object is GCC's, LLVM's or Intel's runtime, or a wheel's renamed copy of one.
func isOpenMP(object *loader.Object) bool {
	return prefix.Any(object.SOName, "libgomp.", "libgomp-") || abortsOnSecondCopy(object)
}

// abortsOnSecondCopy tells LLVM's and Intel's runtimes, which end the process with "OMP: Error #15"
// when another of them has already started in it.
func abortsOnSecondCopy(runtime *loader.Object) bool {
	return prefix.Any(runtime.SOName, "libiomp5", "libomp.", "libomp-")
}

// An OpenMPUse says that an object's calls bind to a runtime.
type OpenMPUse struct {
	Referrer, Runtime *loader.Object
}

func isOpenMPCall(name []byte) bool { return prefix.Any(name, "omp_", "GOMP_", "__kmpc_", "kmp_") }

// openMPUses returns each use in a process once, in the order of lookup.
func (x *Index) openMPUses(process *loader.Process) (uses []OpenMPUse) {
	for _, referrer := range process.Objects {
		if isOpenMP(referrer) {
			continue
		}
		start := len(uses)
		for _, call := range x.openMPCalls.of(referrer.File, process.Libc.Kind, isOpenMPCall) {
			runtime, _ := process.Lookup(process.Objects, call)
			if use := (OpenMPUse{referrer, runtime}); runtime != nil && isOpenMP(runtime) && !slices.Contains(uses[start:], use) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// MixedOpenMP returns the uses of a process in which they bind to two runtimes, where its last step of loading adds one.
func (x *Index) MixedOpenMP(process *loader.Process) []OpenMPUse {
	first := slices.IndexFunc(process.Objects, isOpenMP)
	if first < 0 || !slices.ContainsFunc(process.Objects[first+1:], isOpenMP) {
		return nil
	}
	uses := x.openMPUses(process)
	if !slices.ContainsFunc(uses, func(u OpenMPUse) bool { return u.Runtime != uses[0].Runtime }) ||
		!slices.Contains(process.New(), uses[len(uses)-1].Referrer) {
		return nil
	}
	return uses
}
