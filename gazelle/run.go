package gazelle

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/fix"
	"rules_elfcheck/internal/atomicfile"
	"rules_elfcheck/internal/flags"
	"rules_elfcheck/internal/words"
)

// fix builds the reports of the visited packages, and edits their files in memory.
func (l *elfcheckLanguage) fix() error {
	workspace, written := fix.NewWorkspace(l.root), map[string]*visit{}
	workspace.CanWrite = func(pkg string) bool { return written[pkg] != nil }
	for _, v := range l.visits {
		if v.file != nil {
			workspace.Adopt(v.file)
			written[v.pkg], v.changedByOthers = v, v.differsFromDisk() && mayLink(v.file)
		}
	}
	defer l.rememberTexts()
	client := bazel.Client{Folder: l.root}
	builds, err := l.buildReports(client)
	if err != nil {
		return err
	}
	result, err := fix.Apply(workspace, client, builds, func(finding *report.Finding) bool { return len(finding.Edits) > 0 })
	if err != nil {
		return err
	}
	for _, message := range result.Notes {
		say("%s", message)
	}
	for _, message := range result.Manual {
		l.leave(message)
	}
	noteUnfixable(builds, result)
	for _, file := range result.Changed {
		if l.edited = true; !slices.ContainsFunc(l.visits, func(v *visit) bool { return v.file == file }) {
			l.outside = append(l.outside, outsideFile{file, result.Diff(file)})
		}
	}
	return nil
}

func (l *elfcheckLanguage) buildReports(client bazel.Client) ([]fix.Build, error) {
	patterns := map[string][]string{}
	for _, v := range l.visits {
		if v.mayLink {
			for _, configuration := range append([]string{""}, v.hints.Configurations...) {
				patterns[configuration] = append(patterns[configuration], "//"+v.pkg+":all")
			}
		}
	}
	if len(patterns) > 0 && os.Getenv("TEST_WORKSPACE") != "" {
		say("no deps were checked, since a test cannot start Bazel; use elfcheck_test for that")
		return nil, nil
	}
	var builds []fix.Build
	// The default configuration comes last, so that Bazel is left with the user's analysis cache.
	for _, configuration := range slices.Backward(slices.Sorted(maps.Keys(patterns))) {
		build := fix.Build{Flags: flags.SplitWords(configuration), Searches: func(*report.Finding) bool { return true }}
		outcome, err := client.Reports(bazel.Request{Patterns: patterns[configuration], Flags: build.Flags})
		if err != nil {
			return nil, err
		}
		build.Reports = outcome.Reports
		builds = append(builds, build)
		if broken := outcome.Unexplained(); len(broken) > 0 {
			say("%s does not build, so only the rest was checked", words.Printable(strings.TrimSpace(words.Some(broken, 20)+" "+configuration)))
		}
	}
	return builds, nil
}

// noteUnfixable names the targets that will still fail for a reason that no dep fixes.
func noteUnfixable(builds []fix.Build, result *fix.Result) {
	var names []string
	for _, build := range builds {
		for _, r := range build.Reports {
			for i := range r.Files {
				file := &r.Files[i]
				for j := range file.Findings {
					if f := &file.Findings[j]; f.Severity == report.Error && len(f.Edits) == 0 && !result.Explained[f] {
						names = append(names, file.Name())
					}
				}
			}
		}
	}
	if slices.Sort(names); len(names) > 0 {
		say("no dep was found to fix %s; bazel build says why", words.Printable(words.Some(slices.Compact(names), 5)))
	}
}

// savedMeanwhile names the BUILD files that are no longer as Gazelle read them.
func (l *elfcheckLanguage) savedMeanwhile() string {
	var names []string
	for _, v := range l.visits {
		if v.wasSaved() {
			names = append(names, path.Join(v.pkg, path.Base(v.path)))
		}
	}
	for _, file := range l.outside {
		if now, _ := os.ReadFile(file.Path); !bytes.Equal(now, file.Content) {
			names = append(names, file.Path)
		}
	}
	return words.Printable(words.Some(names, 5))
}

func (l *elfcheckLanguage) rememberTexts() {
	for _, v := range l.visits {
		if v.file != nil {
			v.afterEdits = v.file.Format()
		}
	}
}

func (l *elfcheckLanguage) noteOtherLanguages() {
	var packages []string
	for _, v := range l.visits {
		if v.changedByOthers || v.file != nil && !bytes.Equal(v.afterEdits, v.file.Format()) && mayLink(v.file) {
			packages = append(packages, "//"+v.pkg)
		}
	}
	if len(packages) > 0 {
		say("another language changed %s after Bazel read it; a second run is due", words.Printable(words.Some(packages, 5)))
	}
}

func (l *elfcheckLanguage) gazelleHasDiff() bool {
	return slices.ContainsFunc(l.visits, func(v *visit) bool { return v.file != nil && !bytes.Equal(v.file.Content, v.file.Format()) })
}

// emitOutside does for the build_file of another repository what -mode has Gazelle do for a BUILD file.
func (l *elfcheckLanguage) emitOutside() (err error) {
	for _, file := range l.outside {
		switch l.mode {
		case "diff":
			_, err = fmt.Print(file.diff)
		case "print":
			_, err = fmt.Printf(">>> %s\n%s", file.Path, file.Format())
		default:
			err = atomicfile.Write(file.Path, file.Format())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
