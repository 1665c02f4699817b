// Command action is what the aspect runs. It turns Bazel's terms into a request for the
// analyzer, and the findings back into labels.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/words"
)

// errFindings ends a command that has printed why.
var errFindings = errors.New("findings")

func main() {
	debug.SetGCPercent(400)
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		if !errors.Is(err, errFindings) {
			fmt.Fprintln(os.Stderr, "elfcheck:", words.Printable(err.Error()))
		}
		os.Exit(1)
	}
}

func run(command string, arguments []string) error {
	switch command {
	case "validate":
		return validate(arguments[0], arguments[1])
	case "test":
		return test(arguments[0])
	}
	o, err := parseOptions(arguments)
	if err != nil {
		return err
	}
	switch command {
	case "probe":
		return probe(o)
	case "check":
		return check(o)
	case "link":
		return checkFailedLink(o)
	}
	return fmt.Errorf("unknown command %q", command)
}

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
	return all, errFindings
}

func validate(reportPath, verdictPath string) error {
	if _, err := show([]string{reportPath}); err != nil {
		return err
	}
	return os.WriteFile(verdictPath, nil, 0o644)
}

func test(listing string) error {
	paths, err := readLines(listing)
	if err != nil {
		return err
	}
	all, err := show(paths)
	if all != nil {
		fmt.Println(all.Count())
	}
	return err
}

func readLines(path string) ([]string, error) {
	content, err := os.ReadFile(path)
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' }), err
}
