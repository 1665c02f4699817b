// Package runfiles puts the inputs of an action where they will be at run time.
package runfiles

import (
	"path"
	"strings"
	"sync"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/rules/private/action/params"
)

const (
	execRoot     = "/execroot/"
	runfilesRoot = "/runfiles/"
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

// InRunfiles returns the file at a short path.
func (l *Layout) InRunfiles(shortPath string) filetree.Path {
	return filetree.Path{Tree: l.Manifest, Name: path.Join(runfilesRoot, l.workspace, shortPath)}
}

// display gives a file one name in both places, which does not change with the configuration.
func (l *Layout) display(name string) string {
	if _, inside, ok := strings.Cut(name, ".runfiles/"); ok {
		name = runfilesRoot + inside
	}
	if inside, ok := strings.CutPrefix(name+"/", runfilesRoot+l.workspace+"/"); ok {
		return path.Clean(inside)
	}
	if inside, ok := strings.CutPrefix(name, runfilesRoot); ok {
		return "external/" + inside
	}
	name = strings.TrimPrefix(name, execRoot)
	if parts := strings.SplitN(name, "/", 4); len(parts) == 4 && parts[0] == "bazel-out" {
		return parts[3]
	}
	return strings.TrimPrefix(name, "/")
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
