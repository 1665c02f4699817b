package check

import (
	"fmt"
	"path"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/runfiles"
)

// explainMissingLibraries says where the build has a library that the loader does not find.
func (c *check) explainMissingLibraries(file *report.File) {
	for i := range file.Findings {
		f := &file.Findings[i]
		if f.Kind != report.MissingLibrary {
			continue
		}
		for _, library := range c.files {
			if cause, advice := c.whyNotFound(f, library); cause != "" {
				f.Causes, f.Advice = []string{cause}, advice
				break
			}
		}
	}
}

func (c *check) whyNotFound(f *report.Finding, library params.Artifact) (cause, advice string) {
	name := path.Base(library.ShortPath)
	wheel, _, isInWheel := strings.Cut(c.layout.NameOf(library), runfiles.SiteFolder)
	switch {
	case name == f.Library && isInWheel && f.Severity == report.Error && !strings.HasPrefix(f.Object, wheel+runfiles.SiteFolder):
		return fmt.Sprintf("a sibling wheel has it, as %s, but under Bazel each wheel has a folder of its own, which no run path of another reaches", c.layout.NameOf(library)),
			"load it with ctypes.CDLL before the import, or name its folder in LD_LIBRARY_PATH in the target's `env`"
	case name != f.Library && strings.HasPrefix(library.ShortPath, "_solib_") && c.soname(library) == f.Library:
		return fmt.Sprintf("%s has it under the file name %s, but the loader looks for its SONAME", library.Owner, name),
			fmt.Sprintf("rename the file of %s to %s, or copy it to that name with a genrule", library.Owner, f.Library)
	}
	return "", ""
}

func (c *check) soname(library params.Artifact) (soname string) {
	_ = c.layout.InRunfiles(library.ShortPath).Use(func(content []byte) { // What cannot be read has none.
		if file, err := elffile.Parse(content); err == nil {
			soname = strings.Clone(file.SOName)
		}
	})
	return soname
}
