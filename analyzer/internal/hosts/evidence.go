package hosts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A candidate is a program or a library that has some of what a plugin lacks.
type candidate struct {
	*known
	// own counts the lacking symbols that only this file defines. For a program, private counts
	// what the libraries have that come with it, and that no other program could link.
	own, private int
	// isMissing marks a library that the plugin needs by name, and does not find.
	isMissing bool
	nearness  int
}

func (c *candidate) weight() int { return c.own + c.private }

const (
	// conclusive is the number of a program's own symbols that no library would lack by chance.
	conclusive = 8
	// mostTried and mostCompared bound the work for a symbol that hundreds of programs have.
	mostTried, mostCompared = 48, 6
)

// findHost looks among the scan's files for the one that opens the subject. Candidates are ranked by what only they
// can supply, and never by the errors that they would leave: a large program that has the library which the subject
// forgot to link would hide that fault.
func (f *Finder) findHost(s *Subject, lacking lacks) (best placement) {
	if s.HasHost() {
		return best
	}
	candidates := f.candidates(s, lacking)
	least, compared := s.Process.Faults(), 0
	var first *candidate
	if s.IsHelper() {
		// Python code is a likelier loader than a program that has none of the symbols itself.
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !c.isProgram || c.own == 0 })
	}
	for _, c := range candidates[:min(len(candidates), mostTried)] {
		if first != nil && (c.weight() != first.weight() || c.nearness != first.nearness || least == 0 || compared == mostCompared) {
			break
		}
		host := placement{library: c.path}
		if c.isProgram {
			host = placement{program: c.path}
		}
		hosted := f.placed(s, host)
		if left := hosted.Process.Faults(); left < least && !hosted.isForOtherRelease() && f.opens(c, hosted) {
			best, least, first = host, left, cmp.Or(first, c)
		}
		if first != nil {
			compared++
		}
	}
	if first == nil || first.isProgram {
		return best
	}
	// A library's plugins may count on the other libraries of the programs that use it.
	for _, program := range first.programs[:min(len(first.programs), mostCompared)] {
		host := placement{program: program.path, library: first.path}
		if left := f.placed(s, host).Process.Faults(); left < least {
			best, least = host, left
		}
	}
	return best
}

// isForOtherRelease tells a plugin that lacks some of its host's API, where a system has the plugins of several releases.
func (s *Subject) isForOtherRelease() bool {
	return s.Plugin != nil && s.Plugin.releasesCoexist && slices.ContainsFunc(s.Process.Problems, func(p loader.Problem) bool {
		return slices.ContainsFunc(p.Undefined, func(reference *loader.Reference) bool { return s.Plugin.IsNamedBy(*reference) })
	})
}

func (f *Finder) candidates(s *Subject, lacking lacks) []*candidate {
	x := f.Survey.index
	found, ofLibrary := map[*known]*candidate{}, map[*known]int{}
	of := func(file *known) *candidate {
		if found[file] == nil {
			found[file] = &candidate{known: file, nearness: nearness(file.path, s.Path)}
		}
		return found[file]
	}
	isPublic := func(file *known) bool { return !file.isProgram && (file.isSystem || f.isInSystemFolder(s, file.path)) }
	for _, symbol := range lacking.symbols {
		definers := x.definersOf(s, symbol)
		for _, definer := range definers {
			if !definer.isProgram {
				ofLibrary[definer]++
			} else if !slices.ContainsFunc(definers, func(other *known) bool { return isPublic(other) && !f.areTwins(definer, other) }) {
				of(definer).own++
			}
		}
	}
	for _, name := range lacking.libraries {
		for _, library := range othersOf(s, x.byName[name]) {
			of(library).isMissing = true
			ofLibrary[library]++
		}
	}
	for library, count := range ofLibrary {
		of(library).own = count
		if !isPublic(library) {
			for _, program := range library.programs {
				of(program).private += count
			}
		}
	}
	return slices.SortedFunc(slices.Values(nearestReleases(slices.Collect(maps.Values(found)))), func(a, b *candidate) int {
		return cmp.Or(b.weight()-a.weight(), preferTrue(a.isProgram, b.isProgram), b.nearness-a.nearness,
			len(a.path.Name)-len(b.path.Name), strings.Compare(a.path.Name, b.path.Name))
	})
}

// nearestReleases keeps, of the candidates of one name, those nearest to the plugin. Another release of
// its host may well have the one symbol that the release which it is installed with lacks.
func nearestReleases(candidates []*candidate) []*candidate {
	nearest := map[string]int{}
	for _, c := range candidates {
		nearest[c.path.Base()] = max(nearest[c.path.Base()], c.nearness)
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return c.nearness < nearest[c.path.Base()] })
}

