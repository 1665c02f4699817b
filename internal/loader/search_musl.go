package loader

import (
	"strings"

	"rules_elfcheck/internal/filetree"
)

// runAsMusl follows load_library of dynlink.c.
func (s *search) runAsMusl() {
	if strings.Contains(s.name, "/") {
		location := s.place(nil, s.name, s.name)
		_ = s.try(SearchStep{Source: ByPath, Place: location}, location)
		return
	}
	if s.tryFolders(ByLibraryPath, nil, s.system.LibraryPath) {
		return
	}
	for owner := s.referrer; owner != nil; owner = owner.Parent {
		if s.tryMuslRunPath(owner) {
			return
		}
	}
	s.trySystemFolders()
}

func (s *search) tryMuslRunPath(owner *Object) bool {
	source, list := choose(owner.HasRunPath, ByRunPath, ByRPath), choose(owner.HasRunPath, owner.RunPath, owner.RPath)
	if strings.Count(list, "$") != strings.Count(list, "$ORIGIN")+strings.Count(list, "${ORIGIN}") {
		s.record(SearchStep{Source: source, Owner: owner}, "skipped: musl drops a list that has any token but $ORIGIN")
		return false
	}
	if s.Restriction == SecureMode && owner == s.Program && strings.Contains(list, "$") {
		return false
	}
	var folders []filetree.Path
	for _, raw := range splitAsMusl(list) {
		expanded := raw
		if strings.Contains(raw, "$") {
			expanded = strings.ReplaceAll(strings.ReplaceAll(raw, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", owner.Origin().Name)
		}
		folders = append(folders, s.place(owner, raw, expanded))
	}
	return s.tryFolders(source, owner, folders)
}

func splitAsMusl(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ':' || r == '\n' })
}
