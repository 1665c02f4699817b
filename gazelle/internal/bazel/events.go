package bazel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/parallel"
	"rules_elfcheck/internal/words"
)

// An Outcome is what a build shows.
type Outcome struct {
	Reports []*report.Report
	// Broken names what failed for another reason than a finding, and so was not checked.
	Broken []string

	failedLinks, tablePaths []string
}

// Unexplained returns what is broken, but for the links whose reports say what they lack.
func (o *Outcome) Unexplained() []string {
	isExplained := map[string]bool{}
	for _, r := range o.Reports {
		for _, file := range r.Files {
			isExplained[file.Label] = isExplained[file.Label] || file.Unlinked && len(file.Findings) > 0
		}
	}
	return slices.DeleteFunc(slices.Clone(o.Broken), func(name string) bool { return isExplained[name] })
}

// An event has the parts of build_event_stream.proto that are used.
type event struct {
	ID map[string]struct {
		Label   string
		Pattern []string
	}
	WorkspaceInfo   *struct{ LocalExecRoot string }
	OptionsParsed   *struct{ CmdLine []string }
	NamedSetOfFiles *struct{ Files []outputFile }
	Action          *struct {
		Success     bool
		Type, Label string
	}
	Aborted  *struct{ Reason string }
	Finished *struct{ ExitCode struct{ Code int } }
}

type outputFile struct {
	Name, URI  string
	PathPrefix []string
}

type eventReader struct {
	Outcome
	execRoot                          string
	files                             []outputFile
	options                           []string
	finished, failed, failedOnFinding bool
}

// ReadEvents reads what --build_event_json_file wrote, and the reports that it names.
func ReadEvents(path string) (*Outcome, error) { return readEvents(path, false) }

// readEvents trusts the flags of a build that this package started.
func readEvents(path string, isOurs bool) (*Outcome, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r eventReader
	for i, line := range bytes.Split(content, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 || isRoutine(line) {
			continue
		}
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, fmt.Errorf("%s:%d: not an event of --build_event_json_file: %w", path, i+1, err)
		}
		r.read(&e)
	}
	if err := r.checkComplete(isOurs); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.Sort(r.Broken)
	r.Broken = slices.Compact(r.Broken)
	return &r.Outcome, r.readReports()
}

// isRoutine spares decoding the events that there are several of for each target.
func isRoutine(line []byte) bool {
	id, ok := bytes.CutPrefix(line, []byte(`{"id":{"`))
	return ok && (bytes.HasPrefix(id, []byte("target")) || bytes.HasPrefix(id, []byte("progress"))) && !bytes.Contains(line, []byte(`"aborted"`))
}

func (r *eventReader) read(e *event) {
	switch {
	case e.WorkspaceInfo != nil:
		r.execRoot = e.WorkspaceInfo.LocalExecRoot
	case e.OptionsParsed != nil:
		r.options = e.OptionsParsed.CmdLine
	case e.NamedSetOfFiles != nil:
		for _, file := range e.NamedSetOfFiles.Files {
			if strings.HasSuffix(file.Name, ".elfcheck.json") || strings.HasSuffix(file.Name, tableSuffix) {
				r.files = append(r.files, file)
			}
		}
	case e.Action != nil && e.Action.Type == "ElfcheckValidate":
		r.failedOnFinding = true
	case e.Action != nil && !e.Action.Success:
		label := bazeltext.MainLabel(fromLatin1(e.Action.Label))
		if r.Broken = append(r.Broken, cmp.Or(label, e.Action.Type)); e.Action.Type == "CppLink" && !slices.Contains(r.failedLinks, label) {
			r.failedLinks = append(r.failedLinks, label)
		}
	case e.Aborted != nil && e.Aborted.Reason != "SKIPPED":
		for _, id := range e.ID {
			if name := cmp.Or(bazeltext.MainLabel(fromLatin1(id.Label)), words.Some(id.Pattern, 3)); name != "" {
				r.Broken = append(r.Broken, name)
			}
		}
	case e.Finished != nil:
		const testsFailed, noTests = 3, 4
		r.finished, r.failed = true, !slices.Contains([]int{0, testsFailed, noTests}, e.Finished.ExitCode.Code)
	}
}

func (r *eventReader) checkComplete(isOurs bool) error {
	has := func(text string) bool {
		return slices.ContainsFunc(r.options, func(option string) bool { return strings.Contains(option, text) })
	}
	switch {
	case !r.finished:
		return errors.New("the build did not finish")
	case !isOurs && (!has(reportsGroup) || !has("%elfcheck") && !has("%reports")):
		return fmt.Errorf("the build lacked the elfcheck aspect, or --output_groups=+%s", reportsGroup)
	case r.failed && !has("--keep_going"):
		r.Broken = append(r.Broken, "whatever the build did not reach without --keep_going")
	case r.failed && len(r.Broken) == 0 && !r.failedOnFinding:
		r.Broken = append(r.Broken, "a package or target that Bazel's log names")
	}
	return nil
}

func (r *eventReader) readReports() error {
	var paths []string
	for _, file := range r.files {
		path := filepath.Join(r.execRoot, filepath.Join(file.PathPrefix...), file.Name)
		if uri, err := url.Parse(file.URI); err == nil && uri.Scheme == "file" {
			path = uri.Path
		}
		if strings.HasSuffix(path, tableSuffix) {
			r.tablePaths = append(r.tablePaths, fromLatin1(path))
		} else {
			paths = append(paths, fromLatin1(path))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	r.Reports = make([]*report.Report, len(paths))
	errs := make([]error, len(paths))
	parallel.For(len(paths), func(i int) { r.Reports[i], errs[i] = report.ReadFile(paths[i]) })
	return cmp.Or(errs...)
}
