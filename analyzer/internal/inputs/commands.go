package inputs

import (
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
)

// mayBeCommand tells the Python and JavaScript sources of a scan that may be run by their shebang lines.
// That leaves out the modules of installed packages, which are most of them.
func mayBeCommand(file filetree.Path) bool {
	if !strings.HasSuffix(file.Name, ".py") && !strings.HasSuffix(file.Name, ".js") {
		return false
	}
	if strings.Contains(file.Name, "node_modules/") && !strings.HasSuffix(file.Dir().Name, "bin") {
		return false
	}
	_, isModule := python.InstalledSite(file)
	return !isModule
}
