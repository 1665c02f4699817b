package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/runtimes"
)

// Catalog reads the candidate providers, the first time that a symbol needs one.
func (e *Explainer) Catalog(root *inputs.Root, libc *loader.Libc) *runtimes.Catalog {
	return e.catalogs.Get(libc, func(libc *loader.Libc) *runtimes.Catalog {
		reader := runtimes.Reader{Files: &e.finder.Files, Folders: e.finder.Request.RuntimeFolders}
		var foreign []runtimes.Candidate
		if e.finder.Request.FindRuntimes {
			reader.Folders, foreign = runtimeFolders(root.Tree, libc), crossArchives(root.Tree, libc)
		}
		candidates := slices.Concat(e.finder.Request.Runtimes, runtimes.In(reader.Folders, libc.Machine), foreign)
		return runtimes.NewCatalog(reader, candidates, libc.File.Header, libc.Kind)
	})
}

func runtimeFolders(root filetree.Tree, libc *loader.Libc) []filetree.Path {
	top := filetree.Path{Tree: root, Name: "/"}
	folders := append(runtimes.CompilerFolders(top, libc.Machine), libc.Path.Real().Dir())
	return append(folders, libc.SystemFolders(root)...)
}

// crossArchives returns the static runtimes of this machine's compilers for a sysroot's machine.
func crossArchives(root filetree.Tree, libc *loader.Libc) []runtimes.Candidate {
	machine := filetree.Path{Tree: filetree.HostFS{}, Name: "/"}
	if root == machine.Tree {
		return nil
	}
	return slices.DeleteFunc(runtimes.In(runtimes.CompilerFolders(machine, libc.Machine), libc.Machine), func(c runtimes.Candidate) bool {
		return path.Ext(c.Path.Name) != ".a"
	})
}

// ApplyProviders gives a finding its providers and what they show of the symbol.
func ApplyProviders(f *report.Finding, providers []runtimes.Provider) {
	family, meaning := runtimes.Classify(f.Symbol)
	if family == "" && len(providers) > 0 {
		family, meaning = providers[0].Family, providers[0].Family.Describe()
	}
	f.Family, f.Meaning, f.Demangled = string(family), meaning, strings.Clone(mangling.Demangle(f.Symbol)) // Drops a builder's spare room.
	for _, provider := range providers {
		f.Providers = append(f.Providers, describeProvider(provider))
	}
	switch {
	case family == runtimes.Sanitizer && len(providers) > 0:
		f.Advice = "build the program that loads it with the same -fsanitize flag, or preload " + f.Providers[0].Library
	case family == runtimes.Sanitizer:
		f.Advice = "build the program that loads it with the same -fsanitize flag"
	case family == runtimes.Coverage:
		f.Advice = "give the link the same coverage flag as the compiler"
	case len(providers) > 0:
		f.Advice = describeLinking(providers[0])
	case family != "":
		f.Advice = "no runtime at hand defines it for this machine; link the runtime of the compiler that made the file"
	}
}

func describeProvider(provider runtimes.Provider) report.Provider {
	described := report.Provider{Library: provider.Path.String(), Label: provider.Label, Shared: provider.Shared}
	for _, need := range provider.Needs {
		next := describeProvider(need.Provider)
		next.Symbol, next.Needs = need.Symbol, nil
		described.Needs = append(described.Needs, next)
	}
	return described
}

func describeLinking(provider runtimes.Provider) string {
	advice := fmt.Sprintf("link it with %s, after the objects that use it", provider.Path)
	for _, need := range provider.Needs {
		advice += fmt.Sprintf(", and then with %s for %s", need.Provider.Path, need.Symbol)
	}
	if provider.Family.HoldsState() && !provider.Shared {
		advice += "; it holds process-wide state, so that is safe only if no other file in the process has a copy"
	}
	return advice
}
