package archive

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// An Archive is the list of an archive's members.
type Archive struct {
	Members []*filetree.Member
	// IsPackage marks a deb, which is always installed into a system that has other files.
	IsPackage bool
}

// Read lists an archive, whose content tells its format. Only a jar that begins with a script
// needs its name to be understood.
func (r *Reader) Read(name string, content []byte) (archive Archive, err error) {
	err = filetree.Guard(func() error {
		archive, err = r.read(name, content)
		return err
	})
	return archive, err
}

func (r *Reader) read(name string, content []byte) (Archive, error) {
	var archive Archive
	var err error
	switch {
	case len(content) == 0:
		err = errors.New("it is empty")
	case hasPrefix(content, "version https://git-lfs"):
		return archive, errors.New("it is a Git LFS pointer, and not the archive: run git lfs pull")
	case isDeb(content):
		if content, err = debData(content); err == nil {
			archive.Members, err = r.readWholeTar(content)
		}
		archive.IsPackage = true
	case !isTar(content) && (isZip(content) || !Recognizes(content) && (IsJar(name) || hasSuffix(name, []string{".zip"}))):
		if archive.Members, err = r.readZip(content, "archive"); err == nil {
			err = readSymlinks(archive.Members)
		}
		// Java does not read modes. Code that extracts a program sets its own.
		for i := 0; IsJar(name) && i < len(archive.Members); i++ {
			archive.Members[i].Mode |= 0o755
		}
	default:
		archive.Members, err = r.readWholeTar(content)
	}
	if err == nil {
		err = checkNames(archive.Members, "archive")
	}
	return archive, Damaged("archive", err)
}

func (r *Reader) readWholeTar(content []byte) ([]*filetree.Member, error) {
	tar, err := r.readTar(content, nil, true)
	switch {
	case len(tar.members) == 0 && (errors.Is(err, errBadHeader) || err != nil && !Recognizes(content)):
		err = errors.New("it holds no tar, zip or deb archive")
	case err == nil && !tar.isWhole:
		err = errTruncated
	}
	return tar.members, err
}

func checkNames(members []*filetree.Member, kind string) error {
	for _, member := range members {
		if member.Name == ".." || strings.HasPrefix(member.Name, "../") {
			return fmt.Errorf("member name %.200q leaves the %s", member.Name, kind)
		}
	}
	return nil
}

// Unpack returns the tree that unpacking the archive at the top of base would make. The base may be nil.
func (a Archive) Unpack(base filetree.Tree, display func(name string) string) (*filetree.Unpacked, error) {
	tree := filetree.NewUnpacked(base, display)
	for _, member := range a.Members {
		if err := Apply(tree, member); err != nil {
			return nil, Damaged("archive", err)
		}
	}
	return tree, nil
}

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// Apply puts a member into a tree, or removes what it names if it is a layer's whiteout. A name
// that climbs above the top stops there, as it does for a container runtime.
func Apply(tree *filetree.Unpacked, member *filetree.Member) error {
	switch folder, base := path.Split(member.Name); {
	// The folders that names imply count too.
	case tree.Len() > MaxMembers:
		return TooManyMembers(MaxMembers)
	case base == opaqueWhiteout:
		tree.Empty(strings.TrimSuffix(folder, "/"))
	case base == "..", base == whiteoutPrefix, base == whiteoutPrefix+".", base == whiteoutPrefix+"..":
	case strings.HasPrefix(base, whiteoutPrefix):
		tree.Remove(folder + base[len(whiteoutPrefix):])
	default:
		return tree.Add(member.Name, member)
	}
	return nil
}

// StripTopFolder takes off the one folder that all members lie in, as a packed sysroot's often do.
func (a Archive) StripTopFolder() {
	var top string
	for _, member := range a.Members {
		first, _, isBelow := strings.Cut(member.Name, "/")
		if top = cmp.Or(top, first); first != "" && (first != top || !isBelow && !member.Mode.IsDir()) {
			return
		}
	}
	if slices.Contains([]string{"bin", "etc", "lib", "lib32", "lib64", "opt", "usr"}, top) {
		return
	}
	for _, member := range a.Members {
		if _, member.Name, _ = strings.Cut(member.Name, "/"); member.IsHardLink {
			_, member.Link, _ = strings.Cut(member.Link, "/")
		}
	}
}
