package policy

import (
	"cmp"
	"fmt"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/internal/words"
)

// absentLibraries are those whose symbols cannot be read.
type absentLibraries struct {
	// isError says that one of them is an error, which then stands for all the symbols that it might define.
	isError bool
	// unreported are those of the names that have no finding of their own.
	names, unreported []string
}

func (a *absentLibraries) note(library string, result outcome) {
	a.names, a.isError = append(a.names, library), a.isError || result == asError
	if result == dropped {
		a.unreported = append(a.unreported, library)
	}
}

// isMissingBuiltin reports whether a finding is about a builtin that no absent library is meant to define.
func isMissingBuiltin(c *check, f finding.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && f.Version == "" && runtimes.IsBuiltin(f.Symbol) &&
		!slices.ContainsFunc(c.absent.names, func(library string) bool { return prefix.Any(library, "libgcc_s", "libc.so") })
}

func isExplainedByLibrary(c *check, f finding.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && c.absent.isError && !isMissingBuiltin(c, f)
}

func isAPI(c *check, f finding.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && c.IsAPI(f.Symbol)
}

// isLibraryOfHost leaves that library's symbols to be known by their names, so that it hides no other symbol.
func isLibraryOfHost(c *check, f finding.Finding) bool {
	return f.Kind == report.MissingLibrary && c.Plugin != nil && c.Host().IsZero() && slices.Contains(c.Plugin.Libraries, f.Library)
}

func isAPIWithoutHost(c *check, f finding.Finding) bool { return c.Host().IsZero() && isAPI(c, f) }

func summarizeAPI(c *check, symbols []string) (message, advice string) {
	if advice = c.Request.Hints.Host; c.NeedsInterpreter() {
		advice = c.Request.Hints.Python
	}
	return fmt.Sprintf("%s of %s taken on trust, since %s", words.Plural(len(symbols), "symbol"), c.Plugin.API,
		cmp.Or(c.WhyNoHost, "there is no host to read")), advice
}

func isLeftToAbsentLibrary(c *check, f finding.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && len(c.absent.names) > 0 && !isAPI(c, f) && !isMissingBuiltin(c, f)
}

func isLeftToAcceptedLibrary(c *check, f finding.Finding) bool {
	return len(c.absent.unreported) > 0 && isLeftToAbsentLibrary(c, f)
}

func summarizeAccepted(c *check, symbols []string) (message, advice string) {
	return fmt.Sprintf("%s left to %s, which cannot be read", words.Plural(len(symbols), "symbol"), words.Some(c.absent.unreported, 3)),
		c.Request.Hints.LibraryPath + "; or " + c.Request.Hints.Allow
}
