package explain

import (
	"cmp"
	"fmt"

	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// isForSomePython also knows the names that a patched interpreter beside the host has added.
func (x *explanation) isForSomePython(symbol string, exporters func() []*loader.Object) bool {
	if x.IsAPI(symbol) || x.Interpreter == nil || !hosts.Python.IsAPI(symbol) {
		return x.IsAPI(symbol)
	}
	other, _ := x.Process.Lookup(exporters(), loader.Named(symbol))
	return other != nil
}

// explainAPISymbol says which interpreter a module that needs the symbol was built for.
func (x *explanation) explainAPISymbol(f *report.Finding, exporters func() []*loader.Object) {
	f.Family, f.Advice = "python", "build it with the headers of the interpreter that will import it"
	if x.Interpreter == nil || !x.Interpreter.ExportsAPI {
		f.Causes = append(f.Causes, fmt.Sprintf("%s does not export Python's C API", x.Process.Program.Path))
		f.Advice = "link the program with -rdynamic, or against the shared libpython"
		return
	}
	cause := fmt.Sprintf("%s (%s) does not export it", x.Interpreter.Path, x.Interpreter.Build())
	builtFor := python.OnlyExportedBy(f.Symbol)
	if builtFor == "" {
		if other, _ := x.Process.Lookup(exporters(), loader.Named(f.Symbol)); other != nil {
			builtFor = "an interpreter such as " + other.Path.String() + ", which exports it"
		}
	}
	f.Causes = append(f.Causes, cause, "the module was built for "+cmp.Or(builtFor, "another version of Python, or a patched one"))
}

// otherInterpreters returns the files that hold the C API of the interpreters beside the host.
func (x *explanation) otherInterpreters() []*loader.Object {
	var cores []*loader.Object
	for _, program := range x.Interpreter.Siblings() {
		if process, err := x.finder.Start(x.Root, program); err == nil {
			if core := python.CoreOf(process); core != nil {
				cores = append(cores, process.Program, &loader.Object{File: core.File, Path: program})
			}
		}
	}
	return cores
}
