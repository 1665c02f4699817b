package filetree

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// maxSymlinks is Linux's MAXSYMLINKS.
const maxSymlinks = 40

// A Sysroot is a folder of the machine seen as "/": absolute link targets start at its top,
// and ".." stops there.
type Sysroot struct {
	top     string
	machine Tree
}

// NewSysroot returns the tree below top. It reads files through machine, which is HostFS or
// a wrapper of it.
func NewSysroot(machine Tree, top string) *Sysroot {
	return &Sysroot{top: strings.TrimRight(top, "/"), machine: machine}
}

// Locate returns the sysroot's name for a machine path that lies inside it.
func (s *Sysroot) Locate(machinePath string) (Path, bool) {
	top, err := s.machine.Stat(s.top + "/")
	if err != nil {
		return Path{}, false
	}
	if !path.IsAbs(machinePath) {
		folder, _ := syscall.Getwd()
		machinePath = folder + "/" + machinePath
	}
	for end := len(machinePath); end >= 0; end = strings.LastIndexByte(machinePath[:end], '/') {
		if info, err := s.machine.Stat(machinePath[:end] + "/"); err == nil && info.ID == top.ID {
			return Path{s, "/" + strings.TrimLeft(machinePath[end:], "/")}, true
		}
	}
	return Path{}, false
}

// Resolve implements Tree.
func (s *Sysroot) Resolve(name string) (string, error) {
	resolved, links := "/", 0
	for name != "" {
		element, rest, isFolder := strings.Cut(name, "/")
		name = rest
		next := path.Join(resolved, element)
		if element == "" || element == "." || element == ".." {
			resolved = next
			continue
		}
		info, err := os.Lstat(s.top + next)
		switch {
		case err != nil:
			return "", err
		case info.Mode().Type() != fs.ModeSymlink:
			if isFolder && !info.IsDir() {
				return "", syscall.ENOTDIR
			}
			resolved = next
			continue
		}
		if links++; links > maxSymlinks {
			return "", syscall.ELOOP
		}
		target, err := os.Readlink(s.top + next)
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		if name = target; isFolder {
			name += "/" + rest
		}
	}
	return resolved, nil
}

func onMachine[T any](s *Sysroot, name string, use func(string) (T, error)) (T, error) {
	resolved, err := s.Resolve(name)
	if err != nil {
		var none T
		return none, err
	}
	return use(s.top + resolved)
}

// Stat implements Tree.
func (s *Sysroot) Stat(name string) (Info, error) { return onMachine(s, name, s.machine.Stat) }

// Map implements Tree.
func (s *Sysroot) Map(name string) (Mapping, error) { return onMachine(s, name, s.machine.Map) }

// List implements Tree.
func (s *Sysroot) List(name string) ([]Entry, error) { return onMachine(s, name, s.machine.List) }

// Readlink implements Tree.
func (s *Sysroot) Readlink(name string) (string, error) {
	folder, link := path.Split(name)
	return onMachine(s, folder, func(folder string) (string, error) { return s.machine.Readlink(folder + "/" + link) })
}

// Head implements Tree.
func (s *Sysroot) Head(name string, buffer []byte) ([]byte, error) {
	return onMachine(s, name, func(name string) ([]byte, error) { return s.machine.Head(name, buffer) })
}

// HasCapability implements Tree.
func (s *Sysroot) HasCapability(name string) bool {
	resolved, err := s.Resolve(name)
	return err == nil && s.machine.HasCapability(s.top+resolved)
}

// Display implements Tree.
func (s *Sysroot) Display(name string) string { return s.machine.Display(s.top + name) }
