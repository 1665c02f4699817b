package analyzer

import (
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// checkPythonGaps lists the files that the scan's Python environments lack, after those that they have.
func (s *scan) checkPythonGaps(parts *inputs.PythonParts) {
	// A file that is cut short meanwhile has had a finding of its own.
	_ = filetree.Guard(func() error {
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
