package analyzer

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/internal/words"
)

// absentLibraries are those whose symbols cannot be read.
type absentLibraries struct {
	// fatal says that one is an error, which then stands for all the symbols that it might define.
	fatal bool
	// names are the others. Those in unreported have no finding of their own.
	names, unreported []string
}

// judgeLoading turns the loader's problems into findings: one for each cause.
func (j *judgement) judgeLoading() {
	var absent absentLibraries
	var undefined []loader.Problem
	for _, problem := range j.problems(&absent) {
		if problem.Kind == loader.UndefinedSymbol {
			undefined = append(undefined, problem)
			continue
		}
		finding, ok := j.describe(problem)
		if ok {
			j.soften(&finding, problem)
			j.add(finding)
		}
		if problem.Library == "" || problem.Kind == loader.MissingVersion || problem.Kind == loader.IgnoredPreload {
			continue
		}
		absent.names = append(absent.names, problem.Library)
		absent.fatal = absent.fatal || ok && finding.Severity == report.Error
		if !ok {
			absent.unreported = append(absent.unreported, problem.Library)
		}
	}
	if absent.fatal {
		undefined = slices.DeleteFunc(undefined, func(p loader.Problem) bool {
			return !j.AllBuiltins || !isCertainBuiltin(p.Reference, absent.names)
		})
	}
	if len(undefined) > 0 && !j.isCopy {
		j.judgeUndefined(undefined, absent)
	}
}

// problems includes the host's, unless the host is checked as a target of the same build.
func (j *judgement) problems(absent *absentLibraries) []loader.Problem {
	if j.isProgram() {
		return j.process.Problems
	}
	host := j.process.Host
	if j.Origin != Linked && j.Origin != Data || host.Program == nil {
		return slices.Concat(host.Problems, j.process.Problems)
	}
	for _, problem := range host.Problems {
		if problem.Kind == loader.MissingLibrary || problem.Kind == loader.UndeclaredLibrary {
			absent.names, absent.unreported = append(absent.names, problem.Library), append(absent.unreported, problem.Library)
		}
	}
	return j.process.Problems
}

func (j *judgement) objectName(object *loader.Object) string {
	if object == nil {
		return j.Path.String()
	}
	return object.Path.String()
}

// describe returns false for a problem that the request accepts.
func (j *judgement) describe(p loader.Problem) (report.Finding, bool) {
	f := report.Finding{Severity: report.Error, Object: j.objectName(p.Object), Library: p.Library}
	switch p.Kind {
	case loader.MissingLibrary:
		f.Kind, f.Message, f.Search = report.MissingLibrary, "missing library "+p.Library, describeSearch(p.Search)
		f.Advice = "ship it where a run path leads, or " + j.Hints.LibraryPath
		return f, !j.acceptsLibrary(p.Library)
	case loader.UndeclaredLibrary:
		f.Kind, f.Severity, f.Search = report.Unverified, report.Warning, describeSearch(p.Search)
		f.Message, f.Advice = p.Library+" is on this machine, but is not a declared input", j.Hints.Undeclared
		return f, !j.acceptsLibrary(p.Library)
	case loader.IgnoredPreload:
		f.Kind, f.Severity, f.Search = report.MissingLibrary, report.Warning, describeSearch(p.Search)
		f.Message, f.Meaning = "the loader passes over the preload "+p.Library, p.Reason
	case loader.MissingVersion:
		return j.describeMissingVersion(f, p)
	case loader.StaticTLS:
		f.Kind, f.Library = report.StaticTLS, cmp.Or(p.Provider.SOName, p.Provider.Path.Base())
		f.Message, f.Meaning = "no room in static TLS for "+f.Library, "reached by initial-exec relocations; "+p.Reason
		f.Advice = "compile without -ftls-model=initial-exec, or have the program link or preload " + f.Library
		return f, !j.acceptsLibrary(f.Library) && !loader.IsAddressSanitizer(p.Provider)
	case loader.SanitizerTooLate:
		f.Kind, f.Library, f.Family = report.SanitizerOrder, p.Provider.SOName, string(runtimes.Sanitizer)
		f.Message = f.Library + " ends the process unless it is the first library loaded"
		f.Advice = "preload " + p.Provider.Path.String() + ", or link the program with -fsanitize=address"
		return f, !j.acceptsLibrary(f.Library)
	case loader.Unloadable, loader.ReleaseDependent:
		f.Kind, f.Message = report.Unloadable, p.Reason
		if p.Library != "" {
			f.Message, f.Meaning = "cannot use "+p.Library, p.Reason
		}
		if p.Kind == loader.ReleaseDependent {
			f.Severity = report.Warning
		}
		return f, !j.allows(p.Library)
	}
	return f, !j.isCopy
}

