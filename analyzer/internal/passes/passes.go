// Package passes has the detectors, one in each file. A pass only adds findings. It reads no other
// pass's, and leaves their severity to the policy.
package passes

import (
	"rules_elfcheck/analyzer/internal/clash"
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
)

// all lists every pass, in the order in which they run.
var all = []func(*pass){
	checkCommand,
	checkLoading,
	checkVersions,
	checkUnderlinking,
	checkLoadOrder,
	checkGlibcFloor,
	checkAlignmentFloor,
	checkExecuteBits,
	checkScript,
	checkBlankPLT,
	checkGoOnMusl,
	checkCPULevel,
	checkPageSize,
	checkWorkingFolder,
	checkSecureMode,
	checkUnwinder,
	checkClashes,
	checkOpenMP,
	checkModuleClashes,
	checkPythonSuffix,
	checkPythonInit,
	checkWheelTag,
	checkNodeAddon,
	// This one comes last: it may add very many findings, and reserves exactly the room for them.
	checkSymbols,
}

// A Runner holds what the passes share between files. It is safe for concurrent use.
type Runner struct {
	// finder loads the other files of the scan, for a pass that compares the subject with them.
	finder *hosts.Finder

	clashes      clash.Index
	environments memo.Map[environment, map[filetree.Path]clash.Conflicts]
	contents     memo.Map[*loader.File, []inputs.StaticLibrary]
	threadExits  memo.Map[*loader.File, string]
}

// NewRunner returns a Runner for the subjects of one Finder.
func NewRunner(finder *hosts.Finder) *Runner { return &Runner{finder: finder} }

// A pass is what each detector is given.
type pass struct {
	*Runner
	*hosts.Subject
	found finding.List
}

// Run returns what all the passes find in one subject.
func (r *Runner) Run(subject *hosts.Subject) *finding.List {
	p := &pass{Runner: r, Subject: subject}
	for _, check := range all {
		check(p)
	}
	return &p.found
}
