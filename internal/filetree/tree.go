// Package filetree shows the loader the files that it would see: the machine's, a sysroot's,
// an archive's, an image's, or those of a manifest.
package filetree

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
)

// ErrUndeclared marks a file that exists, but that the caller may not rely on.
var ErrUndeclared = errors.New("not a declared input")

// A Tree resolves names as the kernel does: ".." applies after symlinks, and fails after a
// missing folder. Its methods are safe for concurrent use.
type Tree interface {
	// Stat follows symlinks.
	Stat(name string) (Info, error)
	// Map returns the content of a regular file.
	Map(name string) (Mapping, error)
	// Head fills buffer from the start of a regular file, and returns the filled part.
	Head(name string, buffer []byte) ([]byte, error)
	// Resolve returns the name without symlinks.
	Resolve(name string) (string, error)
	// Readlink returns the text of a symlink.
	Readlink(name string) (string, error)
	// List returns a folder's entries, sorted by name.
	List(name string) ([]Entry, error)
	// HasCapability reports whether a file grants capabilities to the process that runs it (setcap).
	HasCapability(name string) bool
	// Display spells a name for the user.
	Display(name string) string
}

// Info describes a file.
type Info struct {
	ID   ID
	Type fs.FileMode
	// Perm has the permission bits, with fs.ModeSetuid and fs.ModeSetgid.
	Perm fs.FileMode
	// Size is the length of a regular file.
	Size int64
}

// Permissions turns the mode of stat(2), or of a tar header, into an Info's Perm.
func Permissions(mode uint32) fs.FileMode {
	perm := fs.FileMode(mode) & fs.ModePerm
	if mode&syscall.S_ISUID != 0 {
		perm |= fs.ModeSetuid
	}
	if mode&syscall.S_ISGID != 0 {
		perm |= fs.ModeSetgid
	}
	return perm
}

// An ID is equal for all the names of one file.
type ID struct {
	device, inode uint64
	member        *member
	unpacked      *Member
}

// An Entry is a name in a folder. Its type is not followed through symlinks.
type Entry struct {
	Name string
	Type fs.FileMode
}

// A Path is a name in a tree. The zero Path names nothing.
type Path struct {
	Tree Tree
	Name string
}

// IsZero reports whether p names nothing.
func (p Path) IsZero() bool { return p.Tree == nil }

func (p Path) String() string { return p.Tree.Display(p.Name) }

// Join appends a relative name. It does not clean the result, since ".." is not textual.
func (p Path) Join(name string) Path {
	if strings.HasSuffix(p.Name, "/") {
		return Path{p.Tree, p.Name + name}
	}
	return Path{p.Tree, p.Name + "/" + name}
}

// Dir drops the last element, without cleaning.
func (p Path) Dir() Path {
	switch slash := strings.LastIndexByte(p.Name, '/'); slash {
	case -1:
		return Path{p.Tree, "."}
	case 0:
		return Path{p.Tree, "/"}
	default:
		return Path{p.Tree, p.Name[:slash]}
	}
}

// Base returns the last element.
func (p Path) Base() string { return p.Name[strings.LastIndexByte(p.Name, '/')+1:] }

// Exists reports whether p leads to a file or folder.
func (p Path) Exists() bool {
	_, err := p.Tree.Stat(p.Name)
	return err == nil
}

// IsDir reports whether p leads to a folder.
func (p Path) IsDir() bool {
	info, err := p.Tree.Stat(p.Name)
	return err == nil && info.Type.IsDir()
}

// Real returns p without symlinks, or p itself where it leads nowhere.
func (p Path) Real() Path {
	if name, err := p.Tree.Resolve(p.Name); err == nil {
		return Path{p.Tree, name}
	}
	return p
}

// Use calls use with the file's content, which it must not keep.
func (p Path) Use(use func(content []byte)) error {
	mapping, err := p.Tree.Map(p.Name)
	if err != nil {
		return err
	}
	defer mapping.Close()
	use(mapping.Bytes)
	return nil
}