func preferTrue(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// opens tells whether a candidate shows that it opens the plugin, which has been loaded into its process.
func (f *Finder) opens(c *candidate, hosted *Subject) bool {
	parts := hostParts(hosted)
	// A portability layer, such as APR or GModule, may make the call for it.
	if len(parts) == 0 || !slices.ContainsFunc(hosted.Process.Host.Objects, func(o *loader.Object) bool {
		return (slices.Contains(parts, o) || slices.Contains(parts[0].Needs(), o)) && callsLoader(o)
	}) {
		return false
	}
	names := func(exactly bool) bool {
		return slices.ContainsFunc(parts, func(part *loader.Object) bool { return f.names(part.File, hosted, exactly) })
	}
	self := f.Survey.index.byID[fileInRoot{hosted.ELF.ID, hosted.Root}]
	isLinkable := self != nil && self.isNeeded || f.IsPublic(hosted)
	switch {
	case !c.isProgram && c.isMissing:
		return names(false)
	case !c.isProgram:
		return !isLinkable && names(true)
	case isLinkable:
		return c.own > 0 && names(false)
	default:
		return c.own >= conclusive || isNear(c.path.Real(), hosted.Path) || names(c.own == 0)
	}
}

// hostParts returns the subject's host, and then the libraries that come with that.
func hostParts(s *Subject) (parts []*loader.Object) {
	if s.HostLibrary != nil {
		return []*loader.Object{s.HostLibrary}
	}
	for _, object := range s.Process.Host.Objects {
		if s.HasHost() && (object == s.Process.Program || !object.FoundBy.IsSystem() && object.FoundBy != loader.AsPlugin && object.Parent != nil) {
			parts = append(parts, object)
		}
	}
	return parts
}

func callsLoader(object *loader.Object) bool {
	return !strings.HasPrefix(object.SOName, "libc.") && object.FirstImport("dlopen", "dlmopen", "dlsym", "g_module_symbol", "lt_dlsym") != ""
}

// areTwins tells a library that is built from the program's own code, as libperl is from perl's.
func (f *Finder) areTwins(program, library *known) bool {
	return f.twins.Get([2]*known{program, library}, func([2]*known) bool {
		const sample = 256
		shared, all := 0, 0
		f.peek(program.path, func(own *loader.File) {
			f.peek(library.path, func(other *loader.File) {
				// The table is in the order of its hashes, so its start is a fair sample.
				for name := range own.Exports() {
					if other.Defines(string(name)) {
						shared++
					}
					if all++; all == sample {
						break
					}
				}
			})
		})
		return 2*shared > all
	})
}

// findSiblings returns the other plugins of the subject's host that have what it still lacks.
func (f *Finder) findSiblings(s *Subject) (siblings []filetree.Path) {
	parts := hostParts(s)
	if len(parts) == 0 {
		return nil
	}
	x, lacking := f.Survey.index, lacksOf(s)
	var wanted [][]*known
	for _, name := range lacking.libraries {
		wanted = append(wanted, othersOf(s, x.byName[name]))
	}
	for _, symbol := range lacking.symbols {
		wanted = append(wanted, x.definersOf(s, symbol))
	}
	isSibling := map[*known]bool{}
	for _, definers := range wanted {
		if slices.ContainsFunc(definers, func(k *known) bool { return isSibling[k] }) {
			continue
		}
		slices.SortStableFunc(definers, func(a, b *known) int { return nearness(b.path, s.Path) - nearness(a.path, s.Path) })
		for _, definer := range definers {
			if _, tried := isSibling[definer]; tried {
				continue
			}
			if isSibling[definer] = f.isPluginBeside(s, parts, definer); isSibling[definer] {
				siblings = append(siblings, definer.path)
				break
			}
		}
	}
	return siblings
}

// isPluginBeside tells another plugin of the same host from a library that the subject should have linked.
func (f *Finder) isPluginBeside(s *Subject, host []*loader.Object, other *known) bool {
	if found := f.Survey.hosts[other.id]; !other.isNeeded && found.hasHost() && found.host() == s.Host() {
		return true
	}
	isInFolderOrNext := nearness(other.path, s.Path) >= nearness(s.Path, s.Path)-1
	if other.isProgram || other.isSystem || !isInFolderOrNext || f.isInSystemFolder(s, other.path) {
		return false
	}
	file, err := f.Files.OpenELF(other.path)
	if err != nil {
		return false
	}
	isNamed := slices.ContainsFunc(host, func(part *loader.Object) bool { return f.spellsEntry(part.File, file, false) })
	// What other files link is a library, unless a program also opens it as a plugin.
	if isNamed || other.isNeeded {
		return isNamed && (!other.isNeeded || s.HasHost())
	}
	references, _ := file.References(s.Process.Libc.Kind)
	return slices.ContainsFunc(references, func(reference loader.Reference) bool {
		provider, symbol := s.Process.Lookup(host, &reference)
		return provider != nil && symbol.Defined() && reference.Version == nil && !reference.Optional
	})
}
