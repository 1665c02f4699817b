package passes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/clash"
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
	"rules_elfcheck/internal/words"
)

// contentsOf returns what the request's links have put into an object. That may be a renamed or stripped copy of an output.
func (r *Runner) contentsOf(object *loader.Object) []inputs.StaticLibrary {
	if len(r.finder.Request.Links) == 0 {
		return nil
	}
	return r.contents.Get(object.File, func(*loader.File) []inputs.StaticLibrary { return r.findContents(object) })
}

func (r *Runner) findContents(object *loader.Object) []inputs.StaticLibrary {
	var ofOriginal []inputs.StaticLibrary
	for _, link := range r.finder.Request.Links {
		switch output, err := r.finder.Files.OpenELF(link.Output); {
		case err != nil:
		case output == object.File:
			return link.Libraries
		case output.SameLink(object.File.File):
			ofOriginal = link.Libraries
		}
	}
	return ofOriginal
}

// addCollisions reports a build's libraries by their labels, and then the clashes that those do not account for.
func (p *pass) addCollisions(libraries []clash.Copies, clashes []clash.Clash) {
	for _, copies := range libraries {
		if !slices.ContainsFunc(libraries, func(other clash.Copies) bool { return isBelow(copies, other) }) {
			p.addCopies(copies, libraries)
		}
	}
	for _, c := range clashes {
		holdsBoth := func(copies clash.Copies) bool { return holds(copies, c.First) && holds(copies, c.Second) }
		if c.Rule != clash.ConstructedTwice && c.Rule != clash.RegisteredTwice || !slices.ContainsFunc(libraries, holdsBoth) {
			p.addClash(c)
		}
	}
}

func holds(copies clash.Copies, object *loader.Object) bool {
	return slices.ContainsFunc(copies.All, func(c clash.Copy) bool { return c.Object.File == object.File })
}

// isBelow reports whether every copy of a library comes with another library, so that one fix serves both.
func isBelow(lower, upper clash.Copies) bool {
	label := upper.All[0].Label
	return label != lower.All[0].Label && !slices.ContainsFunc(lower.All, func(c clash.Copy) bool { return !slices.Contains(c.Route, label) })
}

func (p *pass) addCopies(copies clash.Copies, all []clash.Copies) {
	const mostNames = 3
	first := copies.All[0]
	var files, targets, below []string
	f := report.Finding{Kind: report.LinkedTwice, Object: p.Path.String(), Library: first.Label}
	for _, c := range copies.All {
		files, f.Causes = append(files, c.Object.Path.Base()), append(f.Causes, strings.Join(c.Route, " -> "))
		if c.Route[0] != first.Label {
			targets = append(targets, c.Route[0])
		}
	}
	for _, other := range all {
		if isBelow(other, copies) {
			below = append(below, other.All[0].Label)
		}
	}
	if below != nil {
		f.Causes = append(f.Causes, "it brings more libraries with state: "+words.Some(below, mostNames))
	}
	var state []string
	for _, name := range first.Variables {
		state = append(state, cmp.Or(mangling.Demangle(name), name))
	}
	f.Message = fmt.Sprintf("%s is in %s", first.Label, words.Some(files, mostNames))
	f.Meaning = fmt.Sprintf("a library with global state (%s); ", cmp.Or(words.Some(state, mostNames), "a constructor"))
	switch {
	case copies.Registry != nil:
		f.Meaning += "each copy registers with " + copies.Registry.Path.Base() + ", which may refuse a name that it has"
	case first.HasConstructors:
		f.Meaning += "its constructors and destructors run once for each copy"
	default:
		f.Meaning += "its symbols are hidden or bound locally, so no copy sees what another has stored"
	}
	f.Advice = fmt.Sprintf("put %s in the deps of one cc_shared_library, and add that to the dynamic_deps of %s", first.Label, words.Some(targets, mostNames))
	// The run paths of a shared object lead nowhere from its symlink in _solib, so the program must load the new one.
	isOfProgram := func(c clash.Copy) bool { return c.Object == p.Process.Program || c.IsDynamic && len(c.Route) > 1 }
	if p.IsProgram() && !slices.ContainsFunc(copies.All, isOfProgram) {
		f.Advice += " and of the program itself"
	}
	if last := copies.All[len(copies.All)-1]; last.IsHidden(p.Process) {
		f.Advice += "; if it is compiled with -fvisibility=hidden, export the functions that its users call"
	}
	p.found.Add(f, finding.Evidence{})
}