func (j *judgement) acceptsLibrary(name string) bool {
	return j.allows(name, path.Base(name)) ||
		j.Instrumented && !j.isProgram() && runtimes.FamilyOfLibrary(path.Base(name)).Instruments()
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

// judgeUndefined sets apart the symbols that something unread may define, and reports the rest.
func (j *judgement) judgeUndefined(problems []loader.Problem, absent absentLibraries) {
	var trusted, doubtful, leftToLoader []string
	isHelper := j.isHelper()
	for _, p := range problems {
		symbol := p.Reference.Name.String()
		family, _ := runtimes.Classify(symbol)
		isAPI := j.plugin != nil && j.plugin.isAPI(symbol)
		switch {
		case len(j.Allow) > 0 && j.allows(symbol, demangled(symbol)):
		case family.Instruments() && j.Instrumented && !j.isProgram():
		case isAPI && !j.hasHost():
			trusted = append(trusted, symbol)
		case len(absent.names) > 0 && !isAPI && !isCertainBuiltin(p.Reference, absent.names):
			doubtful = append(doubtful, symbol)
		case isHelper && !isCertainBuiltin(p.Reference, nil):
			leftToLoader = append(leftToLoader, symbol)
		default:
			finding := report.Finding{
				Kind: report.UnresolvedSymbol, Severity: report.Error, Symbol: symbol, Object: j.objectName(p.Object),
				Message: "undefined symbol " + symbol,
			}
			if version := p.Reference.Version; version != nil {
				finding.Version, finding.Library = version.Name, version.Library
				finding.Message += ", version " + version.Name
			}
			j.soften(&finding, p)
			j.unexplained[len(j.findings)] = p
			j.add(finding)
		}
	}
	if len(trusted) > 0 {
		setting := j.Hints.Host
		if j.isExtension() {
			setting = j.Hints.Python
		}
		j.doubt(trusted, setting, "%s of %s taken on trust, since %s", words.Plural(len(trusted), "symbol"), j.plugin.api,
			cmp.Or(j.whyNoHost, "there is no host to read"))
	}
	if len(leftToLoader) > 0 {
		j.doubt(leftToLoader, j.Hints.Allow, "%s left to whatever loads it, since it is no extension module and none here needs it",
			words.Plural(len(leftToLoader), "undefined symbol"))
	}
	if len(doubtful) > 0 && len(absent.unreported) > 0 {
		j.doubt(doubtful, fmt.Sprintf("%s; or %s", j.Hints.LibraryPath, j.Hints.Allow), "%s left to %s, which cannot be read",
			words.Plural(len(doubtful), "symbol"), words.Some(absent.unreported, 3))
	}
}

// isCertainBuiltin reports whether a reference is to a builtin that no absent library is meant to define.
func isCertainBuiltin(reference *loader.Reference, absent []string) bool {
	return reference.Version == nil && runtimes.IsBuiltin(reference.Name.String()) &&
		!slices.ContainsFunc(absent, func(library string) bool { return prefix.Any(library, "libgcc_s", "libc.so") })
}

// judgeLuck finds the builtins that bind only to what the host happens to have loaded.
func (j *judgement) judgeLuck() {
	plugin := j.process.Plugin
	if plugin == nil || j.isCopy || !j.hasHost() && len(j.Preloads) == 0 {
		return
	}
	references, _ := j.file.References(j.process.Libc.Kind)
	for i, reference := range references {
		symbol := reference.Name.String()
		if reference.Optional || !runtimes.IsBuiltin(symbol) || j.allows(symbol) {
			continue
		}
		provider, _ := j.process.Lookup(j.process.Objects, &references[i])
		if mine, _ := j.process.Lookup(j.ownScope(), &references[i]); provider == nil || mine != nil {
			continue
		}
		j.unexplained[len(j.findings)] = loader.Problem{Object: plugin, Reference: &references[i], Provider: provider}
		j.add(report.Finding{
			Kind: report.BorrowedSymbol, Severity: report.Warning, Symbol: symbol, Object: j.Path.String(),
			Message: fmt.Sprintf("%s binds only because the host has loaded %s", symbol, provider.Path.Base()),
		})
	}
}
