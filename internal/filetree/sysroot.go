package filetree

import (
	"errors"
	"path"
	"strings"
	"syscall"

	"rules_elfcheck/internal/memo"
)

// maxSymlinks is Linux's MAXSYMLINKS.
const maxSymlinks = 40

// A Sysroot is a folder of another tree seen as "/": absolute link targets start at its top,
// and ".." stops there.
type Sysroot struct {
	top   string
	outer Tree
	// folders spares asking again about the folders on the way to each file.
	folders memo.Map[string, element]
}

// An element is what a name without symlinks in its folders leads to.
type element struct {
	// target is the text of a symlink, and empty for anything else.
	target string
	err    error
}

// NewSysroot returns the tree below the folder top of outer.
func NewSysroot(outer Tree, top string) *Sysroot {
	return &Sysroot{top: strings.TrimRight(top, "/"), outer: outer}
}

// Locate returns the sysroot's name for a path of this machine that lies inside it.
func (s *Sysroot) Locate(outerName string) (Path, bool) {
	top, err := s.outer.Stat(s.top + "/")
	if err != nil {
		return Path{}, false
	}
	if !path.IsAbs(outerName) {
		folder, _ := syscall.Getwd()
		outerName = folder + "/" + outerName
	}
	for end := len(outerName); end >= 0; end = strings.LastIndexByte(outerName[:end], '/') {
		if info, err := s.outer.Stat(outerName[:end] + "/"); err == nil && info.ID == top.ID {
			return Path{s, "/" + strings.TrimLeft(outerName[end:], "/")}, true
		}
	}
	return Path{}, false
}

func (s *Sysroot) readElement(name string) element {
	target, err := s.outer.Readlink(s.top + name)
	if errors.Is(err, syscall.EINVAL) {
		return element{}
	}
	return element{target, err}
}

func (s *Sysroot) readFolder(name string) element {
	found := s.readElement(name)
	if found == (element{}) {
		_, found.err = s.outer.Stat(s.top + name + "/")
	}
	return found
}

// Resolve implements Tree.
func (s *Sysroot) Resolve(name string) (string, error) {
	resolved, links := "/", 0
	for name != "" {
		first, rest, isFolder := strings.Cut(name, "/")
		name = rest
		next := path.Join(resolved, first)
		var found element
		switch {
		case first == "" || first == "." || first == "..":
		case isFolder:
			found = s.folders.Get(next, s.readFolder)
		default:
			found = s.readElement(next)
		}
		if found.err != nil {
			return "", found.err
		}
		if found.target == "" {
			resolved = next
			continue
		}
		if links++; links > maxSymlinks {
			return "", syscall.ELOOP
		}
		if path.IsAbs(found.target) {
			resolved = "/"
		}
		if name = found.target; isFolder {
			name += "/" + rest
		}
	}
	return resolved, nil
}

func inOuter[T any](s *Sysroot, name string, use func(string) (T, error)) (T, error) {
	resolved, err := s.Resolve(name)
	if err != nil {
		var none T
		return none, err
	}
	return use(s.top + resolved)
}

// Stat implements Tree.
func (s *Sysroot) Stat(name string) (Info, error) { return inOuter(s, name, s.outer.Stat) }

// Map implements Tree.
func (s *Sysroot) Map(name string) (Mapping, error) { return inOuter(s, name, s.outer.Map) }

// List implements Tree.
func (s *Sysroot) List(name string) ([]Entry, error) { return inOuter(s, name, s.outer.List) }

// Readlink implements Tree.
func (s *Sysroot) Readlink(name string) (string, error) {
	folder, link := path.Split(name)
	return inOuter(s, folder, func(folder string) (string, error) { return s.outer.Readlink(folder + "/" + link) })
}

// Head implements Tree.
func (s *Sysroot) Head(name string, buffer []byte) ([]byte, error) {
	return inOuter(s, name, func(name string) ([]byte, error) { return s.outer.Head(name, buffer) })
}

// HasCapability implements Tree.
func (s *Sysroot) HasCapability(name string) bool {
	resolved, err := s.Resolve(name)
	return err == nil && s.outer.HasCapability(s.top+resolved)
}

// Display implements Tree.
func (s *Sysroot) Display(name string) string { return s.outer.Display(s.top + name) }
