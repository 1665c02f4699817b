package hosts

import (
	"slices"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// Place loads a file of the survey into the process that it will be loaded into, or returns ErrPostponed.
func (f *Finder) Place(index int) (*Subject, error) {
	fact := &f.Survey.facts[index]
	fact.isPostponed = false
	s, err := f.placeInRound(index, fact)
	if fact.isPostponed = s == nil && err == nil; fact.isPostponed {
		return nil, ErrPostponed
	}
	return s, err
}

// placeInRound returns nil to postpone.
func (f *Finder) placeInRound(index int, fact *fact) (*Subject, error) {
	v := f.Survey
	if v.round == alone {
		return f.placeAlone(index, fact)
	}
	s, err := f.loadAgain(index)
	if err != nil {
		return nil, err
	}
	if linked := f.inLinker(s); linked != nil && !f.isOpenedDirectly(s, fact.placement) {
		return linked, nil
	}
	if len(s.Process.Problems) == 0 || !s.mayBeUnknownPlugin() {
		return s, nil
	}
	switch v.round {
	case byEvidence:
		fact.placement = f.findHost(s, fact.lacks)
	case byFolder:
		if !fact.placement.hasHost() {
			fact.placement = f.hostOfFolder(s)
		}
		fact.placement.siblings = f.findSiblings(f.placed(s, fact.placement))
	}
	s = f.placed(s, fact.placement)
	if fact.note(s); fact.fails && v.round < last {
		return nil, nil
	}
	return s, nil
}

func (f *Finder) placeAlone(index int, fact *fact) (*Subject, error) {
	input := &f.Survey.Files[index]
	if err := f.checkVariant(input); err != nil {
		return nil, err
	}
	s, err := f.Load(input)
	if err != nil || len(f.Survey.Files) == 1 && input.Origin != inputs.Found {
		return s, err
	}
	fact.note(s)
	if s.IsProgram() || s.IsExtension() || s.Origin == inputs.Linked || !fact.fails && !s.IsHelper() {
		return s, nil
	}
	if s.mayBeUnknownPlugin() {
		fact.lacks = lacksOf(s)
	}
	f.kept.Get(index, func(int) loadResult { return loadResult{s, nil} })
	return nil, nil
}

type loadResult struct {
	subject *Subject
	err     error
}

// loadAgain returns a copy of what Load gave in the first round.
func (f *Finder) loadAgain(index int) (*Subject, error) {
	result := f.kept.Get(index, func(index int) loadResult {
		s, err := f.Load(&f.Survey.Files[index])
		return loadResult{s, err}
	})
	if result.err != nil {
		return nil, result.err
	}
	s := *result.subject
	return &s, nil
}

// mayBeUnknownPlugin is false where a build says what loads a file, and for the libraries that Python code opens.
func (s *Subject) mayBeUnknownPlugin() bool {
	return (s.Origin == inputs.Found || s.Origin == inputs.Named) && s.Process.Plugin != nil && !(s.IsHelper() && s.HasHost() && len(s.Request.Hosts) == 0)
}

// placed returns the subject as it is in another host, or unchanged if that cannot be started.
func (f *Finder) placed(s *Subject, p placement) *Subject {
	if !p.hasHost() && p.siblings == nil {
		return s
	}
	moved := *s
	host := s.Process.Host
	if !p.program.IsZero() {
		var err error
		if host, err = f.Start(s.Root, p.program); err != nil || !s.fits(host.Libc) {
			return s
		}
	}
	if !p.library.IsZero() {
		host = f.opened(host, p.library)
		moved.HostLibrary = host.Plugin
	}
	for _, sibling := range p.siblings {
		host = f.opened(host, sibling)
	}
	moved.Siblings, moved.hostWasFound, moved.ownScope = p.siblings, true, nil
	if moved.openIn(host) != nil {
		return s
	}
	return &moved
}

// fits reports whether a library is for a loader's machine and kind. One that needs no C library goes with either kind.
func (s *Subject) fits(libc *loader.Libc) bool {
	_, known := loader.LibcKindOf(s.ELF.File)
	return loader.Compatible(libc.File.Header, s.ELF.Header) && (!known || libc.Kind == s.Process.Libc.Kind)
}

type opening struct {
	host    *loader.Process
	library filetree.Path
}

// opened returns the process after a dlopen with RTLD_GLOBAL, which many plugins share.
func (f *Finder) opened(host *loader.Process, library filetree.Path) *loader.Process {
	return f.openings.Get(opening{host, library}, func(o opening) *loader.Process { return o.host.Open(o.library) })
}

// inLinker returns a library as part of the process that needs it, if the scan has one.
func (f *Finder) inLinker(s *Subject) *Subject {
	by, ok := f.Survey.linkers[s.ELF.ID]
	if ok && by.rank == byModule && s.IsHelper() {
		s.IsLinkedByModule = true
		return s
	}
	// Who names a library alone asks about dlopen, unless a program of the same request links it.
	isAskedAlone := s.Origin == inputs.Named && (s.HasHost() || by.rank == byLibrary)
	if !ok || isAskedAlone || len(s.Process.Problems) == 0 || f.Survey.Files[by.index].Root != s.Root {
		return nil
	}
	owner, err := f.loadAgain(by.index)
	if err != nil {
		return nil
	}
	linked := *s
	owner = f.placed(owner, by.placement)
	linked.IsLinked, linked.HostLibrary, linked.hostWasFound, linked.ownScope = true, owner.HostLibrary, true, nil
	if linked.openIn(owner.Process) != nil || linked.Process.Plugin == nil {
		return nil
	}
	// No program is known to load the two together, so only the other library's own symbols and run path count.
	if by.rank == byLibrary && (f.IsPublic(s) || slices.ContainsFunc(linked.Borrowed(nil), func(b Borrowing) bool { return b.Provider.File != owner.ELF })) {
		return nil
	}
	return &linked
}

// isOpenedDirectly tells a plugin that its host looks for by name, and so may open before the other plugin that links it.
func (f *Finder) isOpenedDirectly(s *Subject, found placement) bool {
	return found.hasHost() && slices.ContainsFunc(hostParts(f.placed(s, found)), func(part *loader.Object) bool {
		return f.spellsEntry(part.File, s.ELF, false)
	})
}

// hostOfFolder tries the hosts of the plugins beside the subject, which is evidence enough.
func (f *Finder) hostOfFolder(s *Subject) (best placement) {
	if s.HasHost() || f.IsPublic(s) {
		return best
	}
	least := s.Process.Faults()
	for _, host := range f.Survey.folderHosts[s.Path.Dir()] {
		hosted := f.placed(s, host)
		host.siblings = f.findSiblings(hosted)
		if left := f.placed(s, host).Process.Faults(); left < least && !hosted.isForOtherRelease() {
			best, least = placement{program: host.program, library: host.library}, left
		}
	}
	return best
}

// IsPublic reports whether the subject lies in a folder where the loader finds it for any program.
func (f *Finder) IsPublic(s *Subject) bool { return f.isInSystemFolder(s, s.Path) }

type folderOfLibc struct {
	libc   *loader.Libc
	folder filetree.Path
}

func (f *Finder) isInSystemFolder(s *Subject, file filetree.Path) bool {
	return f.systemFolders.Get(folderOfLibc{s.Process.Libc, file.Dir()}, func(key folderOfLibc) bool {
		own, err := key.folder.Tree.Stat(key.folder.Name)
		return err == nil && slices.ContainsFunc(key.libc.SystemFolders(s.Root.Tree), func(folder filetree.Path) bool {
			info, err := folder.Tree.Stat(folder.Name)
			return err == nil && info.ID == own.ID
		})
	})
}
