package filetree

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A Member is an entry of an archive. Trees share it, and do not change it.
type Member struct {
	// Name is relative and clean.
	Name string
	// Link is the text of a symlink, or the name of the member that a hard link repeats.
	Link    string
	Content Content
	Size    int64
	// Mode has the type and the permissions.
	Mode          fs.FileMode
	UID, GID      uint32
	IsHardLink    bool
	HasCapability bool
}

// Content is what a regular member holds. It lives as long as its archive is open.
type Content interface {
	Bytes() ([]byte, error)
	// Head fills buffer from the start, and returns the filled part.
	Head(buffer []byte) ([]byte, error)
}

// Unpacked is the tree that unpacking archives would make, over another tree or over nothing.
// It remembers what each layer replaced. Fill it before its first use.
type Unpacked struct {
	top     *node
	base    Tree
	display func(name string) string
	// layer is the number of the layer that is being applied, and later that of the last.
	layer int32
	nodes int

	// index has the folders that hold each name. It is made when Find is first called.
	index     map[string][]*place
	indexOnce sync.Once
}

// A node is one name's file, from the layer that brought it to the one that removed it.
type node struct {
	*Member
	// spelling is the name in the archive. It differs from Name for a hard link.
	spelling string
	children map[string]*node
	// previous is what the name stood for in lower layers.
	previous *node
	// removed is zero while the node is there. Touched is the last layer to write at or below it,
	// and emptied the last to remove all that lower layers had below it.
	added, removed, touched, emptied int32
	// isMerged marks a folder that the base has too.
	isMerged bool
}

// NewUnpacked returns a tree with no members. The base may be nil. Display spells the names
// that are not the base's.
func NewUnpacked(base Tree, display func(name string) string) *Unpacked {
	top := &node{Member: &Member{Mode: fs.ModeDir | 0o755}, isMerged: base != nil}
	return &Unpacked{top: top, base: base, display: display, layer: 1}
}

// child returns what a folder held under a name once a layer had been applied.
func (n *node) child(name string, layer int32) *node {
	child := n.children[name]
	for child != nil && child.added > layer {
		child = child.previous
	}
	if child == nil || child.removed != 0 && child.removed <= layer {
		return nil
	}
	return child
}

// A trail is the way from the top to a file, without symlinks. A file of the base has a nil node.
type trail struct {
	nodes []*node
	name  []byte
}

func (t *trail) last() *node { return t.nodes[len(t.nodes)-1] }

func (t *trail) String() string { return cmp.Or(string(t.name), "/") }

func (t *trail) push(element string, n *node) {
	t.nodes, t.name = append(t.nodes, n), append(append(t.name, '/'), element...)
}

func (t *trail) pop() {
	if len(t.nodes) > 1 {
		end := len(t.name) - 1
		for t.name[end] != '/' {
			end--
		}
		t.nodes, t.name = t.nodes[:len(t.nodes)-1], t.name[:end]
	}
}

// A lookup says how to resolve a name.
type lookup struct {
	layer int32
	// keepsLink stops at a symlink that is the last element.
	keepsLink bool
	// makesFolders makes a folder of the tree's own at each element.
	makesFolders bool
	// visit, if set, gets each member on the way, symlinks too, and the trail to its folder.
	visit func(t *trail, element string, found *node)
}

// resolve follows a name through both the tree and its base, since a symlink of either may lead
// into the other. On an error, the trail ends at the last file that was found.
func (u *Unpacked) resolve(name string, how lookup) (trail, error) {
	t := trail{nodes: append(make([]*node, 0, 8), u.top), name: make([]byte, 0, len(name)+1)}
	for links := 0; name != ""; {
		element, rest, isFolder := strings.Cut(name, "/")
		if name = rest; element == ".." {
			t.pop()
		}
		if element == "" || element == "." || element == ".." {
			continue
		}
		found, kind, link, err := u.step(&t, element, how.layer)
		if how.visit != nil && found != nil {
			how.visit(&t, element, found)
		}
		if kind == fs.ModeSymlink && (isFolder || !how.keepsLink) {
			if links++; links > maxSymlinks {
				return t, syscall.ELOOP
			}
			if link == "" {
				return t, syscall.ENOENT
			}
			if path.IsAbs(link) {
				t.nodes, t.name = t.nodes[:1], t.name[:0]
			}
			if name = link; isFolder {
				name += "/" + rest
			}
			continue
		}
		if how.makesFolders {
			found, kind, err = u.folderAt(t.last(), element, found, kind.IsDir()), fs.ModeDir, nil
		}
		if err != nil {
			return t, err
		}
		if t.push(element, found); isFolder && !kind.IsDir() {
			return t, syscall.ENOTDIR
		}
	}
	return t, nil
}

