package explain

import (
	"cmp"
	"debug/elf"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/words"
)

// hashSymbolTable returns the sorted hashes of what a file's ordinary symbol table defines.
func hashSymbolTable(file *loader.File) (hashes []uint64) {
	for name, symbol := range elffile.ParseSections(file.Bytes).Symbols() {
		if symbol.Defined() && symbol.Type() != elf.STT_FILE {
			hashes = append(hashes, maphash.Bytes(seed, name))
		}
	}
	slices.Sort(hashes)
	return hashes
}

// hides reports whether an object that does not export a symbol defines it all the same.
func (e *Explainer) hides(object *loader.Object, symbol string) bool {
	_, found := slices.BinarySearch(e.symbolTables.Get(object.File, hashSymbolTable), maphash.String(seed, symbol))
	return found
}

// describeEntries says why a file's dynamic symbols of the wanted name do not serve the reference.
func describeEntries(object *loader.Object, reference *loader.Reference, libcKind loader.LibcKind) string {
	var flaws []string
	object.Lookup(reference.Name, func(index uint32, symbol elffile.Symbol) bool {
		switch version := object.SymbolVersion(index); {
		case !symbol.Defined():
		case symbol.Hidden() || symbol.Binding() == elf.STB_LOCAL:
			flaws = append(flaws, "a hidden entry")
		case symbol.Type() == elf.STT_GNU_IFUNC && libcKind == loader.Musl:
			flaws = append(flaws, "an indirect function, which musl does not see")
		case version.Version != nil && version.Hidden:
			flaws = append(flaws, "the retired version "+version.Name)
		case version.Version != nil:
			flaws = append(flaws, "version "+version.Name)
		default:
			flaws = append(flaws, "an entry that the loader does not count")
		}
		return true
	})
	return words.Some(flaws, 3)
}

// explainCause says why a symbol that no runtime defines is undefined, as far as the evidence goes.
func (x *explanation) explainCause(f finding.Finding, facts *linkFacts) {
	cause, advice := x.causeInProcess(f)
	if cause == "" {
		cause, advice = causeInLink(facts)
	}
	if cause == "" && f.Family == "" {
		cause, advice = x.causeInSource(f.Symbol)
	}
	if cause != "" {
		f.Causes = append(f.Causes, cause)
	}
	x.advise(f, advice)
}

func (x *explanation) advise(f finding.Finding, advice string) {
	f.Advice = cmp.Or(advice, f.Advice, "link the library or source file that defines it")
	if f.Family == "" && !x.IsProgram() && x.Host().IsZero() {
		f.Advice = x.join(f.Advice, "; if the program that loads it defines it, ", x.Request.Hints.Host)
	}
}

func (x *explanation) causeInProcess(f finding.Finding) (cause, advice string) {
	libcKind := x.Process.Libc.Kind
	for _, object := range x.Process.Objects {
		if flaws := describeEntries(object, f.Reference, libcKind); flaws != "" && object != f.Referrer {
			return fmt.Sprintf("%s has it only as %s", object.Path, flaws), "link against the library that it will run with"
		}
	}
	if at := slices.IndexFunc(x.Process.Objects, func(o *loader.Object) bool { return o != f.Referrer && x.hides(o, f.Symbol) }); at >= 0 {
		holder := x.Process.Objects[at]
		advice = "give it default visibility, and keep it global in any version script"
		if holder == x.Process.Program {
			advice = "link the program with -rdynamic, or --export-dynamic-symbol"
		}
		return fmt.Sprintf("%s defines it, but it is hidden: it is not among that file's exports", holder.Path), advice
	}
	if builtFor, known := loader.LibcKindOf(f.Referrer.File.File); known && builtFor == loader.Glibc && libcKind == loader.Musl {
		return f.Referrer.Path.String() + " was built for glibc, and the process uses musl", "build it for musl"
	}
	return x.causeInLookalikes(f.Symbol)
}

func causeInLink(facts *linkFacts) (cause, advice string) {
	user := "the code that uses it"
	if len(facts.users) > 0 {
		user = cmp.Or(facts.users[0].Label, facts.users[0].Object)
	}
	switch {
	case len(facts.leftOut) > 0:
		definer := facts.leftOut[0]
		return fmt.Sprintf("%s in %s defines it, but comes before its user in the link order, so the linker left it out", definer.Object, definer.Label),
			fmt.Sprintf("add %s to the deps of %s", definer.Label, user)
	case len(facts.neighbours) > 0:
		definer := facts.neighbours[0]
		return fmt.Sprintf("%s in %s defines it, but nothing links that library", definer.Object, definer.Label),
			fmt.Sprintf("make %s a dep of %s", definer.Label, user)
	}
	return "", ""
}

func (x *explanation) causeInSource(symbol string) (cause, advice string) {
	if place, ok := x.findInline(symbol); ok {
		return fmt.Sprintf("%s defines it as a C99 inline function, which makes no symbol, and this call was not inlined", place),
			"make it static inline, or declare it extern inline in one source file"
	}
	if class, isTypeinfo := strings.CutPrefix(symbol, "_ZTI"); isTypeinfo {
		if holder, _ := x.Process.Lookup(x.Process.Objects, loader.Named("_ZTV"+class)); holder != nil {
			return fmt.Sprintf("%s has the class's vtable but no typeinfo: it was built with -fno-rtti", holder.Path),
				"build both sides with -frtti, or both with -fno-rtti"
		}
	}
	if prefix.Any(symbol, "_ZTI", "_ZTV", "_ZTT") {
		return "a class's vtable and typeinfo are emitted with its key function, the first virtual one that is not inline, and that is missing",
			"define every virtual function of the class, and link the file that does"
	}
	return explainByShape(symbol)
}
