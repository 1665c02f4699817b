package report

import (
	"fmt"
	"slices"
)

// allKinds stands for every Kind.
const allKinds = "all"

// CheckKinds returns an error for a name that Promote does not know.
func CheckKinds(names []string) error {
	for _, name := range names {
		if name != allKinds && !slices.Contains(Kinds(), Kind(name)) {
			return fmt.Errorf("%q is not %s or one of %v", name, allKinds, Kinds())
		}
	}
	return nil
}

// Promote makes errors of the warnings of the named kinds, or of "all".
func (f *File) Promote(kinds []string) {
	all := slices.Contains(kinds, allKinds)
	for i := range f.Findings {
		if finding := &f.Findings[i]; finding.Severity == Warning && !finding.Baselined && (all || slices.Contains(kinds, string(finding.Kind))) {
			finding.Severity, finding.Promoted = Error, true
		}
	}
}
