package runtimes

import (
	"cmp"
	"slices"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A Candidate is a library that might cure.
type Candidate struct {
	Path filetree.Path
	// Label is what a build file calls it, if anything.
	Label string
	// Chosen marks one that the user named. It wins over those that were found.
	Chosen bool
	// Family, if set, overrides what the file's name says that it is for.
	Family Family
}

// A Cure is a candidate that was read to define a symbol.
type Cure struct {
	Candidate
	Family Family
	// Shared is false where the definition would be copied out of an archive.
	Shared bool
	// Needs are the further libraries that this one would need.
	Needs []Need

	definition definition
	provider   *provider
}

// A Need is a symbol that a cure leaves undefined, and its own best cure.
type Need struct {
	Symbol string
	Cure   Cure
}

type provider struct {
	Candidate
	*Library
	knownLibrary
}

// A Catalog holds the candidates that suit one machine and C library.
type Catalog struct {
	header    elffile.Header
	providers []*provider
	// instruments are many and large, and are read only if one of their symbols is wanted.
	instruments func() []*provider
}

// NewCatalog reads the candidates, and keeps those that a file like header could link.
func NewCatalog(reader Reader, candidates []Candidate, header elffile.Header, flavor loader.Flavor) *Catalog {
	isInstrument := func(c Candidate) bool { return identify(c.Path.Base()).family.Instruments() }
	ordinary := slices.DeleteFunc(slices.Clone(candidates), isInstrument)
	return &Catalog{header, readProviders(reader, ordinary, header, flavor), sync.OnceValue(func() []*provider {
		return readProviders(reader, slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !isInstrument(c) }), header, flavor)
	})}
}

func readProviders(reader Reader, candidates []Candidate, header elffile.Header, flavor loader.Flavor) []*provider {
	var providers []*provider
	for _, candidate := range candidates {
		isListed := slices.ContainsFunc(providers, func(p *provider) bool { return p.Path == candidate.Path })
		if isListed && candidate.Label == "" {
			continue
		}
		library, err := reader.Read(candidate.Path)
		if err != nil || !library.Suits(header, flavor) {
			continue
		}
		known := identify(candidate.Path.Base())
		if candidate.Chosen && len(library.archives) > 0 {
			// A workspace's copy may have any name, so its content tells whose builtins it holds.
			if len(library.Defines([]string{"__compilerrt_abort_impl"})) > 0 {
				known = identify("libclang_rt.builtins.a")
			} else if len(library.Defines([]string{"__popcount_tab"})) > 0 {
				known = identify("libgcc.a")
			}
		}
		known.family = cmp.Or(candidate.Family, known.family)
		providers = append(providers, &provider{candidate, library, known})
	}
	return providers
}

// A Query asks for the cures of one file's undefined symbols.
type Query struct {
	// Symbols maps each symbol to the compiler of the code that uses it.
	Symbols map[string]Compiler
	// Available reports whether a symbol would bind without any cure.
	Available func(symbol string) bool
}

// maxNeedDepth bounds chains of cures that need further cures.
const maxNeedDepth = 4

// Cures returns the cures of each symbol, best first.
func (c *Catalog) Cures(query Query) map[string][]Cure {
	search := cureSearch{c, query.Available, map[*indexedArchive]map[string]uint64{}, map[definition][]Need{}}
	return search.find(query.Symbols, 0)
}

type cureSearch struct {
	*Catalog
	available func(string) bool
	indexes   map[*indexedArchive]map[string]uint64
	needs     map[definition][]Need
}

func (s cureSearch) find(symbols map[string]Compiler, depth int) map[string][]Cure {
	wanted, families := make(map[string]elffile.Name, len(symbols)), make(map[string]Family, len(symbols))
	providers := s.providers
	for symbol := range symbols {
		wanted[symbol] = elffile.NewName([]byte(symbol))
		if families[symbol], _ = Classify(symbol); families[symbol].Instruments() && len(providers) == len(s.providers) {
			providers = slices.Concat(providers, s.instruments())
		}
	}
	cures, reach := map[string][]Cure{}, map[*provider]int{}
	for _, p := range providers {
		found := p.definitions(wanted)
		poisoned := s.wouldMiscompile(p, found, symbols)
		for symbol, where := range found {
			// A sanitizer's runtime also defines malloc and much else, to intercept it.
			if p.family.Instruments() && !families[symbol].Instruments() || poisoned && families[symbol] == Builtins {
				continue
			}
			reach[p]++
			cure := Cure{Candidate: p.Candidate, Family: cmp.Or(families[symbol], p.family), Shared: where.shared != nil, definition: where, provider: p}
			cures[symbol] = append(cures[symbol], cure)
		}
	}
	for symbol, list := range cures {
		slices.SortStableFunc(list, func(a, b Cure) int {
			return cmp.Or(slices.Compare(b.merits(symbols[symbol]), a.merits(symbols[symbol])), reach[b.provider]-reach[a.provider])
		})
		if depth < maxNeedDepth {
			list[0].Needs = s.needsOf(list[0], symbols[symbol], depth)
		}
	}
	return cures
}

// wouldMiscompile rules out a provider for all builtins, since once linked it would serve the wrong one too.
func (s cureSearch) wouldMiscompile(p *provider, found map[string]definition, symbols map[string]Compiler) bool {
	for symbol := range found {
		if symbols[symbol].miscompiles(symbol, p.vendor, s.header.Machine) {
			return true
		}
	}
	return false
}

// merits lists what makes a cure good, the weightiest first.
func (c Cure) merits(caller Compiler) []int {
	// Clang uses GCC's C++ library and unwinder unless told otherwise, so for those its name proves nothing.
	vendorCounts := c.Family != CXX && c.Family != Unwind
	var merits []int
	for _, has := range []bool{
		c.Chosen,
		c.Label != "",
		c.Shared || !c.Family.HoldsState(),
		c.provider.family == c.Family || c.provider.family == "",
		vendorCounts && c.provider.vendor == cmp.Or(caller.Vendor, GNU) || c.provider.vendor == AnyVendor,
		!c.Shared || c.Family != Builtins,
	} {
		if merits = append(merits, 0); has {
			merits[len(merits)-1] = 1
		}
	}
	return merits
}

func (s cureSearch) needsOf(cure Cure, caller Compiler, depth int) []Need {
	where := cure.definition
	if needs, ok := s.needs[where]; ok || cure.Shared {
		return needs
	}
	s.needs[where] = nil
	if s.indexes[where.archive] == nil {
		s.indexes[where.archive] = where.archive.members()
	}
	lacking := map[string]Compiler{}
	for _, symbol := range where.leftUndefined(s.indexes[where.archive]) {
		if !s.available(symbol) {
			lacking[symbol] = caller
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	var needs []Need
	for symbol, cures := range s.find(lacking, depth+1) {
		if cures[0].provider != cure.provider {
			needs = append(append(needs, Need{symbol, cures[0]}), cures[0].Needs...)
		}
	}
	slices.SortFunc(needs, func(a, b Need) int {
		return cmp.Or(cmp.Compare(a.Cure.Path.Name, b.Cure.Path.Name), cmp.Compare(a.Symbol, b.Symbol))
	})
	s.needs[where] = slices.CompactFunc(needs, func(a, b Need) bool { return a.Cure.provider == b.Cure.provider })
	return s.needs[where]
}

// IsAmong reports whether the cure is one of those shared objects.
func (c Cure) IsAmong(objects []*loader.Object) bool {
	return c.Shared && slices.ContainsFunc(objects, func(o *loader.Object) bool { return o.File == c.definition.shared })
}
