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
	if s.PythonSite != nil {
		site, installed = *s.PythonSite, true
	}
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

// isPassedOver tells a module that an environment reaches out to and never opens, such as one of
// the base installation's debug interpreter.
func (s *Subject) isPassedOver() bool {
	if !s.IsOuter || s.Interpreter == nil {
		return false
	}
	_, hasTwin := s.Interpreter.OpensInstead(s.Path)
	return hasTwin || s.PythonSite.Installed && s.IsForOtherInterpreter()
}

// InterpreterOf starts the first of the programs that is CPython, if any is.
func (f *Finder) InterpreterOf(root *inputs.Root, programs []filetree.Path) *python.Interpreter {
	for _, program := range programs {
		if process, _ := f.Start(root, program); process != nil {
			return f.interpreters.Get(process, python.InterpreterIn)
		}
	}
	return nil
}

// Absent returns the subject for a file that is not there to be loaded.
func (f *Finder) Absent(file *inputs.File) *Subject {
	return &Subject{File: file, Request: f.Request, Process: &loader.Process{}}
}

// IsAPI reports whether the subject's kind of host may define a symbol. Of Python's names, only real ones count.
func (s *Subject) IsAPI(symbol string) bool {
	if s.NeedsInterpreter() {
		name, _ := python.ParseFileName(s.Path)
		return python.IsAPI(symbol, name.Suffix)
	}
	return s.Plugin != nil && s.Plugin.IsAPI(symbol)
}

// A WheelTagError says that an extension module is not for the system that its wheel names, and that this one cannot load it either.
type WheelTagError struct{ Breach string }

func (e *WheelTagError) Error() string { return e.Breach }

// blameWheel replaces the reason why a module has no process, where no sysroot would make its wheel right.
func (s *Subject) blameWheel(err error) error {
	if err != nil && s.WheelTag != nil && s.IsExtension() {
		if breach := s.WheelTag.Breach(s.Path, s.ELF.File); breach != "" {
			return &WheelTagError{breach}
		}
	}
	return err
}
