package analyzer

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// judgeImport checks what CPython asks of an extension module before and after dlopen.
func (j *judgement) judgeImport() {
	name, importable := python.ParseFileName(j.Path)
	if !j.isExtension() || !importable || j.process.Plugin == nil {
		return
	}
	if j.interpreter != nil && !j.interpreter.Opens(name.Suffix) {
		j.judgeSuffix(name)
		return
	}
	// The init function may be in a library that could not be found.
	if !slices.ContainsFunc(j.process.Problems, func(p loader.Problem) bool { return p.Library != "" && p.Version == nil }) {
		j.judgeInit(name)
	}
}

// judgeSuffix replaces the other findings, since the file is never opened.
func (j *judgement) judgeSuffix(name python.FileName) {
	j.findings, j.unexplained = nil, nil
	builtFor := "another interpreter"
	if build := python.BuildOf(name.Suffix); build != j.interpreter.Build() && build.Version != "" {
		builtFor = build.String()
	}
	hasTwin := slices.ContainsFunc(append([]string{".abi3.so", ".so"}, j.interpreter.Suffixes()...), func(suffix string) bool {
		return j.Path.Dir().Join(strings.TrimSuffix(j.Path.Base(), name.Suffix) + suffix).Exists()
	})
	if hasTwin && j.Origin != Named || j.Origin == Linked && j.Host.IsZero() {
		j.doubt(nil, j.Hints.Python, "it is for %s, and %s is %s", builtFor, j.interpreter.Path, j.interpreter.Build())
		return
	}
	j.add(report.Finding{
		Kind: report.PythonSuffix, Object: j.Path.String(),
		Message: fmt.Sprintf("%s never looks for the suffix %s", j.interpreter.Path, name.Suffix),
		Meaning: fmt.Sprintf("a module for %s; this one opens only %s, .abi3.so and .so", builtFor, strings.Join(j.interpreter.Suffixes(), ", ")),
		Advice:  "build or install it for this interpreter",
	})
}

func (j *judgement) judgeInit(name python.FileName) {
	function, hook := name.InitSymbols()
	offers := func(symbol string) bool {
		found, _ := j.process.Lookup(j.process.Plugin.Closure(), loader.Named(symbol))
		return found != nil || j.allows(symbol)
	}
	if offers(function) || offers(hook) && (j.interpreter == nil || takesExportHook(j.interpreter.Build())) {
		return
	}
	f := report.Finding{
		Kind: report.PythonInit, Symbol: function, Object: j.Path.String(), Message: "it does not export " + function,
		Meaning: "the function that Python calls to import " + name.Module,
		Advice:  "define it with PyMODINIT_FUNC, and keep it global in any version script",
	}
	others := pythonPlugin.entries(j.file)
	switch flaw := unexportedInit(j.file, function); {
	case flaw != "":
		f.Causes = []string{flaw}
	case len(others) > 0:
		f.Causes, f.Advice = []string{"it exports " + words.Some(others, 3) + ", for another module"}, "give the file and the module the same name"
		if mayBeRenamed := j.Origin == Linked || j.interpreter == nil; !name.IsTagged() && (mayBeRenamed || j.Origin != Named) {
			// libNAME.so is what a linker's output, or a library behind a thin module, is called.
			if strings.HasPrefix(name.Module, "lib") {
				return
			}
			if mayBeRenamed {
				f.Severity = report.Warning
			}
		}
	case j.Origin != Named && !j.usesPythonAPI():
		if _, own := j.ownPackage(); len(own.Loads) > 0 || j.Origin == Data {
			f.Severity, f.Causes = report.Warning, []string{"it uses none of Python's C API, so it is probably for ctypes or cffi"}
		}
	}
	j.add(f)
}

func takesExportHook(build python.Build) bool {
	release, _ := loader.ParseRelease(build.Version)
	return release == nil || slices.Compare(release, []int{3, 15}) >= 0
}

func (j *judgement) usesPythonAPI() bool {
	references, _ := j.file.References(j.process.Libc.Kind)
	return slices.ContainsFunc(references, pythonPlugin.isNamedBy)
}

// unexportedInit says how a file has the init function without offering it to dlsym, if it does.
func unexportedInit(file *loader.File, function string) string {
	mangled := fmt.Sprintf("_Z%d%sv", len(function), function)
	if defines(file, mangled) {
		return fmt.Sprintf(`it exports the C++ name %s: the definition lacks extern "C"`, mangled)
	}
	for name, symbol := range elffile.ParseSections(file.Bytes).Symbols() {
		if symbol.Defined() && (bytes.Equal(name, []byte(function)) || bytes.Equal(name, []byte(mangled))) {
			return "the file defines it, but it is hidden"
		}
	}
	return ""
}

// explainAPISymbol says which interpreter a module that needs the symbol was built for.
func (j *judgement) explainAPISymbol(f *report.Finding, exporters func() []*loader.Object) {
	f.Family, f.Advice = "python", "build it with the headers of the interpreter that will import it"
	if j.interpreter == nil || !j.interpreter.ExportsAPI {
		f.Causes = append(f.Causes, fmt.Sprintf("%s does not export Python's C API", j.process.Program.Path))
		f.Advice = "link the program with -rdynamic, or against the shared libpython"
		return
	}
	cause := fmt.Sprintf("%s (%s) does not export it", j.interpreter.Path, j.interpreter.Build())
	builtFor := python.OnlyExportedBy(f.Symbol)
	if builtFor == "" {
		if other, _ := j.process.Lookup(exporters(), loader.Named(f.Symbol)); other != nil {
			builtFor = "an interpreter such as " + other.Path.String() + ", which exports it"
		}
	}
	f.Causes = append(f.Causes, cause, "the module was built for "+cmp.Or(builtFor, "another version of Python, or a patched one"))
}

// otherInterpreters returns the files that hold the C API of the interpreters beside the host.
func (j *judgement) otherInterpreters() []*loader.Object {
	var cores []*loader.Object
	for _, program := range j.interpreter.Siblings() {
		if process, err := j.start(j.Root, program); err == nil {
			if core, _ := process.Lookup(process.Objects, loader.Named("PyModuleDef_Init")); core != nil {
				cores = append(cores, process.Program, &loader.Object{File: core.File, Path: program})
			}
		}
	}
	return cores
}
