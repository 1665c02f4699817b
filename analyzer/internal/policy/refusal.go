package policy

import (
	"errors"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// Refuse describes a file that could not be checked at all.
func Refuse(request *inputs.Request, input *inputs.File, err error) report.File {
	f := report.Finding{Kind: report.Unverified, Severity: report.Warning, Message: filetree.DescribeError(err)}
	switch {
	case errors.Is(err, filetree.ErrUndeclared):
		f.Advice = request.Hints.Undeclared
	case errors.As(err, new(*loader.NoLibcError)):
		f.Advice = request.Hints.Sysroot
	}
	// Python packages carry test data and plugins for other systems, which nothing here will load.
	return report.File{Findings: []report.Finding{f}, Refused: !input.IsOptional() || errors.As(err, new(*filetree.DamagedMemberError))}
}
