// Package verdict prints stored reports and fails on them: in a validation action, and in elfcheck_test.
package verdict

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/words"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/params"
)

// ErrFindings ends a command that has printed why it fails.
var ErrFindings = errors.New("findings")

func show(out io.Writer, r *report.Report) error {
	text := report.NewText(out, false, bazeltext.Hints())
	text.Report(r)
	if err := text.Flush(); err != nil || r.Count().Errors == 0 {
		return err
	}
	return ErrFindings
}

// Validate writes NAME beside the report NAME.json, only if that has no error.
func Validate(out io.Writer, reportPath string) error {
	r, err := report.ReadFile(reportPath)
	if err != nil {
		return err
	}
	// A module cannot know whether a py_test will check its use of the C API, and most are held by one.
	// The report keeps the finding, but a build that printed it would warn about every module.
	for i := range r.Files {
		r.Files[i].Findings = slices.DeleteFunc(r.Files[i].Findings, func(f report.Finding) bool {
			return f.Severity == report.Warning && f.Advice == environment.NoInterpreterHint
		})
	}
	if err := show(out, r); err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(reportPath, ".json"), nil, 0o644)
}

// Test fails on an error, and on a target that it could not examine. Each line of the listing has
// a target, whether it must have a file to check, and its reports. For a "folder", the first
// report is of it as an image, and the others count only if it is none.
func Test(out io.Writer, listing string) error {
	lines, err := params.ReadLines(listing)
	if err != nil {
		return err
	}
	all, fileCounts := &report.Report{}, map[string]int{}
	var unexamined []string
	for _, line := range lines {
		fields, files := strings.Split(line, "\t"), 0
		for i, path := range fields[2:] {
			if _, isRead := fileCounts[path]; !isRead {
				r, err := report.ReadFile(path)
				if err != nil {
					return err
				}
				fileCounts[path], all.Files = len(r.Files), append(all.Files, r.Files...)
			}
			if files += fileCounts[path]; i == 0 && files > 0 && fields[1] == "folder" {
				break
			}
		}
		if files == 0 && fields[1] != "optional" {
			unexamined = append(unexamined, bazeltext.MainLabel(fields[0]))
		}
	}
	err = show(out, all)
	for _, target := range unexamined {
		fmt.Fprintf(out, "error: %s was not examined: there is no program or shared object at or below it that is checked\n", words.Printable(target))
		fmt.Fprintln(out, "  fix       name the target that links or holds the file; a cc_library is checked as part of those")
	}
	fmt.Fprintln(out, all.Count())
	isRefused := func(file report.File) bool {
		return file.Refused && !slices.ContainsFunc(file.Findings, func(f report.Finding) bool { return f.Baselined })
	}
	if err == nil && (len(unexamined) > 0 || slices.ContainsFunc(all.Files, isRefused)) {
		return ErrFindings
	}
	return err
}
