package analyzer

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// checkImportOrder adds to the findings of the extension modules that other modules keep from loading.
func (s *scan) checkImportOrder() {
	_ = filetree.Guard(func() error { // A file that is cut short meanwhile ends the pass.
		for _, failure := range s.passes.FindLateFailures(&s.packages) {
			s.policy.Apply(failure.Subject, &failure.Found)
			file := s.results[failure.Index]
			file.Findings = append(file.Findings, failure.Found.Sorted()...)
			file.Promote(s.request.FailOn)
			finding.Sort(file.Findings)
		}
		return nil
	})
}

// checkPythonGaps lists the files that the scan's Python environments lack, after those that they have.
func (s *scan) checkPythonGaps(parts *inputs.PythonParts) {
	_ = filetree.Guard(func() error { // A file that is cut short meanwhile ends the pass.
		for _, gap := range s.passes.FindPythonGaps(parts) {
			s.policy.Apply(s.hosts.Absent(&gap.File), &gap.Found)
			if gap.Found.Len() > 0 && !s.request.ExcludesBelow(gap.File.Top, gap.Path) {
				file := &report.File{Path: gap.Path.String(), PathInRoot: gap.File.PathInRoot(), Findings: gap.Found.Sorted()}
				file.Promote(s.request.FailOn)
				s.fallbacks.NoteGap(gap.Gap, file)
				s.results = append(s.results, file)
			}
		}
		return nil
	})
}
