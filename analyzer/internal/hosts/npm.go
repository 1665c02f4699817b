package hosts

import (
	"encoding/json"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// IsInPackageOfOtherSystem reports whether an addon's npm package says that it is not for Linux. Its users,
// such as those of fsevents, treat it as optional, though a node_modules that is copied from a Mac still has it.
func IsInPackageOfOtherSystem(addon filetree.Path) bool {
	if !isAddonName(addon) || !strings.Contains(addon.Name, nodeModules) {
		return false
	}
	var manifest struct{ OS []string }
	// A manifest that cannot be read names no system.
	_ = filetree.Path{Tree: addon.Tree, Name: addonPackage(addon.Name)}.Join("package.json").Use(func(content []byte) {
		_ = json.Unmarshal(content, &manifest)
	})
	isAllowed := func(system string) bool { return !strings.HasPrefix(system, "!") }
	return slices.Contains(manifest.OS, "!linux") || slices.ContainsFunc(manifest.OS, isAllowed) && !slices.Contains(manifest.OS, "linux")
}
