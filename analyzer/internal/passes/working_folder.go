package passes

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// checkWorkingFolder reports a library, or a loader, that only a relative path leads to.
func checkWorkingFolder(p *pass) {
	if p.Process.Libc == nil {
		return
	}
	isInWorkingFolder := func(o *loader.Object) bool {
		return o.Parent != nil && o.Path.Tree == p.Root.WorkingFolder.Tree && strings.HasPrefix(o.Path.Name, p.Root.WorkingFolder.Name)
	}
	add := func(referrer *loader.Object, name, meaning, advice string) {
		p.found.Add(report.Finding{
			Kind: report.WorkingFolder, Object: p.NameOf(referrer), Library: name,
			Message: name + " is found only from the current working folder", Meaning: meaning, Advice: advice,
		}, finding.Evidence{Referrer: referrer})
	}
	if name := p.ELF.Interpreter; p.IsProgram() && !path.IsAbs(name) {
		add(nil, name, "a relative PT_INTERP", "link the program with an absolute -Wl,--dynamic-linker")
	}
	if !slices.ContainsFunc(p.Process.New(), isInWorkingFolder) {
		return
	}
	for _, object := range p.lostUnder(loader.OtherWorkingFolder) {
		// Whoever sets LD_PRELOAD also chooses the working folder.
		if slices.ContainsFunc(p.Root.Preloads, func(preload loader.Preload) bool { return preload.Name == object.NeededAs }) {
			continue
		}
		if object.FoundBy == loader.ByPath {
			add(object.Parent, object.NeededAs, "a needed name with a slash, which the loader opens as a path; the linker wrote it since the library has no SONAME",
				fmt.Sprintf("link the library with -Wl,-soname,%s, and then link its user again with a run path", words.ShellWord(object.Path.Base())))
		} else {
			add(object.Parent, object.NeededAs, fmt.Sprintf("found in %s through a relative or empty entry of a %s", object.Path.Dir(), object.FoundBy),
				"start that entry with $ORIGIN, which stands for the folder of the file that has it")
		}
	}
}

// lostUnder returns the libraries that a restricted search does not find. A preload is nobody's need, and is left out.
func (p *pass) lostUnder(restriction loader.Restriction) (lost []*loader.Object) {
	for _, object := range p.Process.New() {
		if referrer := object.Parent; referrer != nil && !object.FoundBy.IsSystem() && !p.Process.Finds(referrer, object.NeededAs, restriction) &&
			slices.Contains(referrer.Needs(), object) {
			lost = append(lost, object)
		}
	}
	return lost
}
