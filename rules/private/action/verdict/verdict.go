// Package verdict prints stored reports and fails on them: in a validation action, and in elfcheck_test.
package verdict

import (
	"errors"
	"fmt"
	"os"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/rules/private/action/params"
)

// ErrFindings ends a command that has printed why it fails.
var ErrFindings = errors.New("findings")

// show prints the findings of some reports, and returns all their files.
func show(paths []string) (*report.Report, error) {
	all := &report.Report{}
	for _, path := range paths {
		r, err := report.ReadFile(path)
		if err != nil {
			return nil, err
		}
		all.Files = append(all.Files, r.Files...)
	}
	text := report.NewText(os.Stdout, false, bazeltext.Hints())
	text.Report(all)
	if err := text.Flush(); err != nil || all.Count().Errors == 0 {
		return all, err
	}
	return all, ErrFindings
}

// Validate writes the output only if the report has no error.
func Validate(reportPath, output string) error {
	if _, err := show([]string{reportPath}); err != nil {
		return err
	}
	return os.WriteFile(output, nil, 0o644)
}

// Test fails on the reports that a file lists.
func Test(listing string) error {
	paths, err := params.ReadLines(listing)
	if err != nil {
		return err
	}
	all, err := show(paths)
	if all != nil {
		fmt.Println(all.Count())
	}
	return err
}
