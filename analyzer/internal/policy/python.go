package policy

import (
	"fmt"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/internal/words"
)

func isInUnopenedModule(c *check, f finding.Finding) bool {
	return f.Kind != report.PythonSuffix && c.IsForOtherInterpreter() && !isMissingBuiltin(c, f)
}

func isMeantForOtherPython(c *check, f finding.Finding) bool {
	if f.Kind != report.PythonSuffix {
		return false
	}
	_, hasTwin := c.Interpreter.OpensInstead(c.Path)
	return c.Origin != inputs.Named && hasTwin || c.Origin == inputs.Linked && len(c.Request.Hosts) == 0
}

func hiddenByTwin(c *check, _ finding.Finding) string {
	if c.Interpreter == nil || c.Origin != inputs.Found {
		return ""
	}
	if twin, ok := c.Interpreter.OpensInstead(c.Path); ok {
		return "this interpreter imports " + twin.Base() + " in its place"
	}
	return ""
}

func summarizeOtherPython(c *check, _ []string) (message, advice string) {
	name, _ := python.ParseFileName(c.Path)
	return fmt.Sprintf("it is for %s, and %s is %s", c.Interpreter.DescribeOther(name.Suffix), c.Interpreter.Path, c.Interpreter.Build()), c.Request.Hints.Python
}

func isSymbolOfHelper(c *check, f finding.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && c.IsHelper()
}

func summarizeHelper(c *check, symbols []string) (message, advice string) {
	return words.Plural(len(symbols), "undefined symbol") + " left to whatever loads it, since it is no extension module and none here needs it", c.Request.Hints.Allow
}

func loadedOnlyByPythonCode(c *check, _ finding.Finding) string {
	if !c.IsHelper() {
		return ""
	}
	return "it is no extension module and none here needs it, so only Python code would load it, in its own way or never"
}

// isInstalledModule tells an extension module that lies among its package's sources.
func (c *check) isInstalledModule() bool { return c.IsExtension() && c.Origin != inputs.Linked }

// An opening is a file that Python code may have the interpreter open.
type opening struct {
	host *loader.Process
	file filetree.Path
}

func open(o opening) *loader.Process { return o.host.Open(o.file) }

func mayBePreloaded(c *check, f finding.Finding) string {
	if f.Kind != report.MissingLibrary || !c.isInstalledModule() {
		return ""
	}
	brings := func(other filetree.Path) bool {
		return c.opened.Get(opening{c.Process.Host, other}, open).Loaded(f.Library) != nil
	}
	if reason := c.sources.WhoMayLoad(c.Site(), c.Path, python.Need{Library: f.Library, IsBroughtBy: brings}); reason != "" {
		return reason
	}
	if c.InWheel && python.LeavesWheel(c.Path, f.Search) {
		return "its run path leads to another distribution, which may be installed with it"
	}
	return ""
}

func mayBeLoadedGlobally(c *check, f finding.Finding) string {
	if f.Kind != report.UnresolvedSymbol || !c.isInstalledModule() || isAPI(c, f) {
		return ""
	}
	if family, _ := runtimes.Classify(f.Symbol); family.Instruments() {
		return ""
	}
	if c.globalLoad == nil {
		reason := c.sources.WhoMayExport(c.Site(), c.Path)
		c.globalLoad = &reason
	}
	return *c.globalLoad
}

func hasInitOfOtherModule(c *check, f finding.Finding) bool {
	if f.Condition != passes.InitOfOtherModule {
		return false
	}
	name, _ := c.ModuleFileName()
	return !name.IsTagged()
}

func mayBeRenamed(c *check, f finding.Finding) bool {
	return hasInitOfOtherModule(c, f) && (c.Origin == inputs.Linked || c.Interpreter == nil)
}

func isLibraryWithInit(c *check, f finding.Finding) bool {
	if !hasInitOfOtherModule(c, f) {
		return false
	}
	name, _ := c.ModuleFileName()
	return name.MayBeLibrary() && (c.Origin != inputs.Named || mayBeRenamed(c, f))
}

func isOpenedByCtypes(c *check, f finding.Finding) bool {
	if f.Condition != passes.NoPythonAPI || c.Origin == inputs.Named {
		return false
	}
	isImported, loadsLibraries := c.sources.UsesOf(c.Site(), c.Path)
	return loadsLibraries && !isImported
}

func meantForCtypes(c *check, f finding.Finding) string {
	if f.Condition != passes.NoPythonAPI || c.Origin != inputs.Data {
		return ""
	}
	if isImported, _ := c.sources.UsesOf(c.Site(), c.Path); isImported {
		return ""
	}
	return "it uses none of Python's C API, so it is probably for ctypes or cffi"
}
