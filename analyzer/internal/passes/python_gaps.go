package passes

import (
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A PythonGap is a file that a Python environment lacks, and the finding that says so.
type PythonGap struct {
	python.Gap
	File  inputs.File
	Found finding.List
}

// FindPythonGaps is the pass over what is not there. It has no subject to start from, so it runs once for a scan.
func (r *Runner) FindPythonGaps(parts *inputs.PythonParts) []PythonGap {
	var gaps []PythonGap
	seen := map[filetree.Path]bool{}
	add := func(near inputs.File, found []python.Gap) {
		for _, gap := range found {
			// Interpreters share their modules, and are reached by many names.
			if key := gap.Path.Dir().Real().Join(gap.Path.Base()); !seen[key] {
				seen[key], gaps = true, append(gaps, describeGap(near, gap))
			}
		}
	}
	for _, environment := range parts.Environments {
		add(environment.Marker, environment.Gaps)
		if interpreter := r.finder.InterpreterOf(environment.Marker.Root, environment.Programs()); interpreter != nil && environment.IsVirtual() {
			add(environment.Marker, slices.Concat(environment.GapsUnder(interpreter), interpreter.StandardGaps()))
		}
	}
	examined := map[filetree.Path]bool{}
	for _, file := range parts.Interpreters {
		programs := []filetree.Path{file.Path}
		if site, isModule := python.SiteAt(file.Path.Dir()); isModule {
			_, programs = site.Interpreters("")
		}
		if interpreter := r.finder.InterpreterOf(file.Root, programs); interpreter != nil && !examined[interpreter.Path.Real()] {
			examined[interpreter.Path.Real()] = true
			add(file, interpreter.StandardGaps())
		}
	}
	recorded := make([][]python.Gap, len(parts.Records))
	parallel.For(len(recorded), func(i int) { recorded[i] = python.RecordedGaps(parts.Records[i].Path) })
	for i, found := range recorded {
		add(parts.Records[i], found)
	}
	return gaps
}

func describeGap(near inputs.File, gap python.Gap) PythonGap {
	described := PythonGap{Gap: gap, File: near}
	described.File.Path = gap.Path
	f := report.Finding{
		Kind: report.PythonAbsent, Library: gap.Module, Object: gap.Path.String(), Message: gap.Message, Meaning: gap.Meaning, Advice: gap.Advice,
	}
	if gap.Module == "" {
		f.Kind = report.PythonInterpreter
	}
	described.Found.Add(f, finding.Evidence{})
	return described
}
