package analyzer

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"rules_elfcheck/analyzer/internal/explain"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/internal/policy"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A scan takes each file of a request through the stages.
type scan struct {
	*stages
	request *Request
	survey  *hosts.Survey
	// results has an entry for each file, which stays nil for one that holds no native code.
	results   []*report.File
	fallbacks explain.Fallbacks
	packages  passes.Packages
	done      atomic.Int64
}

// Check checks each input. One that cannot be checked is listed as refused, and hides no other.
func Check(request Request) *report.Report {
	list := inputs.Expand(&request)
	defer list.Close()
	s := &scan{request: &request, survey: hosts.NewSurvey(list.Files), results: make([]*report.File, len(list.Files))}
	s.stages = newStages(&request, s.survey)
	// A library whose host is another file of the scan waits for a later round.
	for round := range s.survey.Rounds(func() *hosts.Finder { return s.hosts }) {
		for len(round) > 0 {
			round = round[parallel.While(len(round), func(i int) bool { return s.check(round[i]) }):]
			if s.hosts.Files.IsFull() {
				s.hosts.Files.Close()
				s.stages = newStages(&request, s.survey)
			}
		}
	}
	s.checkImportOrder()
	s.checkPythonGaps(&list.Python)
	s.fallbacks.Add()
	if !request.KeepMapped {
		s.hosts.Files.Close()
	}
	result := &report.Report{Version: report.Version}
	for _, file := range s.results {
		if file != nil {
			result.Files = append(result.Files, *file)
		}
	}
	refuseUnread(&request, list, result)
	return result
}

// refuseUnread keeps a verdict from resting on a member, such as a Python source, that could not be unpacked.
func refuseUnread(request *Request, list *inputs.List, result *report.Report) {
	for _, archive := range list.Unread() {
		name := archive.Path.String()
		if !slices.ContainsFunc(result.Files, func(file report.File) bool { return file.Refused && strings.HasPrefix(file.Path, name) }) {
			file := policy.Refuse(request, &archive, archive.Err)
			file.Path = name
			result.Files = append(result.Files, *file)
		}
	}
}

// check reports whether there is room to map further files.
func (s *scan) check(index int) bool {
	input := &s.survey.Files[index]
	file := &report.File{}
	err := filetree.Guard(func() error {
		subject, err := s.hosts.Place(index)
		if err != nil {
			return err
		}
		file.Findings = s.findings(subject)
		file.Promote(s.request.FailOn)
		if host := subject.Host(); !host.IsZero() {
			file.Host = host.String()
		}
		if subject.IsExtension() {
			file.Module = subject.Site().ModuleName(subject.Path)
			s.fallbacks.Note(subject, file)
			s.packages.Note(index, subject, file.Module)
		}
		return nil
	})
	if errors.Is(err, hosts.ErrPostponed) {
		return !s.hosts.Files.IsFull()
	}
	if err != nil {
		if file = policy.Refuse(s.request, input, err); file != nil {
			file.Promote(s.request.FailOn)
		}
	}
	if file != nil {
		file.Path, file.PathInRoot, file.Layer, s.results[index] = input.Path.String(), input.PathInRoot(), input.Layer(), file
	}
	if s.request.Progress != nil {
		s.request.Progress(int(s.done.Add(1)), len(s.results))
	}
	return !s.hosts.Files.IsFull()
}
