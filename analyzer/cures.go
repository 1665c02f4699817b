package analyzer

import (
	"fmt"
	"path"
	"slices"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// catalog reads the candidate cures, the first time that there is something to cure.
func (c *checker) catalog(libc *loader.Libc) *runtimes.Catalog {
	return c.catalogs.Get(libc, func(libc *loader.Libc) *runtimes.Catalog {
		reader := runtimes.Reader{Files: &c.files, Folders: c.RuntimeFolders}
		var foreign []runtimes.Candidate
		if c.FindRuntimes {
			reader.Folders, foreign = runtimeFolders(c.Root, libc), crossArchives(c.Root, libc)
		}
		candidates := slices.Concat(c.Runtimes, runtimes.In(reader.Folders, libc.Machine), foreign)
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

// applyCures gives a finding its cures and what they show of the symbol.
func applyCures(f *report.Finding, cures []runtimes.Provider) {
	family, meaning := runtimes.Classify(f.Symbol)
	if family == "" && len(cures) > 0 {
		family, meaning = cures[0].Family, cures[0].Family.Describe()
	}
	f.Family, f.Meaning, f.Demangled = string(family), meaning, demangled(f.Symbol)
	for _, cure := range cures {
		f.Providers = append(f.Providers, describeProvider(cure))
	}
	switch {
	case family == runtimes.Sanitizer && len(cures) > 0:
		f.Advice = "build the program that loads it with the same -fsanitize flag, or preload " + f.Providers[0].Library
	case family == runtimes.Sanitizer:
		f.Advice = "build the program that loads it with the same -fsanitize flag"
	case family == runtimes.Coverage:
		f.Advice = "give the link the same coverage flag as the compiler"
	case len(cures) > 0:
		f.Advice = describeLinking(cures[0])
	case family != "":
		f.Advice = "no runtime at hand defines it for this machine; link the runtime of the compiler that made the file"
	}
}

func describeProvider(cure runtimes.Provider) report.Provider {
	described := report.Provider{Library: cure.Path.String(), Label: cure.Label, Shared: cure.Shared}
	for _, need := range cure.Needs {
		next := describeProvider(need.Provider)
		next.Symbol, next.Needs = need.Symbol, nil
		described.Needs = append(described.Needs, next)
	}
	return described
}

func describeLinking(cure runtimes.Provider) string {
	advice := fmt.Sprintf("link it with %s, after the objects that use it", cure.Path)
	for _, need := range cure.Needs {
		advice += fmt.Sprintf(", and then with %s for %s", need.Provider.Path, need.Symbol)
	}
	if cure.Family.HoldsState() && !cure.Shared {
		advice += "; it holds process-wide state, so that is safe only if no other file in the process has a copy"
	}
	return advice
}