// step looks one element up at the end of a trail.
func (u *Unpacked) step(t *trail, element string, layer int32) (found *node, kind fs.FileMode, link string, err error) {
	if folder := t.last(); folder != nil {
		if found := folder.child(element, layer); found != nil {
			return found, found.Mode.Type(), found.Link, nil
		}
		if !folder.isMerged || folder.children[element] != nil {
			return nil, 0, "", syscall.ENOENT
		}
	}
	name := string(t.name) + "/" + element
	if link, err := u.base.Readlink(name); err == nil {
		return nil, fs.ModeSymlink, link, nil
	}
	info, err := u.base.Stat(name)
	return nil, info.Type, "", err
}

// at calls own for a member, or inBase for a file of the base.
func at[T any](u *Unpacked, name string, own func(*node) (T, error), inBase func(Tree, string) (T, error)) (T, error) {
	t, err := u.resolve(name, lookup{layer: u.layer})
	switch {
	case err != nil:
		var none T
		return none, err
	case t.last() == nil:
		return inBase(u.base, t.String())
	}
	return own(t.last())
}

// Stat implements Tree.
func (u *Unpacked) Stat(name string) (Info, error) {
	return at(u, name, func(n *node) (Info, error) {
		return Info{ID: ID{unpacked: n.Member}, Type: n.Mode.Type(), Perm: n.Mode &^ fs.ModeType, Size: n.Size}, nil
	}, Tree.Stat)
}

func (n *node) content() (Content, error) {
	switch {
	case n.Mode.IsDir():
		return nil, syscall.EISDIR
	case !n.Mode.IsRegular():
		return nil, errNotRegular
	}
	return n.Content, nil
}

// Map implements Tree.
func (u *Unpacked) Map(name string) (Mapping, error) {
	return at(u, name, func(n *node) (Mapping, error) {
		content, err := n.content()
		if err != nil {
			return Mapping{}, err
		}
		bytes, err := content.Bytes()
		return Mapping{Bytes: bytes}, err
	}, Tree.Map)
}

// Head implements Tree.
func (u *Unpacked) Head(name string, buffer []byte) ([]byte, error) {
	return at(u, name, func(n *node) ([]byte, error) {
		content, err := n.content()
		if err != nil {
			return nil, err
		}
		return content.Head(buffer)
	}, func(base Tree, name string) ([]byte, error) { return base.Head(name, buffer) })
}

// HasCapability implements Tree.
func (u *Unpacked) HasCapability(name string) bool {
	has, _ := at(u, name, func(n *node) (bool, error) { return n.HasCapability, nil },
		func(base Tree, name string) (bool, error) { return base.HasCapability(name), nil })
	return has
}

// Resolve implements Tree.
func (u *Unpacked) Resolve(name string) (string, error) {
	t, err := u.resolve(name, lookup{layer: u.layer})
	if err != nil {
		return "", err
	}
	return t.String(), nil
}

// Readlink implements Tree.
func (u *Unpacked) Readlink(name string) (string, error) {
	t, err := u.resolve(name, lookup{layer: u.layer, keepsLink: true})
	switch {
	case err != nil:
		return "", err
	case t.last() == nil:
		return u.base.Readlink(t.String())
	case t.last().Mode.Type() != fs.ModeSymlink:
		return "", syscall.EINVAL
	}
	return t.last().Link, nil
}

// List implements Tree.
func (u *Unpacked) List(name string) ([]Entry, error) { return u.list(name, true) }

// ListMembers is List without the files of the base.
func (u *Unpacked) ListMembers(name string) ([]Entry, error) { return u.list(name, false) }

func (u *Unpacked) list(name string, withBase bool) (entries []Entry, err error) {
	t, err := u.resolve(name+"/", lookup{layer: u.layer})
	if err != nil {
		return nil, err
	}
	folder := t.last()
	if withBase && (folder == nil || folder.isMerged) {
		entries, err = u.base.List(t.String())
	}
	if folder == nil {
		return entries, err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return folder.children[e.Name] != nil })
	entries = slices.Grow(entries, len(folder.children))
	for name, child := range folder.children {
		if child.removed == 0 {
			entries = append(entries, Entry{name, child.Mode.Type()})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// Display implements Tree. Over a base, a member goes by its name in the archive, wherever the
// base's symlinks have put it.
func (u *Unpacked) Display(name string) string {
	if u.base == nil {
		return u.display(name)
	}
	t, err := u.resolve(name, lookup{layer: u.layer, keepsLink: true})
	switch found := t.last(); {
	case found == nil || found.isMerged && (err != nil || found != u.top):
		return u.base.Display(name)
	case err == nil && !found.Mode.IsDir():
		return u.display("/" + found.spelling)
	}
	return u.display(name)
}

// Owns reports whether a name leads to a member, and not to a file of the base.
func (u *Unpacked) Owns(name string) bool {
	t, err := u.resolve(name, lookup{layer: u.layer})
	return err == nil && t.last() != nil && !t.last().isMerged
}

// Members returns the folders on the way to a name, and last the member itself.
func (u *Unpacked) Members(name string) []*Member {
	t, err := u.resolve(name, lookup{layer: u.layer})
	if err != nil {
		return nil
	}
	var members []*Member
	for _, n := range t.nodes {
		if n != nil {
			members = append(members, n.Member)
		}
	}
	return members
}
