package passes

import (
	"fmt"
	"slices"

	"rules_elfcheck/analyzer/internal/clash"
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// checkOpenMP reports a process whose OpenMP calls bind to two runtimes. To load two is harmless.
func checkOpenMP(p *pass) {
	if p.Process.Libc != nil {
		p.addMixedOpenMP(p.clashes.MixedOpenMP(p.Process), "each runtime takes the other's threads for a single one, or aborts on meeting it")
	}
}

func (p *pass) addMixedOpenMP(uses []clash.OpenMPUse, meaning string) {
	if uses == nil {
		return
	}
	var runtimes []*loader.Object
	referrers := map[*loader.Object][]string{}
	for _, use := range uses {
		if !slices.Contains(runtimes, use.Runtime) {
			runtimes = append(runtimes, use.Runtime)
		}
		referrers[use.Runtime] = append(referrers[use.Runtime], use.Referrer.Path.Base())
	}
	f := report.Finding{
		Kind: report.MixedOpenMP, Object: p.Path.String(), Library: runtimes[1].SOName, Meaning: meaning,
		Message: fmt.Sprintf("calls bind to both %s and %s", runtimes[0].SOName, runtimes[1].SOName),
		Advice:  "link all of them against one runtime, or preload LLVM's libomp, which also serves the code that GCC compiled",
	}
	for _, runtime := range runtimes {
		f.Causes = append(f.Causes, fmt.Sprintf("%s is called by %s", runtime.Path, words.Some(referrers[runtime], 5)))
	}
	p.found.Add(f, finding.Evidence{Condition: p.meeting(uses[0].Referrer)})
}
