package search

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/labels"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/words"
)

// errSupplied says that a need is met without a library of the workspace: by a runtime, or by the host.
var errSupplied = errors.New("supplied")

// checkExporters ends the search for a shared object's symbol that a program exports. Linked into
// the shared object, the definer would be a second copy in that program's process.
func (p *plan) checkExporters(symbol string, definers []definer) error {
	if !p.current.IsShared {
		return nil
	}
	programs := p.mayExport(p.label, symbol, definers)
	if p.host != "" {
		programs = slices.DeleteFunc(programs, func(program string) bool { return !p.isHost(program) })
	}
	if err := p.need(bazel.Exports, programs...); err != nil {
		return err
	}
	programs = slices.DeleteFunc(programs, func(program string) bool {
		exports := p.built[bazel.Exports][program]
		return exports == nil || bindingIn(exports.Objects, symbol) == linker.Undefined
	})
	switch {
	case len(programs) == 0:
		return nil
	case p.host != "":
		return errSupplied
	}
	for i, program := range programs {
		programs[i] = p.display(program)
	}
	return problem{
		words.Some(programs, 3) + " exports it, so a dep would put a second copy into that process; name the host in elfcheck_config:",
		fmt.Sprintf("  hosts = {%q: %q}", programs[0], p.display(p.label)),
	}
}

// isHost reports whether the config names a program as the one that loads the plan's shared object.
func (p *plan) isHost(program string) bool {
	l := labels.Parse(program)
	return p.host == path.Join(l.Pkg, l.Name) || !l.IsMain() && strings.HasSuffix(p.host, path.Join(l.Repo, l.Pkg, l.Name))
}

// mayExport returns the programs that are linked so as to export symbols, and may have this one.
func (p *plan) mayExport(link, symbol string, definers []definer) []string {
	g := p.graph
	// A linker also exports what a shared object of the link uses.
	programs := slices.DeleteFunc(slices.Concat(p.process(link), g.exporters(p.current.ExportsAll)), g.isSharedObject)
	slices.Sort(programs)
	programs = slices.Compact(programs)
	own := g.rank(symbol, programs)[spellsDefinition]
	return slices.DeleteFunc(programs, func(program string) bool {
		return !slices.Contains(own, program) && !slices.ContainsFunc(definers, func(d definer) bool { return g.linksOf(d.label)[program] })
	})
}

// exporters returns the links that have a flag to export symbols. With isDefault, the toolchain or
// the command line gives it to all, and then a test is not taken for a host.
func (g *graph) exporters(isDefault bool) []string {
	if _, ok := g.exporting[isDefault]; !ok {
		links := set{}
		for name, target := range g.targets {
			if slices.ContainsFunc(target.Linkopts, isExportFlag) || isDefault && target.Kind == "cc_binary" {
				maps.Copy(links, g.linksOf(name))
			}
		}
		g.exporting[isDefault] = slices.DeleteFunc(slices.Collect(maps.Keys(links)), func(name string) bool { return !g.isCXXLink(name) })
	}
	return g.exporting[isDefault]
}

func isExportFlag(flag string) bool {
	return strings.Contains(flag, "-rdynamic") || strings.Contains(flag, "-export-dynamic") || strings.Contains(flag, "-dynamic-list") ||
		slices.Contains(strings.Split(flag, ","), "-E")
}

// withState returns the libraries of which some object would be a copy with variables of its own.
func withState(objects []*linker.Object) set {
	libraries := set{}
	for _, object := range objects {
		if object.HasState && !object.IsShared {
			libraries[object.Owner] = true
		}
	}
	return libraries
}

// process returns the other linked files that are loaded together with a link's: those of its
// dynamic_deps and, for a shared object, the programs that hold it and their shared objects.
func (p *plan) process(link string) []string {
	g, key := p.graph, [2]string{link, p.host}
	if known, ok := p.processes[key]; ok {
		return known
	}
	files := reach(g.dynamicDeps, link)
	if g.isSharedObject(link) {
		holders := reach(func(name string) []string { return g.heldBy[name] }, link)
		for name := range g.targets {
			holders[name] = holders[name] || link == p.label && p.host != "" && p.isHost(name)
		}
		maps.DeleteFunc(holders, func(name string, holds bool) bool { return !holds || !g.isLink(name) })
		for name := range reach(g.inputs, slices.Collect(maps.Keys(holders))...) {
			if g.isSharedObject(name) || holders[name] && g.isCXXLink(name) {
				files[name] = true
			}
		}
	}
	delete(files, link)
	p.processes[key] = slices.Sorted(maps.Keys(files))
	return p.processes[key]
}

// checkCopies says what to do in place of an edit that would put a library into a process twice.
// ownGains are the libraries with state that the plan's own link would gain from the same edit.
func (p *plan) checkCopies(link string, gains []*linker.Object, ownGains set) error {
	g, process := p.graph, p.process(link)
	hasState := withState(gains)
	dynamicDeps := reach(g.dynamicDeps, link)
	seen := set{}
	for _, object := range gains {
		library := object.Owner
		if seen[library] || object.IsShared {
			continue
		}
		seen[library] = true
		holders := slices.DeleteFunc(slices.Clone(process), func(file string) bool {
			return !g.linksOf(library)[file] && !slices.Contains(p.gained[file], library) && !(file == p.label && ownGains[library])
		})
		exports := func(file string) bool {
			return g.targets[file].Kind == "cc_shared_library" && slices.Contains(g.targets[file].Deps, library)
		}
		i := slices.IndexFunc(holders, exports)
		if i >= 0 && dynamicDeps[holders[i]] {
			continue // Bazel leaves the library to that one.
		}
		if i < 0 {
			i = slices.IndexFunc(holders, func(file string) bool { return g.targets[file].Kind == "cc_shared_library" })
		}
		if i >= 0 {
			return p.describeSharedCopy(link, library, holders[i], exports(holders[i]))
		}
		if len(holders) > 0 && hasState[library] {
			return p.describeStaticCopy(link, library, holders[0])
		}
		// Bazel rejects a program that links a library which one of its dynamic_deps has and does not export.
		for _, holder := range holders {
			if reach(g.dynamicDeps, holder)[link] {
				return problem{fmt.Sprintf("%s links %s too, so list that in the deps of %s, which then exports it", p.display(holder), p.display(library), p.display(link))}
			}
		}
	}
	return nil
}

func (p *plan) describeSharedCopy(link, library, holder string, isExported bool) problem {
	lines := problem{
		fmt.Sprintf("%s has %s and is loaded into the same process, so a dep alone would make a second copy", p.display(holder), p.display(library)),
		fmt.Sprintf("add %s to the dynamic_deps of %s, together with the dep on %s", p.display(holder), p.display(link), p.display(library)),
	}
	if !isExported {
		lines = append(lines, fmt.Sprintf("%s must export it: list it in its deps or its exports_filter", p.display(holder)))
	}
	return lines
}

func (p *plan) describeStaticCopy(link, library, holder string) problem {
	advice := fmt.Sprintf("link %s with -rdynamic, and name it in elfcheck_config: hosts = {%q: %q}", p.display(holder), p.display(holder), p.display(link))
	if p.graph.isSharedObject(holder) {
		advice = fmt.Sprintf("make a cc_shared_library of %s, and add it to the dynamic_deps of both", p.display(library))
	}
	return problem{
		fmt.Sprintf("%s has %s and is loaded into the same process, so a dep would make a second copy of its variables", p.display(holder), p.display(library)),
		advice,
	}
}
