// Command presubmit checks target patterns for CI: it reports every finding, and changes no BUILD file.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/baseline"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/fix"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/flags"
	"rules_elfcheck/internal/terminal"
	"rules_elfcheck/internal/words"
)

const usage = `Usage: bazel run @rules_elfcheck//:presubmit -- [flags] [PATTERN...] [-- -PATTERN...]

Builds the patterns (//... by default), and reports every file that will not load.

  --bazel-flag FLAG     a flag for that build, such as --config=musl; repeatable
  --build-events FILE   build nothing, and read the --build_event_json_file of a build
                        that had --output_groups=+elfcheck_reports and --keep_going
  --sarif FILE          also write the findings as SARIF 2.1.0
  --github              also write GitHub Actions annotations, and the job's summary
  --fail-on KIND        make errors of the warnings of a kind, or of all; repeatable
  --baseline FILE       the known faults; the default is that of elfcheck_config
  --update-baseline     add today's errors to the baseline
  --prune-baseline      remove the entries that are fixed

Exit status: 0 if all is clean, 1 if there are findings, 2 if it could not tell.
`

type options struct {
	patterns           []string
	bazelFlags, failOn flags.List
	buildEvents        string
	review             review
	baseline           baseline.Flags
}

func main() {
	code, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "presubmit:", err)
		code = cannotTell
	}
	os.Exit(code)
}

func parseOptions(arguments []string) (*options, error) {
	o := &options{}
	set := flag.NewFlagSet("presubmit", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Var(&o.bazelFlags, "bazel-flag", "")
	set.Var(&o.failOn, "fail-on", "")
	set.StringVar(&o.buildEvents, "build-events", "", "")
	set.StringVar(&o.review.sarif, "sarif", "", "")
	set.BoolVar(&o.review.github, "github", false, "")
	o.baseline.Register(set)
	operands, afterDashes, err := flags.Parse(set, arguments)
	if o.patterns = slices.Concat(operands, afterDashes); err == nil && o.buildEvents != "" && len(o.patterns)+len(o.bazelFlags) > 0 {
		err = errors.New("--build-events builds nothing, so it takes no pattern and no --bazel-flag")
	}
	if len(o.patterns) == 0 {
		o.patterns = []string{"//..."}
	}
	if err := report.CheckKinds(o.failOn); err != nil {
		return nil, fmt.Errorf("--fail-on: %w", err)
	}
	return o, err
}

func run(arguments []string) (int, error) {
	o, err := parseOptions(arguments)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Print(usage)
		return clean, err
	}
	if err != nil {
		return cannotTell, err
	}
	root, folder := os.Getenv("BUILD_WORKSPACE_DIRECTORY"), os.Getenv("BUILD_WORKING_DIRECTORY")
	if root == "" || os.Chdir(folder) != nil {
		return cannotTell, errors.New("start it with bazel run")
	}
	client := bazel.Client{Folder: folder}
	outcome, err := o.outcome(client)
	if err != nil {
		return cannotTell, err
	}
	all := merge(outcome.Reports)
	promote(all, o.failOn)
	if err := o.applyBaseline(root, all); err != nil {
		return cannotTell, err
	}
	dropBaselinedEdits(all)
	// Code review needs the place of every finding, and the diff only that of those with an edit.
	wanted := func(f *report.Finding) bool { return o.review.needsPlaces() || len(f.Edits) > 0 }
	// The search for a library builds it, which --build-events promises not to do.
	build := fix.Build{Flags: o.bazelFlags, Reports: outcome.Reports, Searches: func(f *report.Finding) bool { return o.buildEvents == "" && !f.Baselined }}
	fixes, err := fix.Apply(fix.NewWorkspace(root), client, []fix.Build{build}, wanted)
	if err != nil {
		return cannotTell, err
	}
	unchecked := describeUnchecked(all, outcome.Broken)
	return exitCode(all, unchecked), o.write(all, fixes, unchecked)
}

func (o *options) outcome(client bazel.Client) (*bazel.Outcome, error) {
	if o.buildEvents != "" {
		return bazel.ReadEvents(o.buildEvents)
	}
	return client.Reports(bazel.Request{Patterns: o.patterns, Flags: o.bazelFlags, BuildTargets: true})
}

// merge lists the files by name. They keep their findings, which the reports still share.
func merge(reports []*report.Report) *report.Report {
	all := &report.Report{Build: &report.Build{}}
	for _, r := range reports {
		all.Files = append(all.Files, r.Files...)
		all.Build.Baseline = cmp.Or(all.Build.Baseline, r.Build.Baseline)
	}
	slices.SortStableFunc(all.Files, func(a, b report.File) int { return cmp.Compare(a.Name(), b.Name()) })
	return all
}

func (o *options) applyBaseline(root string, all *report.Report) error {
	if o.baseline.Path == "" && all.Build.Baseline != "" {
		if o.baseline.Path = filepath.Join(root, all.Build.Baseline); !o.baseline.Update && !o.baseline.Prune {
			// A generated baseline, or one of another repository, is not there. The build has applied it.
			if _, err := os.Stat(o.baseline.Path); err != nil {
				return nil
			}
		}
	}
	o.baseline.Respell = bazeltext.StablePath
	return o.baseline.Run(all, nil, os.Stdout)
}

// dropBaselinedEdits keeps the diff to what this change is to blame for.
func dropBaselinedEdits(all *report.Report) {
	for _, file := range all.Files {
		for i := range file.Findings {
			if file.Findings[i].Baselined {
				file.Findings[i].Edits = nil
			}
		}
	}
}

func (o *options) write(all *report.Report, fixes *fix.Result, unchecked []string) error {
	if err := printText(os.Stdout, terminal.WantsColor(os.Stdout), all, fixes, unchecked); err != nil {
		return err
	}
	var plain strings.Builder
	_ = printText(&plain, false, all, fixes, unchecked) // A Builder does not fail.
	return o.review.write(all, fixes.Locate, os.Stdout, plain.String())
}

func printText(w io.Writer, color bool, all *report.Report, fixes *fix.Result, unchecked []string) error {
	text := report.NewText(w, color, bazeltext.Hints())
	text.Report(all)
	for _, file := range fixes.Changed {
		fmt.Fprint(text, fixes.Diff(file))
	}
	for _, message := range slices.Concat(fixes.Manual, fixes.Notes) {
		fmt.Fprintln(text, message)
	}
	for _, line := range unchecked {
		fmt.Fprintln(text, words.Printable("could not tell: "+line))
	}
	fmt.Fprintln(text, all.Count())
	return text.Flush()
}
