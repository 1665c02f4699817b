package inputs

import (
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// A nestedRoot is a folder of a scan that has a loader of its own, such as an unpacked image or a cross compiler's sysroot.
type nestedRoot struct {
	// top is the folder's name in the scanned tree, with a slash at its end.
	top  string
	root *Root
}

// findRoots returns the roots that the loaders among some entries belong to, the innermost first.
func findRoots(outer *Root, entries []entry) []nestedRoot {
	var roots []nestedRoot
	for _, e := range entries {
		name := e.Base()
		if e.Tree != outer.Tree || !prefix.Any(name, "ld-", "ld.", "ld64.") {
			continue
		}
		interpreter, isLoader := loader.UsualInterpreter(name)
		if !isLoader {
			continue
		}
		for _, top := range topsOf(e.Path, interpreter) {
			if name := strings.TrimSuffix(top.Name, "/") + "/"; !slices.ContainsFunc(roots, func(r nestedRoot) bool { return r.top == name }) {
				roots = append(roots, nestedRoot{name, outer.below(top)})
			}
		}
	}
	slices.SortStableFunc(roots, func(a, b nestedRoot) int { return len(b.top) - len(a.top) })
	return roots
}

// topsOf returns the folders that a loader's file makes roots of.
func topsOf(file filetree.Path, interpreter string) (tops []filetree.Path) {
	// On most systems /lib and /lib64 lead into /usr, and the file may lie one folder further down.
	for top, depth := file.Dir(), 0; depth < 3 && top.Name != "/" && top.Name != "."; depth++ {
		top = top.Dir()
		// /usr is no root of its own where it lies in one.
		if top.Base() == "usr" && (leadsToSame(top.Dir(), top, interpreter) || isSystem(top.Dir())) {
			continue
		}
		if hasOwnLoader(top, interpreter) && !isBundle(top, interpreter) || isSystem(top) && !isTop(top) && isInLibraryFolder(top, file) {
			tops = append(tops, top)
		}
	}
	return tops
}

// isSystem tells a root that has lost the link to its loader from an application that bundles a loader.
func isSystem(top filetree.Path) bool {
	return top.Join("usr").IsDir() && (top.Join("etc").IsDir() || top.Join("lib").IsDir())
}

// isBundle tells an application that runs where it lies, since its programs name its loader by the path outside.
func isBundle(top filetree.Path, interpreter string) bool {
	own, err := top.Tree.Stat(top.Join(interpreter[1:]).Name)
	if err != nil || isSystem(top) {
		return false
	}
	var files loader.Files
	defer files.Close()
	return slices.ContainsFunc(slices.Concat(filetree.Glob(top, "bin/*"), filetree.Glob(top, "*")), func(program filetree.Path) (names bool) {
		_ = filetree.Guard(func() error { // What cannot be read names no loader.
			if file, err := files.OpenELF(program); err == nil && path.IsAbs(file.Interpreter) && path.Dir(file.Interpreter) != path.Dir(interpreter) {
				named, err := top.Tree.Stat(file.Interpreter)
				names = err == nil && named.ID == own.ID && contains(top.Real(), filetree.Path{Tree: top.Tree, Name: file.Interpreter}.Real())
			}
			return nil
		})
		return names
	})
}

func isTop(folder filetree.Path) bool {
	top, _ := folder.Tree.Stat("/")
	info, err := folder.Tree.Stat(folder.Name)
	return err == nil && info.ID == top.ID
}

func isInLibraryFolder(top, file filetree.Path) bool {
	return slices.ContainsFunc(InLibraryFolders(top, file.Base()), func(found filetree.Path) bool { return found.Dir().Real() == file.Dir().Real() })
}

// InLibraryFolders returns the files of a name in the folders where a system keeps its C library.
func InLibraryFolders(top filetree.Path, name string) (found []filetree.Path) {
	for _, folders := range []string{"lib/", "lib64/", "lib/*-linux-*/"} {
		found = slices.Concat(found, filetree.Glob(top, folders+name), filetree.Glob(top, "usr/"+folders+name))
	}
	return found
}

func loaderFolder(top filetree.Path, interpreter string) (filetree.Path, filetree.Info, error) {
	folder := filetree.Path{Tree: filetree.NewSysroot(top.Tree, top.Name), Name: interpreter}.Dir()
	info, err := folder.Tree.Stat(folder.Name)
	return folder, info, err
}

func leadsToSame(a, b filetree.Path, interpreter string) bool {
	_, first, err := loaderFolder(a, interpreter)
	_, second, _ := loaderFolder(b, interpreter)
	return err == nil && first.ID == second.ID
}

// hasOwnLoader counts a link that dangles too: the folder is then a broken root, and no part of the outer one.
func hasOwnLoader(top filetree.Path, interpreter string) bool {
	folder, _, err := loaderFolder(top, interpreter)
	if err != nil || leadsToSame(filetree.Path{Tree: top.Tree, Name: "/"}, top, interpreter) {
		return false
	}
	_, err = folder.Tree.Readlink(interpreter)
	return !filetree.IsAbsent(err)
}

// below returns the root at a folder. As with a sysroot, an absolute path of the request that it has is its own.
func (r *Root) below(top filetree.Path) *Root {
	tree := filetree.NewSysroot(top.Tree, top.Name)
	own := func(setting filetree.Path) filetree.Path {
		if inside := (filetree.Path{Tree: tree, Name: setting.Name}); path.IsAbs(setting.Name) && inside.Exists() {
			return inside
		}
		return setting
	}
	root := &Root{Tree: tree, IsWhole: true, WorkingFolder: filetree.Path{Tree: tree, Name: "/"}}
	for _, folder := range r.LibraryPath {
		root.LibraryPath = append(root.LibraryPath, own(folder))
	}
	for _, preload := range r.Preloads {
		root.Preloads = append(root.Preloads, loader.Preload{Name: preload.Name, Path: own(preload.Path)})
	}
	return root
}

// enter names a path of the scanned tree as the innermost root around it does.
func enter(roots []nestedRoot, outer *Root, file filetree.Path) (filetree.Path, *Root) {
	for _, nested := range roots {
		if inside, ok := strings.CutPrefix(file.Name, nested.top); ok {
			return filetree.Path{Tree: nested.root.Tree, Name: "/" + inside}, nested.root
		}
	}
	return file, outer
}
