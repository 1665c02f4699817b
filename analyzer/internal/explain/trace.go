package explain

import (
	"cmp"
	"strings"

	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/runtimes"
)

// Trace follows one symbol, or one library, through the subject's process.
func (e *Explainer) Trace(s *hosts.Subject, name string) *report.Trace {
	trace := &report.Trace{Version: report.Version, Name: name, File: report.File{Path: s.Path.String()}}
	if s.Process.Libc != nil {
		e.trace(s, trace)
	}
	return trace
}

func (e *Explainer) trace(s *hosts.Subject, trace *report.Trace) {
	process, libcKind := s.Process, s.Process.Libc.Kind
	if library := process.Loaded(trace.Name); library != nil {
		traceLibrary(process, library, trace)
		return
	}
	var chosen *loader.Reference
	for _, object := range process.Objects {
		references, _ := object.References(libcKind)
		for i, reference := range references {
			if symbol := reference.Name.String(); symbol == trace.Name || isSpelledAs(symbol, trace.Name) {
				if trace.Name = symbol; chosen == nil || object.File == s.ELF {
					chosen = &references[i]
				}
				trace.Referrers = append(trace.Referrers, describeReferrer(object, reference))
			}
		}
	}
	chosen = cmp.Or(chosen, loader.Named(trace.Name))
	trace.Demangled = mangling.Demangle(trace.Name)
	provider, _ := process.Lookup(process.Objects, chosen)
	for _, object := range process.Objects {
		trace.Searched = append(trace.Searched, report.Searched{
			Object: object.Path.String(), FoundBy: string(object.FoundBy), Has: e.describeHolding(object, provider, chosen, libcKind),
		})
	}
	if provider != nil {
		trace.Provider = provider.Path.String()
		return
	}
	query := runtimes.Query{Symbols: map[string]runtimes.Compiler{trace.Name: runtimes.CompilerOf(s.ELF.Bytes)}, Available: s.CanCountOn}
	for _, provider := range e.Catalog(s.Root, process.Libc).Providers(query)[trace.Name] {
		trace.Providers = append(trace.Providers, describeProvider(provider))
	}
}

// isSpelledAs reports whether the user gave a C++ name as people write it.
func isSpelledAs(symbol, name string) bool {
	return strings.ContainsAny(name, "(: ") && (mangling.Demangle(symbol) == name || mangling.BareName(symbol) == name)
}

func traceLibrary(process *loader.Process, library *loader.Object, trace *report.Trace) {
	for _, object := range process.Objects {
		for _, dependency := range object.Dependencies {
			if dependency.Name == trace.Name {
				trace.Referrers = append(trace.Referrers, report.Referrer{Object: object.Path.String()})
			}
		}
	}
	trace.Provider = library.Path.String()
	trace.Searched = []report.Searched{{Object: trace.Provider, FoundBy: string(library.FoundBy), Has: "the library"}}
}

func describeReferrer(object *loader.Object, reference loader.Reference) report.Referrer {
	referrer := report.Referrer{Object: object.Path.String(), Weak: reference.Optional}
	if reference.Version != nil {
		referrer.Version = reference.Version.Name
	}
	return referrer
}

func (e *Explainer) describeHolding(object, provider *loader.Object, reference *loader.Reference, libcKind loader.LibcKind) string {
	if object == provider {
		return "the definition that binds"
	}
	if _, ok := libcKind.Find(object.File.File, reference); ok {
		return "a definition that is not used"
	}
	if flaws := describeEntries(object, reference, libcKind); flaws != "" {
		return "only " + flaws
	}
	if e.hides(object, reference.Name.String()) {
		return "a hidden definition"
	}
	return "nothing"
}
