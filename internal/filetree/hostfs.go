package filetree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

var errNotRegular = errors.New("not a regular file")

// HostFS is this machine's own file system. It uses system calls directly, since package os
// registers each file with the poller, which doubles the cost of opening a library.
type HostFS struct{}

// Stat implements Tree.
func (HostFS) Stat(name string) (Info, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(name, &stat); err != nil {
		return Info{}, err
	}
	//nolint:unconvert // The types of Dev and Mode differ between platforms.
	id, perm := ID{device: uint64(stat.Dev), inode: stat.Ino}, Permissions(uint32(stat.Mode))
	return Info{ID: id, Type: fileType(&stat), Perm: perm, Size: stat.Size}, nil
}

func fileType(stat *syscall.Stat_t) fs.FileMode {
	switch stat.Mode & syscall.S_IFMT {
	case syscall.S_IFREG:
		return 0
	case syscall.S_IFDIR:
		return fs.ModeDir
	default:
		return fs.ModeIrregular
	}
}

// open never waits, whatever the name turns out to be.
func open(name string) (int, error) {
	return syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
}

// Map implements Tree.
func (HostFS) Map(name string) (Mapping, error) {
	fd, err := open(name)
	if err != nil {
		return Mapping{}, err
	}
	defer syscall.Close(fd)
	var stat syscall.Stat_t
	if err := syscall.Fstat(fd, &stat); err != nil {
		return Mapping{}, err
	}
	switch fileType(&stat) {
	case 0:
		return mapDescriptor(fd, stat.Size)
	case fs.ModeDir:
		return Mapping{}, syscall.EISDIR
	default:
		return Mapping{}, errNotRegular
	}
}

// Head implements Tree.
func (HostFS) Head(name string, buffer []byte) ([]byte, error) {
	fd, err := open(name)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd)
	n, err := syscall.Read(fd, buffer)
	return buffer[:max(n, 0)], err
}

// Resolve implements Tree.
func (HostFS) Resolve(name string) (string, error) {
	if !filepath.IsAbs(name) {
		folder, err := syscall.Getwd()
		if err != nil {
			return "", err
		}
		name = folder + "/" + name
	}
	return filepath.EvalSymlinks(name)
}

// Readlink implements Tree.
func (HostFS) Readlink(name string) (string, error) { return os.Readlink(name) }

// List implements Tree.
func (HostFS) List(name string) ([]Entry, error) {
	found, err := os.ReadDir(name)
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{entry.Name(), entry.Type()}
	}
	return entries, err
}

// Display implements Tree.
func (HostFS) Display(name string) string { return strings.TrimPrefix(name, "./") }
