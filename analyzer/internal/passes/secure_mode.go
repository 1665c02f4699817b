package passes

import (
	"fmt"
	"io/fs"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// checkSecureMode reports a library that a program no longer finds when its start gains rights.
func checkSecureMode(p *pass) {
	isShipped := func(o *loader.Object) bool { return o.Parent != nil && !o.FoundBy.IsSystem() }
	if !p.IsProgram() || !slices.ContainsFunc(p.Process.Objects, isShipped) {
		return
	}
	privilege := p.privilege()
	if privilege == "" {
		return
	}
	for _, object := range p.lostUnder(loader.SecureMode) {
		ignored := "$ORIGIN"
		if object.FoundBy == loader.ByLibraryPath {
			ignored = "LD_LIBRARY_PATH"
		}
		p.found.Add(report.Finding{
			Kind: report.SecureMode, Object: p.NameOf(object.Parent), Library: object.NeededAs,
			Message: fmt.Sprintf("%s is found only through %s, which the program's %s turns off", object.NeededAs, ignored, privilege),
			Meaning: "the loader's secure mode, which applies whenever the start gains rights that the user lacks",
			Advice: fmt.Sprintf("link with an absolute run path, -Wl,-rpath,%s, or install the library in a system folder",
				words.ShellWord(object.Path.Dir().Real().Name)),
		}, finding.Evidence{Referrer: object.Parent})
	}
}

// privilege names what makes the kernel set AT_SECURE, or is empty.
func (p *pass) privilege() string {
	const setgid = fs.ModeSetgid | 0o010 // Without the group's execute bit, it marks mandatory locking.
	switch info, _ := p.Path.Tree.Stat(p.Path.Name); {
	case info.Perm&fs.ModeSetuid != 0:
		return "setuid bit"
	case info.Perm&setgid == setgid:
		return "setgid bit"
	case p.Path.Tree.HasCapability(p.Path.Name):
		return "file capability"
	}
	return ""
}
