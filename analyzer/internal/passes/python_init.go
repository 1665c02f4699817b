package passes

import (
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// What a module without its init function has in its place.
const (
	// InitOfOtherModule says that it exports one for another name.
	InitOfOtherModule finding.Condition = "init of another module"
	// NoPythonAPI says that it has none, and uses none of the C API either.
	NoPythonAPI finding.Condition = "no Python API"
)

// checkPythonInit looks for the function that CPython calls after dlopen.
func checkPythonInit(p *pass) {
	name, isModule := p.ModuleFileName()
	// The function may be in a library that could not be loaded.
	if !isModule || p.LacksLibrary() {
		return
	}
	function, hook := name.InitSymbols()
	offers := func(symbol string) bool {
		found, _ := p.Process.Lookup(p.Process.Plugin.Closure(), loader.Named(symbol))
		return found != nil
	}
	if offers(function) || offers(hook) && (p.Interpreter == nil || p.Interpreter.Build().TakesExportHook()) {
		return
	}
	f := report.Finding{
		Kind: report.PythonInit, Symbol: function, Object: p.Path.String(), Message: "it does not export " + function,
		Meaning: "the function that Python calls to import " + name.Module,
		Advice:  "define it with PyMODINIT_FUNC, and keep it global in any version script",
	}
	var evidence finding.Evidence
	references, _ := p.ELF.References(p.Process.Libc.Kind)
	switch flaw, others := python.UnexportedInit(p.ELF, function), hosts.Python.Entries(p.ELF); {
	case flaw != "":
		f.Causes = []string{flaw}
	case len(others) > 0:
		f.Causes, f.Advice = []string{"it exports " + words.Some(others, 3) + ", for another module"}, "give the file and the module the same name"
		evidence.Condition = InitOfOtherModule
	case !slices.ContainsFunc(references, hosts.Python.IsNamedBy):
		evidence.Condition = NoPythonAPI
	}
	p.found.Add(f, evidence)
}
