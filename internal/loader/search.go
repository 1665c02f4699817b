package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"rules_elfcheck/internal/filetree"
)

// A search looks for one needed name.
type search struct {
	*Process
	referrer  *Object
	name      string
	recording bool
	Restriction
	result
}

// A result has no file where nothing was found, and a refusal where the find ends the load.
type result struct {
	file   *File
	path   filetree.Path
	source Source
	refusal
	undeclared bool
	unreadable error
	steps      []SearchStep
}

func (s *search) run() result {
	if s.Libc.Kind == Musl {
		s.runAsMusl()
	} else {
		s.runAsGlibc()
	}
	if s.file == nil && !strings.Contains(s.name, "/") {
		s.tryFolders(ByToolchain, nil, s.system.Toolchain.Folders)
	}
	return s.result
}

func (p *Process) openExactly(location filetree.Path) result {
	s := search{Process: p, recording: true}
	_ = s.try(SearchStep{Source: ByPath, Place: location}, location)
	return s.result
}

func (s *search) record(step SearchStep, outcome string) {
	if s.recording {
		step.Outcome = outcome
		s.steps = append(s.steps, step)
	}
}

// try opens one candidate, and returns the error of open().
func (s *search) try(step SearchStep, candidate filetree.Path) error {
	if candidate.IsZero() {
		return fs.ErrNotExist
	}
	file, err := s.system.Files.Open(candidate)
	if err != nil {
		if isUnreadable(err) && !errors.Is(err, fs.ErrPermission) {
			s.unreadable = fmt.Errorf("its library %s cannot be read: %w", candidate, err)
		}
		s.undeclared = s.undeclared || errors.Is(err, filetree.ErrUndeclared)
		if s.recording {
			s.record(step, describeOpenError(err, candidate))
		}
		return err
	}
	refusal, searchOn := s.refuse(file)
	if searchOn {
		s.record(step, "passed over: "+refusal.reason)
		return nil
	}
	if refusal.reason == "" && s.name == "libc.so.6" {
		refusal = s.Libc.refuseOtherRelease(file, step.Source)
	}
	s.file, s.path, s.source, s.refusal = file, candidate, step.Source, refusal
	return nil
}

func describeOpenError(err error, candidate filetree.Path) string {
	var pathError *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return choose(candidate.Dir().IsDir(), "not there", "no such folder")
	case errors.As(err, &pathError):
		return pathError.Err.Error()
	default:
		return err.Error()
	}
}

// tryFolders searches one list, and reports whether the search is over.
func (s *search) tryFolders(source Source, owner *Object, folders []filetree.Path) bool {
	if source == ByLibraryPath && s.Restriction == SecureMode {
		return false
	}
	for _, folder := range folders {
		if folder.IsZero() {
			continue
		}
		for _, place := range s.Libc.withSubfolders(folder) {
			candidate := place.Join(s.name)
			err := s.try(SearchStep{Source: source, Owner: owner, Place: place}, candidate)
			if s.file != nil {
				return true
			}
			if !errors.Is(err, syscall.ELOOP) {
				continue
			}
			if s.Libc.Kind == Musl {
				s.file, s.path, s.refusal = &File{Err: err}, candidate, refusal{"it is a loop of symlinks", "put the library itself at that path"}
				return true
			}
			if place.IsDir() {
				return false
			}
		}
	}
	return false
}

func (s *search) trySystemFolders() {
	s.tryFolders(BySystemFolder, nil, s.Libc.SystemFolders(s.system.Root))
}

// withSubfolders returns the folder, after those of its subfolders that glibc prefers.
func (l *Libc) withSubfolders(folder filetree.Path) []filetree.Path {
	return l.subfolders.Get(folder, func(folder filetree.Path) []filetree.Path {
		if l.Kind == Musl {
			return []filetree.Path{folder}
		}
		var places []filetree.Path
		if levels := folder.Join("glibc-hwcaps"); levels.IsDir() && l.AtLeast(2, 33) {
			for _, level := range l.Machine.hardwareFolders {
				places = append(places, levels.Join(level))
			}
		}
		tls, cpu := folder.Join("tls"), folder.Join(l.Machine.Name)
		if (tls.IsDir() || cpu.IsDir()) && !l.AtLeast(2, 37) {
			places = append(places, tls.Join(l.Machine.Name), tls, cpu)
		}
		return append(slices.DeleteFunc(places, func(p filetree.Path) bool { return !p.IsDir() }), folder)
	})
}

// place turns a path whose tokens are expanded into a Path. One that began with $ORIGIN stays in
// its owner's tree, which need not be the root. It is zero where the Restriction rules it out.
func (s *search) place(owner *Object, raw, expanded string) filetree.Path {
	if s.rulesOut(owner, raw, expanded) {
		return filetree.Path{}
	}
	if owner != nil && startsWithOrigin(raw) {
		return filetree.Path{Tree: owner.Path.Tree, Name: expanded}
	}
	return s.system.locate(expanded)
}
