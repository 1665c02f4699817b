package explain

import (
	"strings"
	"sync"

	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// A sourceSet is where imports of a module are looked for.
type sourceSet struct {
	site python.Site
	// only, if set, limits the search to one package and the files beside it.
	only string
}

func (s sourceSet) files() []filetree.Path {
	if s.only == "" {
		return python.Sources(s.site.Root)
	}
	return append(filetree.Glob(s.site.Root, "*.py"), python.Sources(s.site.Root.Join(s.only))...)
}

func sourceSets(s *hosts.Subject, module string) []sourceSet {
	own := sourceSet{site: s.Site()}
	if !own.site.Installed || s.Origin == inputs.Named {
		own.only = strings.TrimLeft(own.site.TopPackage(s.Path), "_")
	}
	if s.Interpreter != nil && !strings.Contains(module, ".") {
		if library, ok := s.Interpreter.StandardLibrary(); ok {
			return []sourceSet{own, {site: python.Site{Root: library}}}
		}
	}
	return []sourceSet{own}
}

// Fallbacks finds the code that would hide each broken module's failure. It reads each source once,
// and none unless a module is broken. The zero value is ready.
type Fallbacks struct {
	mutex sync.Mutex
	// broken has the modules of each source set: first by their own site, and then by the standard library.
	broken [2]map[sourceSet][]*report.File
}

// Note remembers an extension module's report, if it fails. It is safe for concurrent use.
func (f *Fallbacks) Note(s *hosts.Subject, file *report.File) {
	if !file.Fails() {
		return
	}
	sets := sourceSets(s, file.Module)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i, set := range sets {
		if f.broken[i] == nil {
			f.broken[i] = map[sourceSet][]*report.File{}
		}
		f.broken[i][set] = append(f.broken[i][set], file)
	}
}

// Add fills in the Fallbacks of each report that was noted.
func (f *Fallbacks) Add() {
	for _, broken := range f.broken {
		for set, files := range broken {
			var modules []string
			for _, file := range files {
				modules = append(modules, file.Module)
			}
			places := set.site.Fallbacks(set.files(), modules)
			for _, file := range files {
				file.Fallbacks = append(file.Fallbacks, places[file.Module]...)
			}
		}
	}
}
