package passes

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/execve"
)

// checkExecuteBits reports a program that the kernel will not start, for its own mode or its loader's.
func checkExecuteBits(p *pass) {
	// Bazel sets the modes of a build's files itself, and a toolchain's loader is not the one that will run.
	if !p.IsProgram() || p.IsFailedCommand || p.Origin == inputs.Linked || p.Origin == inputs.Data {
		return
	}
	f := report.Finding{Kind: report.NotExecutable, Object: p.Path.String(), Message: "it has no execute bit"}
	failure := execve.CheckPermission(p.Path)
	if libc := p.Process.Libc; failure == nil && libc != nil && p.Root.Toolchain.Interpreter == "" {
		failure, f.Library, f.Message = execve.CheckPermission(libc.Path), p.ELF.Interpreter, "its loader has no execute bit"
	}
	if failure != nil && failure.Cause == execve.NotExecutable {
		f.Causes, f.Advice = []string{failure.Reason}, failure.Fix
		p.found.Add(f, finding.Evidence{Condition: LoadFails})
	}
}
