package passes

import (
	"cmp"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// The conditions of the loader's own problems.
const (
	// LoadFails says that the loader stops in this process. Code that runs before it may still prevent that.
	LoadFails finding.Condition = "load fails"
	// ReleaseDependent says that some releases of the loader stop, and others do not.
	ReleaseDependent finding.Condition = "release dependent"
	// IgnoredPreload says that the loader passes over a preload that it cannot load.
	IgnoredPreload finding.Condition = "ignored preload"
	// UndeclaredLibrary says that a library may be there, in a file that the check may not read.
	UndeclaredLibrary finding.Condition = "undeclared library"
)

// checkLoading reports the files that the loader cannot find or cannot use.
func checkLoading(p *pass) {
	for _, problem := range p.Problems() {
		if problem.Kind == loader.UndefinedSymbol || problem.Kind == loader.MissingVersion {
			continue
		}
		// The finding about the runtime's order says it better.
		if problem.Kind == loader.StaticTLS && loader.IsAddressSanitizer(problem.Provider) {
			continue
		}
		kept := problem // Only these few problems are copied to the heap.
		f, condition := p.describeProblem(problem)
		p.found.Add(f, finding.Evidence{Condition: condition, Referrer: problem.Object, Problem: &kept})
	}
}

func (p *pass) describeProblem(problem loader.Problem) (report.Finding, finding.Condition) {
	f := report.Finding{Object: p.NameOf(problem.Object), Library: problem.Library, Search: describeSearch(problem.Search)}
	switch problem.Kind {
	case loader.MissingLibrary:
		f.Kind, f.Message = report.MissingLibrary, "missing library "+f.Library
		f.Advice = "ship it where a run path leads, or " + p.Request.Hints.LibraryPath
	case loader.UndeclaredLibrary:
		f.Kind, f.Message, f.Advice = report.MissingLibrary, f.Library+" is on this machine, but is not a declared input", p.Request.Hints.Undeclared
		return f, UndeclaredLibrary
	case loader.IgnoredPreload:
		f.Kind, f.Message, f.Meaning = report.MissingLibrary, "the loader passes over the preload "+f.Library, problem.Reason
		return f, IgnoredPreload
	case loader.StaticTLS:
		f.Kind, f.Library = report.StaticTLS, cmp.Or(problem.Provider.SOName, problem.Provider.Path.Base())
		f.Message, f.Meaning = "no room in static TLS for "+f.Library, "reached by initial-exec relocations; "+problem.Reason
		f.Advice = "compile without -ftls-model=initial-exec, or have the program link or preload " + f.Library
		if p.Process.Libc.Kind == loader.Musl && isGo(problem.Provider) {
			f.Advice = fixGoOnMusl
		}
	case loader.SanitizerTooLate:
		f.Kind, f.Library, f.Family = report.SanitizerOrder, problem.Provider.SOName, string(runtimes.Sanitizer)
		f.Message = f.Library + " ends the process unless it is the first library loaded"
		f.Advice = "preload " + problem.Provider.Path.String() + ", or link the program with -fsanitize=address"
	default:
		f.Kind, f.Message, f.Advice = report.Unloadable, problem.Reason, problem.Fix
		if f.Library != "" {
			f.Message, f.Meaning = "cannot use "+f.Library, problem.Reason
		}
		if problem.Kind == loader.ReleaseDependent {
			return f, ReleaseDependent
		}
	}
	return f, LoadFails
}

func describeSearch(steps []loader.SearchStep) []report.SearchStep {
	var described []report.SearchStep
	for _, step := range steps {
		next := report.SearchStep{Source: string(step.Source), Outcome: step.Outcome}
		if step.Owner != nil {
			next.Source += " of " + step.Owner.Path.Base()
		}
		if !step.Place.IsZero() {
			next.Place = step.Place.String()
		}
		described = append(described, next)
	}
	return described
}
