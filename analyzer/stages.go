package analyzer

import (
	"rules_elfcheck/analyzer/internal/explain"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/internal/policy"
	"rules_elfcheck/analyzer/report"
)

// The stages keep what they have read for later files. All of it lives as long as the files that hosts has mapped.
type stages struct {
	hosts     *hosts.Finder
	passes    *passes.Runner
	policy    *policy.Policy
	explainer *explain.Explainer
}

func newStages(request *Request, survey *hosts.Survey) *stages {
	finder := hosts.NewFinder(request, survey)
	return &stages{finder, passes.NewRunner(finder), &policy.Policy{}, explain.New(finder)}
}

func (s *stages) findings(subject *hosts.Subject) []report.Finding {
	found := s.passes.Run(subject)
	s.policy.Apply(subject, found)
	s.explainer.Explain(subject, found)
	return found.Sorted()
}
