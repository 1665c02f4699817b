// Package policy decides the severity of every finding, from one table of named rules.
package policy

import (
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
)

// An outcome is what a rule makes of a finding.
type outcome string

const (
	// asError is for what fails for certain, in the process that the file will be loaded into.
	asError outcome = "Error"
	// asWarning is for what depends on something that the files do not show.
	asWarning outcome = "Warning"
	// asUnverified is for what could not be looked at.
	asUnverified outcome = "Unverified"
	// dropped is for what the user has accepted, or what another finding covers.
	dropped outcome = "Not reported"
)

// A rule is a row of the table.
type rule struct {
	name    string
	outcome outcome
	// doc says, for the manual, which findings the rule applies to.
	doc     string
	matches matcher
	// summarize, if set, makes one unverified finding of all the findings that the rule matches, given their symbols.
	summarize func(c *check, symbols []string) (message, advice string)
}

// A matcher tells whether a rule applies. The reason, if there is one, is added to the finding's causes.
type matcher func(c *check, f finding.Finding) (reason string, ok bool)

func when(applies func(*check, finding.Finding) bool) matcher {
	return func(c *check, f finding.Finding) (string, bool) { return "", applies(c, f) }
}

// because applies where there is a reason.
func because(reasonFor func(*check, finding.Finding) string) matcher {
	return func(c *check, f finding.Finding) (string, bool) {
		reason := reasonFor(c, f)
		return reason, reason != ""
	}
}

func on(conditions ...finding.Condition) matcher {
	return when(func(_ *check, f finding.Finding) bool { return slices.Contains(conditions, f.Condition) })
}

func ofKind(kinds ...report.Kind) matcher {
	return when(func(_ *check, f finding.Finding) bool { return slices.Contains(kinds, f.Kind) })
}

// A Policy holds what the rules have read for earlier files. The zero Policy is ready, and safe for concurrent use.
type Policy struct {
	sources python.Reader
	opened  memo.Map[opening, *loader.Process]
}

// A check is the state of applying the table to one file.
type check struct {
	*Policy
	*hosts.Subject
	absent absentLibraries
	// versions holds the library and version of each finding about one that was kept.
	versions map[[2]string]bool
	// globalLoad is the answer of mayBeLoadedGlobally, once it has been asked.
	globalLoad *string
	// lacksSanitizer says that sanitizedModule has matched.
	lacksSanitizer bool
}

// Apply gives each finding the outcome of the first rule that matches it.
func (p *Policy) Apply(subject *hosts.Subject, found *finding.List) {
	if found.Len() == 0 {
		return
	}
	c := &check{Policy: p, Subject: subject, versions: map[[2]string]bool{}}
	c.absent.names, c.absent.unreported = subject.AbsentFromHost(), subject.AbsentFromHost()
	merged := make([][]string, len(table))
	// The findings about libraries come before those about symbols, whose rules ask what became of them.
	found.Keep(func(f finding.Finding) bool {
		index := c.decide(f)
		if table[index].summarize != nil {
			merged[index] = append(merged[index], f.Symbol)
			return false
		}
		return table[index].outcome != dropped
	})
	for index, symbols := range merged {
		if symbols != nil {
			found.Add(c.summarize(&table[index], symbols), finding.Evidence{})
		}
	}
}

// decide applies the first rule that matches, and returns its index. The last rule matches all.
func (c *check) decide(f finding.Finding) (index int) {
	reason, ok := table[0].matches(c, f)
	for !ok {
		index++
		reason, ok = table[index].matches(c, f)
	}
	if reason != "" {
		f.Causes = append(f.Causes, reason)
	}
	outcome := table[index].outcome
	if f.Kind == report.MissingVersion && outcome != dropped {
		c.versions[[2]string{f.Library, f.Version}] = true
	}
	if (f.Kind == report.MissingLibrary || f.Kind == report.Unloadable) && f.Library != "" && f.Condition != passes.IgnoredPreload && !isLibraryOfHost(c, f) {
		c.absent.note(f.Library, outcome)
	}
	if f.Severity = report.Warning; outcome == asError {
		f.Severity = report.Error
	} else if outcome == asUnverified {
		f.Kind = report.Unverified
	}
	return index
}

func (c *check) summarize(r *rule, symbols []string) report.Finding {
	message, advice := r.summarize(c, symbols)
	slices.Sort(symbols)
	symbols = slices.DeleteFunc(slices.Compact(symbols), func(symbol string) bool { return symbol == "" })
	return report.Finding{Kind: report.Unverified, Severity: report.Warning, Symbols: symbols, Message: message, Advice: advice}
}
