package python

import (
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// DescribeOther names the interpreter that would open a suffix which this one does not.
func (i *Interpreter) DescribeOther(suffix string) string {
	if build := BuildOf(suffix); build != i.Build() && build.Version != "" {
		return build.String()
	}
	return "another interpreter"
}

// OpensTwinOf reports whether the same module lies beside a file, with a suffix that the interpreter opens.
func (i *Interpreter) OpensTwinOf(file filetree.Path) bool {
	stem, _, _ := strings.Cut(file.Base(), ".")
	return slices.ContainsFunc(append([]string{".abi3.so", ".so"}, i.Suffixes()...), func(suffix string) bool {
		return file.Dir().Join(stem + suffix).Exists()
	})
}
