package loader

import (
	"debug/elf"
	"fmt"
	"slices"

	"rules_elfcheck/internal/elffile"
)

// A binding records that a file's versions and plain references were all satisfied. It holds in
// any other process that has the same files, so most libraries are bound only once in a run.
type binding struct {
	// versioned has the file of each of VersionNeeds.
	versioned []*File
	providers []*File
}

func (p *Process) bind(object *Object) {
	if refused := p.refuseRelocations(object); refused.reason != "" {
		p.fail(Problem{Kind: Unloadable, Object: object, Reason: refused.reason, Fix: refused.fix})
	}
	references := object.referencesFor(p.Libc.Kind)
	known := &object.bound[p.Libc.Kind]
	if !p.holds(object, known.Load()) {
		before := len(p.Problems)
		found := &binding{versioned: p.checkVersions(object)}
		isRegular := !slices.ContainsFunc(found.versioned, func(f *File) bool { return f == nil || !f.HasVersions() })
		p.bindPlain(object, found, isRegular)
		if len(p.Problems) == before && isRegular {
			known.Store(found)
		}
	}
	for i := range references.ordered {
		p.resolve(object, &references.ordered[i])
	}
	if object == p.Program {
		p.checkIndirectFunctions()
	}
}

func (p *Process) holds(object *Object, known *binding) bool {
	if known == nil {
		return false
	}
	for i, file := range known.versioned {
		if loaded := p.names[object.VersionNeeds[i].Library]; loaded == nil || loaded.File != file {
			return false
		}
	}
	return !slices.ContainsFunc(known.providers, func(f *File) bool { return p.byFile[f] == nil })
}

// checkVersions follows _dl_check_map_versions. musl checks none.
func (p *Process) checkVersions(object *Object) []*File {
	if p.Libc.Kind == Musl {
		return nil
	}
	files := make([]*File, len(object.VersionNeeds))
	for i, need := range object.VersionNeeds {
		provider, settled := p.names[need.Library]
		if !settled {
			reason := fmt.Sprintf("it needs versions of %s, which nothing loads, and glibc aborts on that", need.Library)
			p.fail(Problem{Kind: Unloadable, Object: object, Reason: reason, Fix: "make " + need.Library + " a needed library again, or link the file without it"})
		}
		if provider == nil {
			continue
		}
		files[i] = provider.File
		for j := range need.Versions {
			if version := &need.Versions[j]; lacksVersion(provider, version) {
				p.fail(Problem{Kind: MissingVersion, Object: object, Provider: provider, Library: need.Library, Version: version})
			}
		}
	}
	return files
}

func lacksVersion(provider *Object, version *elffile.Version) bool {
	for i := range provider.VersionDefinitions {
		if provider.VersionDefinitions[i].Equals(version) {
			return false
		}
	}
	return !version.Weak && len(provider.VersionDefinitions) > 0
}

// bindPlain fills in the providers. Where some needed versions have no table, the order of the scope matters after all.
func (p *Process) bindPlain(object *Object, found *binding, inAnyOrder bool) {
	libcKind, names := p.Libc.Kind, object.Names()
	var reference Reference
	before := len(p.Problems)
	for i, each := range object.referencesFor(libcKind).plain {
		if err := each.read(&reference, object.File.File, libcKind, names); err != nil {
			p.fail(Problem{Kind: Unloadable, Object: object, Reason: err.Error(), Fix: fixDamage})
			return
		}
		if reference.Optional && reference.Version == nil || inAnyOrder && found.provides(libcKind, &reference) {
			continue
		}
		// A problem would point to the reference. After the first, those of References serve, so that none is kept twice.
		var kept *Reference
		if len(p.Problems) > before {
			if all, err := object.References(libcKind); err == nil {
				kept = &all[i]
			}
		}
		if kept == nil {
			kept = new(Reference)
			*kept = reference
		}
		if provider := p.resolve(object, kept); provider != nil && !slices.Contains(found.providers, provider.File) {
			found.providers = append(found.providers, provider.File)
		}
	}
}

