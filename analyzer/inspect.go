package analyzer

import (
	"errors"
	"slices"

	"rules_elfcheck/analyzer/internal/explain"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/policy"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// Why traces one symbol, or one library, through the process of the request's only input.
func Why(request Request, name string) (trace *report.Trace, err error) {
	err = inspect(&request, func(s *stages, subject *hosts.Subject) {
		trace = s.explainer.Trace(subject, name)
		// Whatever ends the load early is part of the answer.
		trace.File.Findings = slices.DeleteFunc(s.findings(subject), func(f report.Finding) bool {
			concerns := f.Subject() == trace.Name || slices.Contains(f.Symbols, trace.Name)
			return !concerns && (trace.Provider != "" || f.Kind != report.MissingLibrary && f.Kind != report.Unloadable)
		})
	})
	return trace, err
}

// Tree lists the libraries that the request's only input loads.
func Tree(request Request) (tree *report.Tree, err error) {
	err = inspect(&request, func(s *stages, subject *hosts.Subject) {
		tree = explain.Tree(subject)
		tree.File.Findings = append([]report.Finding{}, s.findings(subject)...)
		tree.File.Promote(request.FailOn)
	})
	return tree, err
}

// inspect loads the request's only input, and keeps its files mapped while look runs.
func inspect(request *Request, look func(*stages, *hosts.Subject)) error {
	input := request.FileOf(request.Inputs[0])
	s := newStages(request, hosts.NewSurvey(nil))
	defer s.hosts.Files.Close()
	err := filetree.Guard(func() error {
		subject, err := s.hosts.Load(&input)
		if err == nil {
			look(s, subject)
		}
		return err
	})
	if err != nil {
		file := policy.Refuse(request, &input, err)
		file.Path = input.Path.String()
		return errors.New(report.Refusal(file))
	}
	return nil
}
