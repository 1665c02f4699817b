package inputs

import (
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
)

func isSource(name string) bool {
	return strings.HasSuffix(name, ".py") || strings.HasSuffix(name, ".js")
}

// isCommand tells the Python and JavaScript sources of a scan that may be run by their shebang lines. That leaves out
// the modules of installed packages, which are most of them, and files without an execute bit.
func isCommand(source filetree.Path) bool {
	if strings.Contains(source.Name, "node_modules/") && !strings.HasSuffix(source.Dir().Name, "bin") {
		return false
	}
	if _, isModule := python.InstalledSite(source); isModule {
		return false
	}
	info, err := source.Tree.Stat(source.Name)
	return err != nil || info.Perm&0o111 != 0
}