// provides asks only the files that have provided before, since any provider will do for a plain
// reference. One that answers moves up, so the busiest is soon asked first.
func (b *binding) provides(libcKind LibcKind, reference *Reference) bool {
	for i, file := range b.providers {
		if _, ok := libcKind.Find(file.File, reference); ok {
			b.providers[i], b.providers[i/2] = b.providers[i/2], file
			return true
		}
	}
	return false
}

// resolve binds one reference, and returns the provider that the binding relies on.
func (p *Process) resolve(object *Object, reference *Reference) *Object {
	provider, symbol := p.Lookup(p.Objects, reference)
	switch {
	case provider == nil:
		if !reference.Optional && !p.explainedByVersion(reference) {
			p.failUndefined(object, reference)
		}
		return nil
	case p.Libc.Kind == Musl, p.Libc.IsAssumed && provider.File == p.Libc.File:
	case reference.Version != nil && !provider.HasVersions() && p.names[reference.Version.Library] == provider:
		const lastToAbort = 36
		kind := choose(p.Libc.AtLeast(2, lastToAbort+1), ReleaseDependent, Unloadable)
		p.fail(Problem{Kind: kind, Object: object, Reference: reference, Reason: fmt.Sprintf(
			"it needs %s@%s of %s, which has no version tables; glibc 2.%d and older abort on that",
			reference.Name, reference.Version.Name, reference.Version.Library, lastToAbort),
			Fix: "link it against the " + reference.Version.Library + " that it will run with"})
	case object == p.Program && (reference.use&useCopy != 0 || reference.canonical) &&
		elf.ST_VISIBILITY(symbol.Other()) == elf.STV_PROTECTED && provider.NeedsIndirectExternAccess():
		p.fail(Problem{Kind: Unloadable, Object: object, Reference: reference, Reason: fmt.Sprintf(
			"it refers directly to the protected symbol %s, which %s forbids", reference.Name, provider.Path),
			Fix: "compile the program with -fPIC or -mno-direct-extern-access"})
	}
	return choose(reference.Optional, nil, provider)
}

// failUndefined keeps one problem for a run of references, of which there may be very many.
func (p *Process) failUndefined(object *Object, reference *Reference) {
	if last := len(p.Problems) - 1; last < 0 || p.Problems[last].Kind != UndefinedSymbol || p.Problems[last].Object != object {
		p.fail(Problem{Kind: UndefinedSymbol, Object: object})
	}
	last := &p.Problems[len(p.Problems)-1]
	last.Undefined = append(last.Undefined, reference)
}

// Faults counts the problems, and each undefined symbol as one.
func (p *Process) Faults() (count int) {
	for i := range p.Problems {
		count += max(len(p.Problems[i].Undefined), 1)
	}
	return count
}

// explainedByVersion reports whether a missing version, which is reported, is why a reference fails.
func (p *Process) explainedByVersion(reference *Reference) bool {
	if reference.Version == nil {
		return false
	}
	provider := p.names[reference.Version.Library]
	return provider != nil && lacksVersion(provider, reference.Version)
}

// checkIndirectFunctions models that x86 glibc relocates the program last, and stops where a
// library would have to call one of its resolvers before that.
func (p *Process) checkIndirectFunctions() {
	program := p.Program
	if p.Libc.Kind != Glibc || program.OSABI != elf.ELFOSABI_LINUX || program.Machine != elf.EM_X86_64 && program.Machine != elf.EM_386 {
		return
	}
	for _, object := range p.Objects[1:] {
		references, _ := object.References(Glibc)
		for i := range references {
			if symbol, ok := Glibc.Find(program.File.File, &references[i]); ok && symbol.Defined() && symbol.Type() == elf.STT_GNU_IFUNC {
				p.fail(Problem{Kind: Unloadable, Object: object, Reference: &references[i], Reason: fmt.Sprintf(
					"it binds to %s, an indirect function of the program, before the program is relocated", references[i].Name),
					Fix: "move that function into a shared library, or make it an ordinary function"})
			}
		}
	}
}
