package inputs

import (
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A LinkError says why a symlink that a scan has met was not followed.
type LinkError struct {
	Target string
	// Dangles is false for a link to a folder above the scanned one.
	Dangles bool
}

func (e *LinkError) Error() string {
	if e.Dangles {
		return "it is a symlink to " + e.Target + ", which does not exist"
	}
	return "it is a symlink to " + e.Target + ", a folder around the scanned one, and was not followed"
}

// An entry is a name that a walk has met.
type entry struct {
	filetree.Path
	isSymlink bool
	// err is why a folder could not be listed.
	err error
}

// A folderScan lists one named folder, and the folders that its symlinks lead to.
type folderScan struct {
	*List
	// walked has the real paths of the folders whose files are listed already.
	walked []filetree.Path
}

func (l *List) addFolder(folder File) {
	folder.ForPython = folder.ForPython || folder.InEnvironment
	if folder.Origin == Named {
		folder.Origin = Found
	}
	folder.Top = folder.Path
	(&folderScan{List: l}).add(folder, "")
}

// add lists a folder that lies at below in the named one.
func (s *folderScan) add(folder File, below string) {
	s.walked = append(s.walked, folder.Path.Real())
	relative := func(file filetree.Path) string {
		return strings.TrimLeft(below+"/"+strings.TrimLeft(file.Name[len(folder.Path.Name):], "/"), "/")
	}
	entries := walk(folder.Path, folder.Container, func(file filetree.Path) bool {
		return len(s.request.Exclude) > 0 && s.request.excludes(file, relative(file))
	})
	var roots []nestedRoot
	if folder.Origin == Found {
		roots = findRoots(folder.Root, entries)
	}
	// Following a link takes system calls, and a system has tens of thousands.
	links := make([]link, len(entries))
	parallel.For(len(entries), func(i int) {
		if entries[i].isSymlink {
			links[i] = followAmong(roots, folder.Root, entries[i].Path, relative(entries[i].Path))
		}
	})
	for i, e := range entries {
		file := folder
		file.Path, file.Root = enter(roots, folder.Root, e.Path)
		if file.Root != folder.Root {
			file.Top = filetree.Path{Tree: file.Root.Tree, Name: "/"}
		}
		switch link := links[i]; {
		case e.err != nil || link.err != nil:
			if file.Err = e.err; e.isSymlink {
				file.Err = link.err
			}
			s.Files = append(s.Files, file)
		case !e.isSymlink && mayShipCode(e.Base()) && isWorthNaming(&file, relative(e.Path)):
			file.Err = ErrNotOpened
			s.Files = append(s.Files, file)
		case !e.isSymlink || link.toFile:
			s.Files = append(s.Files, file)
		case !link.toFolder.IsZero() && file.Root == folder.Root:
			s.addLinkedFolder(file, link.toFolder, relative(e.Path))
		}
	}
}

// A link is what a symlink leads to. The zero link has nothing to check.
type link struct {
	toFile   bool
	toFolder filetree.Path
	err      error
}

// followAmong leaves out a link that crosses the edge of a nested root, as a cross compiler's do both ways.
// What it leads to is checked on the side that it lies on.
func followAmong(roots []nestedRoot, outer *Root, name filetree.Path, below string) link {
	inside, root := enter(roots, outer, name)
	found := follow(inside, below)
	if len(roots) == 0 || found == (link{}) {
		return found
	}
	target, _ := name.Tree.Readlink(name.Name)
	_, other := enter(roots, outer, filetree.Path{Tree: name.Tree, Name: path.Join(name.Dir().Name, target)})
	if !path.IsAbs(target) && other != root && (root == outer || found.err != nil && strings.HasSuffix(name.Dir().Name, "/bin")) && name.Exists() {
		return link{}
	}
	return found
}

func follow(name filetree.Path, below string) link {
	target, _ := name.Tree.Readlink(name.Name)
	switch info, err := name.Tree.Stat(name.Name); {
	case filetree.IsAbsent(err):
		if !mayHaveLedToCode(below) {
			return link{}
		}
		return link{err: &LinkError{Target: target, Dangles: true}}
	case err != nil:
		return link{err: err}
	case info.Type.IsDir():
		return link{toFolder: name.Real()}
	default:
		return link{toFile: info.Type.IsRegular() && !isAlias(name, target)}
	}
}

// mayHaveLedToCode tells a library, a program or a folder of them from settings, state and documents.
func mayHaveLedToCode(name string) bool {
	folders := strings.Split(path.Dir(name), "/")
	isInBin := strings.HasSuffix(folders[len(folders)-1], "bin")
	return elffile.IsLibraryName(path.Base(name)) || isInBin || path.Ext(name) == "" && !slices.ContainsFunc(folders, func(folder string) bool {
		return slices.Contains([]string{"dev", "etc", "include", "run", "share", "ssl", "var"}, folder)
	})
}

// isAlias reports whether a symlink is another name for a file of the same folder, such as
// libz.so for libz.so.1.2. It has the same $ORIGIN, and so the same fate. To Python, its name counts.
func isAlias(link filetree.Path, target string) bool {
	if name, ok := python.ParseFileName(link); ok && !name.MayBeLibrary() {
		return false
	}
	return !strings.Contains(target, "/") && mayBeNative(target)
}

func contains(outer, inner filetree.Path) bool {
	return outer.Tree == inner.Tree && strings.HasPrefix(inner.Name+"/", strings.TrimSuffix(outer.Name, "/")+"/")
}

// addLinkedFolder lists a folder under the name of a link to it, unless its files are listed under another.
func (s *folderScan) addLinkedFolder(link File, target filetree.Path, below string) {
	_, isPackage := python.InstalledSite(link.Path)
	_, isInstalled := python.InstalledSite(target.Join("file"))
	// Python imports a linked package by the link's name, so the same files under another name do not stand for it.
	isNewToPython := isPackage && !isInstalled && !contains(target, link.Path.Dir().Real()) && !slices.Contains(s.walked, target)
	top, _, _ := strings.Cut(strings.TrimPrefix(target.Name, "/"), "/")
	switch {
	case !isNewToPython && slices.ContainsFunc(s.walked, func(walked filetree.Path) bool { return contains(walked, target) }):
	case isOfKernel(filetree.Path{Tree: target.Tree, Name: "/" + top}):
	case contains(target, s.walked[0]):
		link.Err = &LinkError{Target: target.String()}
		s.Files = append(s.Files, link)
	default:
		s.add(link, below)
	}
}
