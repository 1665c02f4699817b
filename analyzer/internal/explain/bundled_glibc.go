package explain

import (
	"fmt"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// diagnoseBundledGlibc blames a missing version or symbol of glibc on a part of another glibc that
// ships with the file, where that part asks for it or should have had it.
func (x *explanation) diagnoseBundledGlibc(f finding.Finding) diagnosis {
	if !strings.HasPrefix(f.Version, "GLIBC_") || x.Process.Libc == nil {
		return diagnosis{}
	}
	for _, part := range []*loader.Object{f.Referrer, x.Process.Loaded(f.Library)} {
		if part == nil || !loader.IsGlibcPart(part.SOName) || part.Parent == nil || part.FoundBy.IsSystem() ||
			part.Path.Real().Dir() == x.Process.Libc.Path.Real().Dir() {
			continue
		}
		return diagnosis{
			fmt.Sprintf("%s is a part of another glibc than the loader's, and the parts work only with those of their own build", part.Path),
			fmt.Sprintf("leave it out of the bundle, so that the system's is used: rm %s", words.ShellWord(part.Path.String())),
		}
	}
	return diagnosis{}
}
