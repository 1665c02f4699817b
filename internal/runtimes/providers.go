package runtimes

import (
	"cmp"
	"slices"
	"sync"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A Candidate is a library that might define a missing symbol.
type Candidate struct {
	Path filetree.Path
	// Label is what a build file calls it, if anything.
	Label string
	// Chosen marks one that the user named. It wins over those that were found.
	Chosen bool
	// Family, if set, overrides what the file's name says that it is for.
	Family Family
}

// A Provider is a candidate that was read to define a symbol.
type Provider struct {
	Candidate
	Family Family
	// Shared is false where the definition would be copied out of an archive.
	Shared bool
	// Needs are the further libraries that this one would need.
	Needs []Need

	definition definition
	entry      *catalogEntry
}

// A Need is a symbol that a provider leaves undefined, and its own best provider.
type Need struct {
	Symbol   string
	Provider Provider
}

type catalogEntry struct {
	Candidate
	*Library
	knownLibrary
}

// A Catalog holds the candidates that suit one machine and C library.
type Catalog struct {
	header  elffile.Header
	entries []*catalogEntry
	// instruments are many and large, and are read only if one of their symbols is wanted.
	instruments func() []*catalogEntry
}

// NewCatalog reads the candidates, and keeps those that a file like header could link.
func NewCatalog(reader Reader, candidates []Candidate, header elffile.Header, libcKind loader.LibcKind) *Catalog {
	isInstrument := func(c Candidate) bool { return identify(c.Path.Base()).family.Instruments() }
	ordinary := slices.DeleteFunc(slices.Clone(candidates), isInstrument)
	return &Catalog{header, readEntries(reader, ordinary, header, libcKind), sync.OnceValue(func() []*catalogEntry {
		return readEntries(reader, slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !isInstrument(c) }), header, libcKind)
	})}
}

func readEntries(reader Reader, candidates []Candidate, header elffile.Header, libcKind loader.LibcKind) []*catalogEntry {
	var entries []*catalogEntry
	for _, candidate := range candidates {
		isListed := slices.ContainsFunc(entries, func(p *catalogEntry) bool { return p.Path == candidate.Path })
		if isListed && candidate.Label == "" {
			continue
		}
		library, err := reader.Read(candidate.Path)
		if err != nil || !library.Suits(header, libcKind) {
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
		entries = append(entries, &catalogEntry{candidate, library, known})
	}
	return entries
}

// A Query asks for the providers of one file's undefined symbols.
type Query struct {
	// Symbols maps each symbol to the compiler of the code that uses it.
	Symbols map[string]Compiler
	// Available reports whether a symbol would bind without any provider.
	Available func(symbol string) bool
}

// maxNeedDepth bounds chains of providers that need further providers.
const maxNeedDepth = 4

// Providers returns the providers of each symbol, best first.
func (c *Catalog) Providers(query Query) map[string][]Provider {
	search := providerSearch{c, query.Available, map[*indexedArchive]map[string]uint64{}, map[definition][]Need{}}
	return search.find(query.Symbols, 0)
}

type providerSearch struct {
	*Catalog
	available func(string) bool
	indexes   map[*indexedArchive]map[string]uint64
	needs     map[definition][]Need
}

func (s providerSearch) find(symbols map[string]Compiler, depth int) map[string][]Provider {
	wanted, families := make(map[string]elffile.Name, len(symbols)), make(map[string]Family, len(symbols))
	entries := s.entries
	for symbol := range symbols {
		wanted[symbol] = elffile.NewName([]byte(symbol))
		if families[symbol], _ = Classify(symbol); families[symbol].Instruments() && len(entries) == len(s.entries) {
			entries = slices.Concat(entries, s.instruments())
		}
	}
	providers, reach := map[string][]Provider{}, map[*catalogEntry]int{}
	for _, p := range entries {
		found := p.definitions(wanted)
		poisoned := s.wouldMiscompile(p, found, symbols)
		for symbol, where := range found {
			// A sanitizer's runtime also defines malloc and much else, to intercept it.
			if p.family.Instruments() && !families[symbol].Instruments() || poisoned && families[symbol] == Builtins {
				continue
			}
			reach[p]++
			provider := Provider{Candidate: p.Candidate, Family: cmp.Or(families[symbol], p.family), Shared: where.shared != nil, definition: where, entry: p}
			providers[symbol] = append(providers[symbol], provider)
		}
	}
	for symbol, list := range providers {
		slices.SortStableFunc(list, func(a, b Provider) int {
			return cmp.Or(slices.Compare(b.merits(symbols[symbol]), a.merits(symbols[symbol])), reach[b.entry]-reach[a.entry])
		})
		if depth < maxNeedDepth {
			list[0].Needs = s.needsOf(list[0], symbols[symbol], depth)
		}
	}
	return providers
}

// wouldMiscompile rules out a provider for all builtins, since once linked it would serve the wrong one too.
func (s providerSearch) wouldMiscompile(p *catalogEntry, found map[string]definition, symbols map[string]Compiler) bool {
	for symbol := range found {
		if symbols[symbol].miscompiles(symbol, p.vendor, s.header.Machine) {
			return true
		}
	}
	return false
}

// merits lists what makes a provider good, the weightiest first.
func (c Provider) merits(caller Compiler) []int {
	// Clang uses GCC's C++ library and unwinder unless told otherwise, so for those its name proves nothing.
	vendorCounts := c.Family != CXX && c.Family != Unwind
	var merits []int
	for _, has := range []bool{
		c.Chosen,
		c.Label != "",
		c.Shared || !c.Family.HoldsState(),
		c.entry.family == c.Family || c.entry.family == "",
		vendorCounts && c.entry.vendor == cmp.Or(caller.Vendor, GNU) || c.entry.vendor == AnyVendor,
		!c.Shared || c.Family != Builtins,
	} {
		if merits = append(merits, 0); has {
			merits[len(merits)-1] = 1
		}
	}
	return merits
}

func (s providerSearch) needsOf(provider Provider, caller Compiler, depth int) []Need {
	where := provider.definition
	if needs, ok := s.needs[where]; ok || provider.Shared {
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
	for symbol, providers := range s.find(lacking, depth+1) {
		if providers[0].entry != provider.entry {
			needs = append(append(needs, Need{symbol, providers[0]}), providers[0].Needs...)
		}
	}
	slices.SortFunc(needs, func(a, b Need) int {
		return cmp.Or(cmp.Compare(a.Provider.Path.Name, b.Provider.Path.Name), cmp.Compare(a.Symbol, b.Symbol))
	})
	s.needs[where] = slices.CompactFunc(needs, func(a, b Need) bool { return a.Provider.entry == b.Provider.entry })
	return s.needs[where]
}

// IsAmong reports whether the provider is one of those shared objects.
func (c Provider) IsAmong(objects []*loader.Object) bool {
	return c.Shared && slices.ContainsFunc(objects, func(o *loader.Object) bool { return o.File == c.definition.shared })
}
