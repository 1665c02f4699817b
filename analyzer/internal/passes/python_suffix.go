package passes

import (
	"fmt"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
)

// checkPythonSuffix finds an extension module that its interpreter never opens.
func checkPythonSuffix(p *pass) {
	if !p.IsForOtherInterpreter() {
		return
	}
	name, _ := python.ParseFileName(p.Path)
	p.found.Add(report.Finding{
		Kind: report.PythonSuffix, Object: p.Path.String(),
		Message: fmt.Sprintf("%s never looks for the suffix %s", p.Interpreter.Path, name.Suffix),
		Meaning: fmt.Sprintf("a module for %s; this one opens only %s",
			p.Interpreter.DescribeOther(name.Suffix), strings.Join(p.Interpreter.Suffixes(), ", ")),
		Advice: "build or install it for this interpreter",
	}, finding.Evidence{})
}
