package policy

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
)

// isSampleProgram tells the programs that tests read and never run, such as those of a debugger or a linker.
func isSampleProgram(c *check, f finding.Finding) bool {
	return f.Kind == report.NotExecutable && f.Library == "" && c.Origin == inputs.Found &&
		slices.ContainsFunc(strings.Split(c.Path.Dir().Name, "/"), func(folder string) bool {
			return slices.Contains([]string{"testdata", "test_data", "test-data", "fixtures"}, folder)
		})
}

func startsInKnownFolder(c *check, f finding.Finding) bool {
	return f.Kind == report.WorkingFolder && c.InImage() && c.IsCommand
}
