package passes

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/execve"
)

// MovedVirtualenv says that a script would start if its virtualenv lay where it was made.
const MovedVirtualenv finding.Condition = "moved virtualenv"

// checkScript reports a script that the kernel does not start.
func checkScript(p *pass) {
	failure := p.ScriptFailure
	// The script's own mode is checkExecuteBits's.
	if failure == nil || failure.Cause == execve.NotExecutable && failure.File == p.Path {
		return
	}
	f := report.Finding{
		Kind: report.BadScript, Object: p.Path.String(), Message: "its shebang line names no interpreter that can run",
		Causes: []string{failure.Reason}, Advice: failure.Fix,
	}
	var evidence finding.Evidence
	switch {
	case failure.Cause == execve.CarriageReturn:
		f.Message = "a shebang line ends in a carriage return"
	case p.FormerInterpreter != "":
		f.Message, evidence.Condition = "its shebang line has the path of a virtualenv that is not there", MovedVirtualenv
		f.Causes = []string{"there is no " + p.FormerInterpreter}
		f.Advice = "put the virtualenv where it was made, or make it again at the path where it runs"
	}
	p.found.Add(f, evidence)
}
