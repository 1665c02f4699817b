package passes

import (
	"cmp"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkWheelTag holds a file of a wheel to the machine, C library and interpreter that the wheel's name promises.
func checkWheelTag(p *pass) {
	if p.WheelTag == nil {
		return
	}
	if breach := cmp.Or(p.WheelTag.Breach(p.ELF.File), p.WheelTag.SuffixBreach(p.Path)); breach != "" {
		p.found.Add(report.Finding{
			Kind: report.WheelTag, Object: p.Path.String(), Message: breach,
			Advice: "build the wheel on the platform that it is for, and let the build tool name it",
		}, finding.Evidence{Condition: LoadFails})
	}
	if release, tag := p.WheelTag.OldestGlibc(); release != "" {
		inWheel := slices.DeleteFunc(p.Shipped(), func(object *loader.Object) bool { return object.Path.Tree != p.Path.Tree })
		p.holdToGlibc(inWheel, release, "its wheel's tag "+tag+" promises glibc "+release, LoadFails)
	}
}
