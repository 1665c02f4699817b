package link

import (
	"cmp"
	"slices"

	"rules_elfcheck/analyzer/internal/explain"
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// Check finds the symbols for which the link fails. It has no output to read, so it resolves as a linker would.
func (r *Reading) Check() report.File {
	file := report.File{Path: r.finder.Request.Inputs[0].Path.Name, Unlinked: true}
	undefined := linker.Resolve(r.Objects, r.OrderMatters).Undefined
	providers := r.providers(undefined)
	for symbol, referrers := range undefined {
		if providers[symbol] == nil {
			referrers = slices.DeleteFunc(referrers, r.mayGetElsewhere)
		}
		if !r.Supplies(symbol, r.Options) && (providers[symbol] != nil || r.Incomplete == "") {
			file.Findings = append(file.Findings, r.describe(file.Path, symbol, referrers, providers[symbol])...)
		}
	}
	finding.Sort(file.Findings)
	return file
}

// mayGetElsewhere reports whether a shared object needs a library that is not part of the link.
func (r *Reading) mayGetElsewhere(object *linker.Object) bool {
	return slices.ContainsFunc(r.files[object].needs, func(name string) bool { return !r.sonames[name] })
}

// FindRuntimes notes which runtime would provide each symbol that the table's libraries leave to a link.
func (r *Reading) FindRuntimes() {
	referrers := map[string][]*linker.Object{}
	for _, object := range r.Objects {
		for _, symbol := range object.Uses {
			referrers[symbol] = append(referrers[symbol], object)
		}
	}
	r.Runtimes = map[string][]linker.Runtime{}
	for symbol, providers := range r.providers(referrers) {
		best := slices.IndexFunc(providers, func(p runtimes.Provider) bool { return p.Label != "" && !p.Family.Instruments() })
		if best < 0 {
			continue
		}
		r.Runtimes[symbol] = []linker.Runtime{{Dep: providers[best].Label, Symbol: symbol}}
		for _, need := range providers[best].Needs {
			if need.Provider.Label != "" {
				r.Runtimes[symbol] = append(r.Runtimes[symbol], linker.Runtime{Dep: need.Provider.Label, Symbol: need.Symbol})
			}
		}
	}
}

func (r *Reading) providers(referrers map[string][]*linker.Object) map[string][]runtimes.Provider {
	root := r.finder.Request.DefaultRoot()
	libc, err := r.finder.System(root).Libc(r.header, loader.LibcKindOfLoader(root.Toolchain.Interpreter))
	if err != nil {
		return nil
	}
	query := runtimes.Query{Symbols: map[string]runtimes.Compiler{}, Available: func(symbol string) bool {
		return libc.File.Defines(symbol) || slices.ContainsFunc(r.system, func(o *linker.Object) bool { return o.Defines(symbol) != linker.Undefined })
	}}
	for symbol, objects := range referrers {
		query.Symbols[symbol] = r.compilers[objects[0]]
	}
	return r.explainer.Catalog(root, libc).Providers(query)
}

// describe gives one finding for the link's own objects, and one for each shared object.
func (r *Reading) describe(output, symbol string, referrers []*linker.Object, providers []runtimes.Provider) []report.Finding {
	f := report.Finding{
		Kind: report.UnresolvedSymbol, Severity: report.Error, Symbol: symbol, Object: output,
		Message: "its link fails on the undefined symbol " + symbol,
	}
	explain.ApplyProviders(&f, providers)
	f.Advice = cmp.Or(f.Advice, "link the library or source file that defines it")
	var findings []report.Finding
	own := f
	for _, object := range referrers {
		if object.IsShared {
			f.Object = r.files[object].path
			findings = append(findings, f)
		} else {
			own.Users = append(own.Users, report.User{Object: object.Name, Label: object.Owner})
		}
	}
	if len(own.Users) > 0 {
		findings = append(findings, own)
	}
	return findings
}
