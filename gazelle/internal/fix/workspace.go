package fix

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bmatcuk/doublestar/v4"

	"rules_elfcheck/gazelle/internal/directives"
)

// A Workspace is the main repository's BUILD files. It reads them as they are asked for.
type Workspace struct {
	Root string
	// CanWrite, if set, limits the packages that may be edited in this run.
	CanWrite func(pkg string) bool

	files    map[string]*rule.File
	packages map[string]*buildPackage
}

type buildPackage struct {
	hints directives.Hints
	// isIgnored is set by Gazelle's own `ignore` directive, and excluded lists what `exclude` names.
	isIgnored bool
	excluded  []string
}

// NewWorkspace returns the workspace at root.
func NewWorkspace(root string) *Workspace {
	return &Workspace{Root: root, files: map[string]*rule.File{}, packages: map[string]*buildPackage{}}
}

// Adopt makes edits go to a file that the caller has read, and will write.
func (w *Workspace) Adopt(file *rule.File) { w.files[w.relative(file.Path)] = file }

func (w *Workspace) relative(name string) string {
	if relative, err := filepath.Rel(w.Root, name); err == nil {
		return relative
	}
	return name
}

// file returns the file at a path below the root, whose labels are relative to pkg.
func (w *Workspace) file(name, pkg string) (*rule.File, error) {
	if w.files[name] == nil {
		file, err := rule.LoadFile(filepath.Join(w.Root, name), pkg)
		if err != nil {
			return nil, err
		}
		w.files[name] = file
	}
	return w.files[name], nil
}

// buildFile returns nil for a folder that has none.
func (w *Workspace) buildFile(pkg string) (*rule.File, error) {
	for _, base := range []string{"BUILD.bazel", "BUILD"} {
		name := path.Join(pkg, base)
		if info, err := os.Stat(filepath.Join(w.Root, name)); !errors.Is(err, fs.ErrNotExist) && (err != nil || !info.IsDir()) {
			return w.file(name, pkg)
		}
	}
	return nil, nil
}

func (w *Workspace) buildPackage(pkg string) *buildPackage {
	if w.packages[pkg] != nil {
		return w.packages[pkg]
	}
	p := &buildPackage{}
	if pkg != "" {
		parent := w.buildPackage(parentOf(pkg))
		p.hints, p.excluded = parent.hints, slices.Clip(parent.excluded)
	}
	// Bazel reports a file that does not parse, and Gazelle a wrong directive.
	if file, _ := w.buildFile(pkg); file != nil {
		p.hints, _ = p.hints.Inherit(file)
		for _, directive := range file.Directives {
			p.isIgnored = p.isIgnored || directive.Key == "ignore"
			if directive.Key == "exclude" {
				p.excluded = append(p.excluded, path.Join(pkg, directive.Value))
			}
		}
	}
	w.packages[pkg] = p
	return p
}

func parentOf(name string) string {
	if parent := path.Dir(name); parent != "." {
		return parent
	}
	return ""
}

// checkOpen says why Gazelle must never edit a package.
func (w *Workspace) checkOpen(pkg string) error {
	p := w.buildPackage(pkg)
	if p.hints.Off {
		return errors.New("its folder has # gazelle:elfcheck off")
	}
	for folder := pkg; folder != "" && !p.isIgnored; folder = parentOf(folder) {
		if slices.ContainsFunc(p.excluded, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, folder) }) {
			return errors.New("its folder is under a # gazelle:exclude")
		}
	}
	if p.isIgnored {
		return errors.New("its file has # gazelle:ignore")
	}
	return nil
}
