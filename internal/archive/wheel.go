package archive

import (
	"io/fs"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// A wheel's packages lie as deep as in an installation, so a run path that leaves them does not come back.
const (
	wheelPrefix = "/prefix"
	wheelSite   = wheelPrefix + "/lib/python/site-packages"
)

// ReadWheel returns the tree that installing a wheel would make. Its files display below name.
func (r *Reader) ReadWheel(name string, content []byte) (tree *filetree.Unpacked, err error) {
	err = filetree.Guard(func() error {
		own := &Reader{Store: r.Store, outer: r, maxBytes: MaxWheelBytes, maxMembers: MaxWheelMembers}
		members, err := own.readZip(content, "wheel")
		if err == nil {
			err = r.count(uint64(own.members.Load()), uint64(own.bytes.Load()))
		}
		if err == nil {
			err = checkNames(members, "wheel")
		}
		if err == nil {
			tree, err = install(name, members)
		}
		return Damaged("wheel", err)
	})
	return tree, err
}

// WheelTop returns the folder that holds a wheel's packages, scripts and data.
func WheelTop(tree *filetree.Unpacked) filetree.Path {
	return filetree.Path{Tree: tree, Name: wheelPrefix}
}

func install(wheel string, members []*filetree.Member) (*filetree.Unpacked, error) {
	// outsideSite has the names of the scripts and data, by where they are installed.
	outsideSite := map[string]string{}
	tree := filetree.NewUnpacked(nil, func(installed string) string {
		installed = path.Clean("/" + installed)
		if member, ok := strings.CutPrefix(installed, wheelSite); ok {
			return wheel + member
		}
		if member, ok := outsideSite[installed]; ok {
			return wheel + "/" + member
		}
		return "(installation)" + strings.TrimPrefix(installed, wheelPrefix)
	})
	if err := tree.Add(wheelSite, &filetree.Member{Mode: fs.ModeDir | 0o755}); err != nil {
		return nil, err
	}
	for _, member := range members {
		if member.Mode.IsDir() {
			continue
		}
		// An installer writes a symlink as a file that holds its text.
		member.Mode &= fs.ModePerm
		installed := installedName(member.Name)
		if !strings.HasPrefix(installed, wheelSite) {
			outsideSite[installed] = member.Name
		}
		if tree.Len() > 2*MaxWheelMembers {
			return nil, TooManyMembers(MaxWheelMembers)
		}
		if err := tree.Add(installed, member); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

// installedName moves NAME.data/SCHEME/... to where an installer puts it.
func installedName(name string) string {
	if first, rest, _ := strings.Cut(name, "/"); strings.HasSuffix(first, ".data") {
		switch scheme, below, ok := strings.Cut(rest, "/"); {
		case !ok:
		case scheme == "platlib" || scheme == "purelib":
			return wheelSite + "/" + below
		case scheme == "scripts":
			return wheelPrefix + "/bin/" + below
		case scheme == "data":
			return wheelPrefix + "/" + below
		}
	}
	return wheelSite + "/" + name
}
