package hosts

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"sync"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// ErrPostponed says that a file's host may be another file of the scan, and that a later round will tell.
var ErrPostponed = errors.New("its host is not known yet")

// A round is one step of placing a scan's files. Each reads only what earlier rounds have found,
// so the result does not depend on the order in which goroutines finish.
type round int

const (
	// alone places programs, extension modules, and the libraries that load wherever they are asked to.
	alone round = iota
	// byEvidence places the libraries that those link, and the plugins whose host shows itself.
	byEvidence
	// byFolder gives a plugin the host of the other plugins in its folder, and loads its siblings before it.
	byFolder
	// last places the libraries that only plugins link, and leaves the rest where they fit best.
	last
)

// A Survey is what the files of a scan show of each other. It holds no mapped memory, so it outlives any Finder.
type Survey struct {
	Files []inputs.File

	variantGroups func() map[string][]*inputs.File
	round         round
	// facts has an entry for each file, which only the goroutine that places that file writes.
	facts []fact
	// linkers has, for each postponed library, the file whose process brings it in.
	linkers map[filetree.ID]linker
	// hosts has the placement of each plugin whose host was found.
	hosts map[filetree.ID]placement
	// folderHosts has the hosts that were found for the plugins of each folder.
	folderHosts map[filetree.Path][]placement
	// index is built after the first round.
	index *index
}

// A fact is what placing one file has shown.
type fact struct {
	isELF, isProgram, isModule, isPostponed bool
	id                                      filetree.ID
	// loads are the other files that its process brought in.
	loads []loaded
	fails bool
	// lacks is set for a library whose host is to be looked for.
	lacks     lacks
	placement placement
}

type loaded struct {
	id       filetree.ID
	path     filetree.Path
	isSystem bool
}

// A linker is a file of the scan, as it stood at the end of a round.
type linker struct {
	index     int
	placement placement
	// rank is lowest for the process that says the most about a library.
	rank int
}

// A placement says how to make the process that a plugin is opened in. The zero placement is that of Load.
type placement struct {
	// program is the host, or library is, where a plugin belongs to a library that any program may use.
	program, library filetree.Path
	// siblings are the plugins that must be loaded first.
	siblings []filetree.Path
}

func (p placement) host() filetree.Path { return cmp.Or(p.program, p.library) }
func (p placement) hasHost() bool       { return !p.host().IsZero() }

// NewSurvey starts with nothing known.
func NewSurvey(files []inputs.File) *Survey {
	return &Survey{
		Files: files, facts: make([]fact, len(files)),
		variantGroups: sync.OnceValue(func() map[string][]*inputs.File { return groupVariants(files) }),
	}
}

// Rounds yields the indexes of all files, and then, until there are none, of those that Place postponed.
// Between rounds it reads files through the Finder that is then in use.
func (v *Survey) Rounds(finder func() *Finder) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for v.round = alone; v.round <= last; v.round++ {
			var pending []int
			for i := range v.facts {
				if v.round == alone || v.facts[i].isPostponed {
					pending = append(pending, i)
				}
			}
			if v.round > alone && len(pending) > 0 {
				v.sumUp(pending)
			}
			if v.round == byEvidence && len(pending) > 0 {
				v.index = finder().buildIndex()
			}
			if len(pending) == 0 || !yield(pending) {
				return
			}
		}
	}
}

// sumUp fixes what the next round may rely on.
func (v *Survey) sumUp(postponed []int) {
	v.linkers, v.folderHosts = make(map[filetree.ID]linker, len(postponed)), map[filetree.Path][]placement{}
	v.hosts = map[filetree.ID]placement{}
	for _, i := range postponed {
		v.linkers[v.facts[i].id] = linker{rank: unranked}
	}
	for i := range v.facts {
		fact := &v.facts[i]
		if host := (placement{program: fact.placement.program, library: fact.placement.library}); host.hasHost() {
			v.hosts[fact.id] = host
			v.addFolderHost(v.Files[i].Path.Dir(), host)
		}
		next := linker{i, fact.placement, fact.rank()}
		for _, library := range fact.loads {
			if known, ok := v.linkers[library.id]; ok && next.rank < known.rank {
				v.linkers[library.id] = next
			}
		}
	}
	maps.DeleteFunc(v.linkers, func(_ filetree.ID, by linker) bool { return by.rank == unranked })
}

func (v *Survey) addFolderHost(folder filetree.Path, host placement) {
	const most = 8
	for _, known := range v.folderHosts[folder] {
		if known.program == host.program && known.library == host.library {
			return
		}
	}
	if len(v.folderHosts[folder]) < most {
		v.folderHosts[folder] = append(v.folderHosts[folder], host)
	}
}

// The ranks of a linker.
const (
	byModule = iota
	byWorkingHost
	byFailingHost
	byLibrary
	unranked
)

func (f *fact) rank() int {
	switch hasHost := f.isProgram || f.placement.hasHost(); {
	case f.isModule:
		return byModule
	case hasHost && !f.fails:
		return byWorkingHost
	case hasHost:
		return byFailingHost
	case !f.fails:
		return byLibrary
	}
	return unranked
}

// note records the process that a file now has.
func (f *fact) note(s *Subject) {
	f.isELF, f.id, f.isProgram, f.isModule = true, s.ELF.ID, s.IsProgram(), s.IsExtension()
	f.fails, f.loads = len(s.Process.Problems) > 0, loadedBy(s.Process, s.ELF)
}

func loadedBy(process *loader.Process, first *loader.File) []loaded {
	loads := make([]loaded, 0, len(process.New()))
	for _, object := range process.New() {
		if object.File != first {
			loads = append(loads, loaded{object.ID, object.Path, object.FoundBy.IsSystem()})
		}
	}
	return loads
}
