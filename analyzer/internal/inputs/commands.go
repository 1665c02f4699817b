package inputs

import (
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
)

// mayBeCommand tells the few Python and JavaScript sources of a scan that are likely to be run by
// their shebang lines: those in a folder of programs, and those at the top of what was named.
func mayBeCommand(file, top filetree.Path) bool {
	if !strings.HasSuffix(file.Name, ".py") && !strings.HasSuffix(file.Name, ".js") {
		return false
	}
	if folder := file.Dir(); folder.Name != strings.TrimSuffix(top.Name, "/") && folder != top && !strings.HasSuffix(folder.Name, "bin") {
		return false
	}
	_, isModule := python.InstalledSite(file)
	return !isModule
}
