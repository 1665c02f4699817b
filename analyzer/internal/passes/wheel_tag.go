package passes

import (
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// checkWheelTag holds a file of a wheel to the machine, C library and interpreter that the wheel's name promises.
func checkWheelTag(p *pass) {
	if p.WheelTag == nil || p.ScriptFailure != nil {
		return
	}
	if breach := p.WheelTag.Breach(p.Path, p.ELF.File); breach != "" {
		f := report.Finding{Kind: report.WheelTag, Object: p.Path.String(), Message: breach, Advice: python.WheelAdvice}
		p.found.Add(f, finding.Evidence{Condition: LoadFails})
	}
	if release, tag := p.WheelTag.OldestGlibc(); release != "" {
		inWheel := slices.DeleteFunc(p.Shipped(), func(object *loader.Object) bool { return object.Path.Tree != p.Path.Tree })
		p.holdToGlibc(inWheel, release, "its wheel's tag "+tag+" promises glibc "+release, LoadFails)
	}
}
