package filetree

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"
)

// A Manifest is a tree made from a list of files. It has no symlinks, so the place where a file
// was listed decides its $ORIGIN, wherever its bytes are kept. Fill it before its first use.
type Manifest struct {
	top     *member
	display func(name string) string
}

// A member is a folder where it has children, and a file where it has content.
type member struct {
	children map[string]*member
	content  content
}

type content interface {
	stat() (Info, error)
	mapAll() (Mapping, error)
	head(buffer []byte) ([]byte, error)
}

// NewManifest returns an empty tree whose names display spells for the user.
func NewManifest(display func(name string) string) *Manifest {
	return &Manifest{top: &member{children: map[string]*member{}}, display: display}
}

// Add lists, under name, the file that lies at source.
func (m *Manifest) Add(name string, source Path) Path {
	m.place(name).content = linked{source}
	return Path{m, path.Clean("/" + name)}
}

func (m *Manifest) place(name string) *member {
	current := m.top
	for element := range strings.SplitSeq(path.Clean("/" + name)[1:], "/") {
		if current.children == nil {
			current.children = map[string]*member{}
		}
		if current.children[element] == nil {
			current.children[element] = &member{}
		}
		current = current.children[element]
	}
	return current
}

func (m *Manifest) find(name string) (*member, error) {
	trail := []*member{m.top}
	for element := range strings.SplitSeq(name, "/") {
		current := trail[len(trail)-1]
		switch {
		case current.children == nil:
			return nil, syscall.ENOTDIR
		case element == "" || element == ".":
		case element == "..":
			trail = trail[:max(len(trail)-1, 1)]
		case current.children[element] == nil:
			return nil, syscall.ENOENT
		default:
			trail = append(trail, current.children[element])
		}
	}
	return trail[len(trail)-1], nil
}

func (m *Manifest) findFile(name string) (content, error) {
	found, err := m.find(name)
	if err != nil {
		return nil, err
	}
	if found.children != nil {
		return nil, syscall.EISDIR
	}
	return found.content, nil
}

// Stat implements Tree.
func (m *Manifest) Stat(name string) (Info, error) {
	found, err := m.find(name)
	if err != nil {
		return Info{}, err
	}
	if found.children != nil {
		return Info{ID: ID{member: found}, Type: fs.ModeDir, Perm: 0o755}, nil
	}
	return found.content.stat()
}

// Map implements Tree.
func (m *Manifest) Map(name string) (Mapping, error) {
	file, err := m.findFile(name)
	if err != nil {
		return Mapping{}, err
	}
	return file.mapAll()
}

// Head implements Tree.
func (m *Manifest) Head(name string, buffer []byte) ([]byte, error) {
	file, err := m.findFile(name)
	if err != nil {
		return nil, err
	}
	return file.head(buffer)
}

// Resolve implements Tree.
func (m *Manifest) Resolve(name string) (string, error) {
	_, err := m.find(name)
	return path.Clean("/" + name), err
}

// Readlink implements Tree.
func (m *Manifest) Readlink(string) (string, error) { return "", syscall.EINVAL }

// List implements Tree.
func (m *Manifest) List(name string) ([]Entry, error) {
	folder, err := m.find(name + "/")
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, child := range slices.Sorted(maps.Keys(folder.children)) {
		entry := Entry{Name: child}
		if folder.children[child].children != nil {
			entry.Type = fs.ModeDir
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// HasCapability implements Tree. A build's outputs have none.
func (m *Manifest) HasCapability(string) bool { return false }

// Display implements Tree.
func (m *Manifest) Display(name string) string { return m.display(path.Clean("/" + name)) }

type linked struct{ Path }

func (l linked) stat() (Info, error) {
	info, err := l.Tree.Stat(l.Name)
	info.Type = 0
	return info, err
}

func (l linked) mapAll() (Mapping, error)           { return l.Tree.Map(l.Name) }
func (l linked) head(buffer []byte) ([]byte, error) { return l.Tree.Head(l.Name, buffer) }
