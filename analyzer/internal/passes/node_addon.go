package passes

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/report"
)

// checkNodeAddon checks what Node.js asks of an addon after dlopen: that it registers, and for this release.
func checkNodeAddon(p *pass) {
	if !strings.HasSuffix(p.Path.Name, ".node") || p.Process.Plugin == nil || p.LacksLibrary() {
		return
	}
	f := report.Finding{Kind: report.NodeAddon, Object: p.Path.String()}
	if !slices.ContainsFunc(p.Process.Plugin.Closure(), hosts.Node.IsPlugin) {
		f.Message, f.Meaning = "it does not register with Node.js", `what Node.js reports as "Module did not self-register"`
		f.Advice = "link the source file that has NAPI_MODULE_INIT or NODE_MODULE_INIT, and keep its symbol global in any version script"
		p.found.Add(f, finding.Evidence{})
		return
	}
	versions := hosts.AddonVersions(p.ELF)
	if len(versions) == 0 {
		return
	}
	if wanted := p.finder.NodeVersion(p.Subject); wanted != 0 && !slices.Contains(versions, wanted) {
		f.Message = fmt.Sprintf("it is for NODE_MODULE_VERSION %d, and its host has %d", versions[0], wanted)
		f.Advice = "build it for this release of Node.js, as npm rebuild does"
		p.found.Add(f, finding.Evidence{})
	}
}
