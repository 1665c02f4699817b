package passes

import (
	"rules_elfcheck/analyzer/internal/clash"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// An environment is the extension modules that one interpreter could import together.
type environment struct {
	host *loader.Process
	// site is zero for modules that are not installed, and for those of a build, which has a folder for each wheel.
	site filetree.Path
	tree filetree.Tree
}

func siteOf(file *inputs.File) filetree.Path {
	if site, installed := python.InstalledSite(file.Path); installed && (file.Origin == inputs.Named || file.Origin == inputs.Found) {
		return site.Root
	}
	return filetree.Path{}
}

func environmentOf(module *hosts.Subject) environment {
	return environment{module.Process.Host, siteOf(module.File), module.Path.Tree}
}

// checkModuleClashes reports what collides once an extension module is imported after another of the scan.
func checkModuleClashes(p *pass) {
	if !p.IsExtension() || len(p.finder.Survey.Files) < 2 || !p.clashes.MayConflict(p.Process) {
		return
	}
	conflicts := p.environments.Get(environmentOf(p.Subject), p.compareModules)[p.Path]
	p.addCollisions(conflicts.Libraries, conflicts.Clashes)
	p.addMixedOpenMP(conflicts.OpenMP, "the first runtime is that of another extension module; they meet once both are imported")
}

func (r *Runner) compareModules(e environment) map[filetree.Path]clash.Conflicts {
	var paths []filetree.Path
	var modules []clash.Module
	for i := range r.finder.Survey.Files {
		file := &r.finder.Survey.Files[i]
		if _, importable := python.ParseFileName(file.Path); !importable || file.Path.Tree != e.tree || siteOf(file) != e.site {
			continue
		}
		if s, err := r.finder.Load(file); err == nil && s.IsExtension() && environmentOf(s) == e && !s.IsForOtherInterpreter() {
			paths, modules = append(paths, file.Path), append(modules, clash.Module{Name: s.Site().ModuleName(s.Path), Process: s.Process})
		}
	}
	byPath := map[filetree.Path]clash.Conflicts{}
	for i, conflicts := range r.clashes.Among(modules, r.contentsOf) {
		if conflicts.Libraries != nil || conflicts.Clashes != nil || conflicts.OpenMP != nil {
			byPath[paths[i]] = conflicts
		}
	}
	return byPath
}
