package explain

import (
	"strings"
	"sync"

	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
)

// Fallbacks finds the code that would hide each broken module's failure. It reads no source unless
// a module is broken. The zero value is ready, and safe for concurrent use.
type Fallbacks struct {
	mutex  sync.Mutex
	broken []python.Broken
	files  []*report.File
}

// Note remembers an extension module's report, if it fails.
func (f *Fallbacks) Note(s *hosts.Subject, file *report.File) {
	if !file.Fails() {
		return
	}
	broken := python.Broken{Site: s.Site(), Module: file.Module, Absent: s.IsForOtherInterpreter()}
	broken.WholeSite = broken.Site.Installed && s.Origin != inputs.Named
	if s.Interpreter != nil && !strings.Contains(file.Module, ".") {
		broken.StandardLibrary, _ = s.Interpreter.StandardLibrary()
	}
	f.note(broken, file)
}

// NoteGap remembers the report of a file that is absent, if it is an extension module.
func (f *Fallbacks) NoteGap(gap python.Gap, file *report.File) {
	if !gap.Site.Root.IsZero() {
		file.Module = gap.Module
		f.note(python.Broken{Site: gap.Site, Module: gap.Module, Absent: true, WholeSite: true}, file)
	}
}

func (f *Fallbacks) note(broken python.Broken, file *report.File) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.broken, f.files = append(f.broken, broken), append(f.files, file)
}

// Add fills in the Fallbacks of each report that was noted.
func (f *Fallbacks) Add() {
	for i, places := range python.FindFallbacks(f.broken) {
		f.files[i].Fallbacks = places
	}
}
