package passes

import (
	"fmt"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkGlibcFloor holds the subject, and the libraries that it ships with, to the oldest glibc that it must run on.
func checkGlibcFloor(p *pass) {
	if release := p.Request.MaxGlibc; release != "" {
		p.holdToGlibc(p.Shipped(), release, "the newest allowed is "+release, "")
	}
}

func (p *pass) holdToGlibc(objects []*loader.Object, release, why string, condition finding.Condition) {
	floor, _ := loader.ParseRelease(release)
	for _, object := range objects {
		for _, need := range object.VersionNeeds {
			for i, version := range need.Versions {
				if series, numbers := loader.SplitVersion(version.Name); series != "GLIBC_" || version.Weak || slices.Compare(numbers, floor) <= 0 {
					continue
				}
				p.found.Add(report.Finding{
					Kind: report.MissingVersion, Object: object.Path.String(), Library: version.Library, Version: version.Name,
					Symbols: symbolsOf(object.File, &need.Versions[i]),
					Message: fmt.Sprintf("it needs %s, and %s", version.Name, why),
					Advice:  "link against a sysroot of glibc " + release + " or older",
				}, finding.Evidence{Condition: condition, Referrer: object})
			}
		}
	}
}
