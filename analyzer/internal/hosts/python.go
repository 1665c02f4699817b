package hosts

import (
	"fmt"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// ownInterpreter returns that of the installation or virtualenv which holds the subject.
func (f *Finder) ownInterpreter(s *Subject) *loader.Process {
	site, installed := python.InstalledSite(s.Path)
	if !installed || s.Origin == inputs.Linked || s.Origin == inputs.Data || len(f.Request.Hosts) > 0 && !s.InEnvironment {
		return nil
	}
	name, _ := python.ParseFileName(s.Path)
	forSuffix, usual := site.Interpreters(name.Suffix)
	var own *loader.Process
	for _, program := range usual {
		if own, _ = f.Start(s.Root, program); own != nil {
			break
		}
	}
	opens := func(p *loader.Process) bool {
		interpreter := f.interpreters.Get(p, python.InterpreterIn)
		return interpreter != nil && interpreter.Opens(name.Suffix)
	}
	if !forSuffix.IsZero() && (own == nil || !opens(own)) {
		if other, _ := f.Start(s.Root, forSuffix); other != nil && opens(other) {
			return other
		}
	}
	return own
}

// toolchainInterpreter returns nil for an interpreter that could not be the subject's host.
func (f *Finder) toolchainInterpreter(s *Subject, libcKind loader.LibcKind) *loader.Process {
	program := f.Request.Python
	host, err := f.Start(f.pythonRoot, program)
	switch {
	case err != nil:
		s.WhyNoHost = fmt.Sprintf("%s cannot be read: %s", program, filetree.DescribeError(err))
	case host.Libc.Kind != libcKind || !loader.Compatible(host.Libc.File.Header, s.ELF.Header):
		s.WhyNoHost = fmt.Sprintf("%s is for %s on %s", program, host.Libc.Kind, host.Libc.Machine.Name)
	default:
		return host
	}
	return nil
}
