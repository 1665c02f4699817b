// Package runfiles puts the inputs of an action where they will be at run time.
package runfiles

import (
	"path"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/rules/private/action/params"
)

const (
	virtualenv   = "/virtualenv"
	execRoot     = "/execroot/"
	runfilesRoot = "/runfiles/"
	// SiteFolder is the part of a path that ends where a wheel is unpacked.
	SiteFolder = "/site-packages/"
)

// A Layout has each input where it will be at run time, whatever the sandbox made of it: in the
// output tree, which is a program's $ORIGIN, and in runfiles, which is a library's.
type Layout struct {
	*filetree.Manifest
	workspace string
	files     []params.Artifact
	inputs    *trackedInputs
	// Owners has the target that made each file, by the name that reports give it.
	Owners map[string]string
	// merged leads from a name in a virtualenv to the file's own name in runfiles. It is nil where there is no virtualenv.
	merged map[string]string
}

// trackedInputs notes which of the action's inputs were looked at.
type trackedInputs struct {
	filetree.HostFS
	used sync.Map
}

func (t *trackedInputs) Map(name string) (filetree.Mapping, error) {
	t.used.Store(name, true)
	return t.HostFS.Map(name)
}

func (t *trackedInputs) Head(name string, buffer []byte) ([]byte, error) {
	t.used.Store(name, true)
	return t.HostFS.Head(name, buffer)
}

func (t *trackedInputs) Stat(name string) (filetree.Info, error) {
	t.used.Store(name, true)
	return t.HostFS.Stat(name)
}

// New lays files out. The programs are the exec paths that have a runfiles tree beside them.
func New(workspace string, files []params.Artifact, programs []string) *Layout {
	l := &Layout{files: files, workspace: workspace, inputs: &trackedInputs{}, Owners: map[string]string{}}
	l.Manifest = filetree.NewManifest(l.display)
	for _, file := range files {
		source := filetree.Path{Tree: l.inputs, Name: file.Path}
		l.Add(execRoot+file.Path, source)
		l.Owners[l.display(l.Add(l.InRunfiles(file.ShortPath).Name, source).Name)] = file.Owner
		for _, program := range programs {
			l.Add(execRoot+program+".runfiles/"+l.workspace+"/"+file.ShortPath, source)
		}
	}
	return l
}

// InOutputTree returns the file at an exec path.
func (l *Layout) InOutputTree(execPath string) filetree.Path {
	return filetree.Path{Tree: l.Manifest, Name: path.Clean(execRoot + execPath)}
}

// MergeSites also puts the files of all wheels into one site-packages, as a virtualenv has them.
func (l *Layout) MergeSites() {
	l.merged = map[string]string{}
	for _, file := range l.files {
		if name := l.InRunfiles(file.ShortPath).Name; strings.HasPrefix(name, virtualenv) {
			l.merged[name] = path.Join(runfilesRoot, l.workspace, file.ShortPath)
			l.Add(name, filetree.Path{Tree: l.inputs, Name: file.Path})
		}
	}
}

// Sites returns the folder of each wheel, and then the top of the workspace.
func (l *Layout) Sites() (sites []filetree.Path) {
	seen := map[string]bool{}
	for _, file := range l.files {
		if wheel, _, ok := strings.Cut(l.InRunfiles(file.ShortPath).Name, SiteFolder); ok && !seen[wheel] {
			seen[wheel], sites = true, append(sites, filetree.Path{Tree: l.Manifest, Name: path.Clean(wheel + SiteFolder)})
		}
	}
	return append(sites, l.InRunfiles("."))
}

// NameOf returns the name that reports give a file.
func (l *Layout) NameOf(file params.Artifact) string { return l.InRunfiles(file.ShortPath).String() }

// WasOpened reports whether any file with that last element has been looked at.
func (l *Layout) WasOpened(base string) bool {
	return slices.ContainsFunc(l.files, func(file params.Artifact) bool {
		_, used := l.inputs.used.Load(file.Path)
		return used && path.Base(file.Path) == base
	})
}

// InRunfiles returns the file at a short path.
func (l *Layout) InRunfiles(shortPath string) filetree.Path {
	if repository, inside, ok := strings.Cut(shortPath, SiteFolder); ok && l.merged != nil && !strings.Contains(repository, "/lib/python") {
		return filetree.Path{Tree: l.Manifest, Name: virtualenv + SiteFolder + inside}
	}
	return filetree.Path{Tree: l.Manifest, Name: path.Join(runfilesRoot, l.workspace, shortPath)}
}

// display gives a file one name in both places, which does not change with the configuration.
func (l *Layout) display(name string) string {
	if own, ok := l.merged[name]; ok {
		name = own
	}
	if _, inside, ok := strings.Cut(name, ".runfiles/"); ok {
		name = runfilesRoot + inside
	}
	if inside, ok := strings.CutPrefix(name+"/", runfilesRoot+l.workspace+"/"); ok {
		return path.Clean(inside)
	}
	if inside, ok := strings.CutPrefix(name, runfilesRoot); ok {
		return bazeltext.StablePath("external/" + inside)
	}
	name = strings.TrimPrefix(name, execRoot)
	if parts := strings.SplitN(name, "/", 4); len(parts) == 4 && parts[0] == "bazel-out" {
		name = parts[3]
	}
	return bazeltext.StablePath(strings.TrimPrefix(name, "/"))
}

// Unused lists the inputs whose content cannot change the result.
func (l *Layout) Unused() string {
	var lines strings.Builder
	for _, file := range l.files {
		if _, used := l.inputs.used.Load(file.Path); !used {
			lines.WriteString(file.Path + "\n")
		}
	}
	return lines.String()
}
