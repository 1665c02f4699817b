package analyzer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// Why traces one symbol, or one library, through the process of the request's only input.
func Why(request Request, name string) (*report.Trace, error) {
	c := &checker{Request: &request}
	trace := &report.Trace{Version: report.Version, Name: name, File: report.File{Path: request.Inputs[0].Path.String()}}
	err := filetree.Guard(func() error {
		s, err := c.load(request.Inputs[0])
		if err != nil {
			return err
		}
		if s.process.Libc != nil {
			c.trace(s, trace)
		}
		// Whatever ends the load early is part of the answer.
		trace.File.Findings = slices.DeleteFunc(c.judge(s), func(f report.Finding) bool {
			concerns := f.Subject() == trace.Name || slices.Contains(f.Symbols, trace.Name)
			return !concerns && (trace.Provider != "" || f.Kind != report.MissingLibrary && f.Kind != report.Unloadable)
		})
		return nil
	})
	if err != nil {
		refusal := c.describeRefusal(err)
		return nil, errors.New(report.Refusal(&report.File{Path: trace.File.Path, Findings: []report.Finding{refusal}}))
	}
	return trace, nil
}

func (c *checker) trace(s *subject, trace *report.Trace) {
	process, libcKind := s.process, s.process.Libc.Kind
	if library := process.Loaded(trace.Name); library != nil {
		traceLibrary(process, library, trace)
		return
	}
	var chosen *loader.Reference
	for _, object := range process.Objects {
		references, _ := object.References(libcKind)
		for i, reference := range references {
			if symbol := reference.Name.String(); symbol == trace.Name || isSpelledAs(symbol, trace.Name) {
				if trace.Name = symbol; chosen == nil || object.File == s.file {
					chosen = &references[i]
				}
				trace.Referrers = append(trace.Referrers, describeReferrer(object, reference))
			}
		}
	}
	chosen = cmp.Or(chosen, loader.Named(trace.Name))
	trace.Demangled = demangled(trace.Name)
	provider, _ := process.Lookup(process.Objects, chosen)
	for _, object := range process.Objects {
		trace.Searched = append(trace.Searched, report.Searched{
			Object: object.Path.String(), FoundBy: string(object.FoundBy), Has: describeHolding(object, provider, chosen, libcKind),
		})
	}
	if provider != nil {
		trace.Provider = provider.Path.String()
		return
	}
	query := runtimes.Query{Symbols: map[string]runtimes.Compiler{trace.Name: runtimes.CompilerOf(s.file.Bytes)}, Available: s.canCountOn}
	for _, cure := range c.catalog(process.Libc).Providers(query)[trace.Name] {
		trace.Providers = append(trace.Providers, describeProvider(cure))
	}
}

// isSpelledAs reports whether the user gave a C++ name as people write it.
func isSpelledAs(symbol, name string) bool {
	return strings.ContainsAny(name, "(: ") && (demangled(symbol) == name || bareName(symbol) == name)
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

func describeHolding(object, provider *loader.Object, reference *loader.Reference, libcKind loader.LibcKind) string {
	if object == provider {
		return "the definition that binds"
	}
	if _, ok := libcKind.Find(object.File.File, reference); ok {
		return "a definition that is not used"
	}
	if flaws := describeEntries(object, reference, libcKind); flaws != "" {
		return "only " + flaws
	}
	if len(hiddenIn([]*loader.Object{object}, map[string]bool{reference.Name.String(): true})) > 0 {
		return "a hidden definition"
	}
	return "nothing"
}
