package loader

import (
	"path"
	"slices"
	"strings"
)

// A Restriction takes places away from a search, as another way of starting the program would.
type Restriction int

// The restrictions.
const (
	// Unrestricted takes nothing away.
	Unrestricted Restriction = iota
	// OtherWorkingFolder is a start in a folder that holds no library.
	OtherWorkingFolder
	// SecureMode is a start that gains rights (AT_SECURE), by a setuid bit or a file capability.
	SecureMode
)

// Finds reports whether a search for a name, made for the referrer, would lead to a file.
func (p *Process) Finds(referrer *Object, name string, restriction Restriction) bool {
	found := (&search{Process: p, referrer: referrer, name: name, Restriction: restriction}).run()
	return found.file != nil || found.undeclared
}

func startsWithOrigin(text string) bool {
	return strings.HasPrefix(text, "$ORIGIN") || strings.HasPrefix(text, "${ORIGIN}")
}

// rulesOut takes an entry of a run path, or a needed name with a slash, before and after its tokens are expanded.
func (s *search) rulesOut(owner *Object, raw, expanded string) bool {
	switch s.Restriction {
	case OtherWorkingFolder:
		return !path.IsAbs(raw) && !startsWithOrigin(raw)
	case SecureMode:
		return s.Libc.Kind == Glibc && s.distrusts(owner, raw, expanded)
	default:
		return false
	}
}

// distrusts follows _dl_dst_substitute: $ORIGIN must start its entry, and the program's own must
// lead into a system folder. A needed name may have no token at all.
func (s *search) distrusts(owner *Object, raw, expanded string) bool {
	switch {
	case raw == expanded:
		return false
	case raw == s.name:
		return true
	case !startsWithOrigin(raw):
		return strings.Contains(raw, "ORIGIN")
	}
	isAbove := func(folder string) bool { return strings.HasPrefix(path.Clean(expanded)+"/", folder+"/") }
	return owner == s.Program && !slices.ContainsFunc(s.Libc.systemFolders(), isAbove)
}

// System returns the system that the process was started in.
func (p *Process) System() *System { return p.system }
