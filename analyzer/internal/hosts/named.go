package hosts

import (
	"errors"
	"fmt"
	"slices"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A HostError says why a host that the request names cannot load anything.
type HostError struct {
	Host  filetree.Path
	Cause error
}

func (e *HostError) Error() string { return fmt.Sprintf("its host %s: %v", e.Host, e.Cause) }
func (e *HostError) Unwrap() error { return e.Cause }

var errScript = errors.New("it is a script, such as a version manager's shim; name the program that it runs")

// hostOpens reports whether the user asks if a host can dlopen this very executable.
func (f *Finder) hostOpens(s *Subject) bool {
	return s.Origin == inputs.Named && len(f.Request.Hosts) > 0 && !slices.ContainsFunc(f.Request.Hosts, func(name filetree.Path) bool {
		host, _ := f.Files.Open(name)
		return host == s.ELF
	})
}

// namedHost returns, of the hosts that the request names, the first in which the least is wrong with the subject.
func (f *Finder) namedHost(s *Subject) (best *loader.Process, err error) {
	var least []int
	for _, name := range f.Request.Hosts {
		name = s.InContainer(name)
		host, err := f.Start(s.Root, name)
		if errors.Is(err, elffile.ErrNotELF) {
			if file, _ := f.Files.Open(name); execve.IsScript(file.Bytes) {
				err = errScript
			}
		}
		if err != nil {
			return nil, &HostError{name, err}
		}
		if len(f.Request.Hosts) == 1 {
			return host, nil
		}
		if misfit := f.misfit(s, host); best == nil || slices.Compare(misfit, least) < 0 {
			best, least = host, misfit
		}
	}
	return best, nil
}

// misfit counts what speaks against a host, the weightiest first.
func (f *Finder) misfit(s *Subject, host *loader.Process) []int {
	opened := host.Open(s.Path)
	refuses, passesOver := 0, 0
	if opened.Plugin == nil {
		refuses = 1
	}
	if name, _ := python.ParseFileName(s.Path); s.IsExtension() {
		if interpreter := f.interpreters.Get(host, python.InterpreterIn); interpreter == nil || !interpreter.Opens(name.Suffix) {
			passesOver = 1
		}
	}
	if isAddonName(s.Path) {
		version, versions := f.nodeVersions.Get(host, nodeVersionOf), AddonVersions(s.ELF)
		if version == 0 {
			passesOver = 2
		} else if len(versions) > 0 && !slices.Contains(versions, version) {
			passesOver = 1
		}
	}
	hosted := *s
	if hosted.Process = opened; len(opened.Problems) > 0 && !s.IsExtension() {
		opened = f.withRuntime(&hosted).Process
	}
	return []int{refuses, passesOver, opened.Faults()}
}
