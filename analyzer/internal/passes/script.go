package passes

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/execve"
)

// checkScript reports a script that the kernel does not start.
func checkScript(p *pass) {
	failure := p.ScriptFailure
	// The script's own mode is checkExecuteBits's.
	if failure == nil || failure.Cause == execve.NotExecutable && failure.File == p.Path {
		return
	}
	message := "its shebang line names no interpreter that can run"
	if failure.Cause == execve.CarriageReturn {
		message = "a shebang line ends in a carriage return"
	}
	p.found.Add(report.Finding{
		Kind: report.BadScript, Object: p.Path.String(), Message: message, Causes: []string{failure.Reason}, Advice: failure.Fix,
	}, finding.Evidence{})
}
