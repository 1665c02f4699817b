package main

import (
	"path"
	"strings"
	"sync"

	"rules_elfcheck/internal/filetree"
)

const (
	execRoot     = "/execroot/"
	runfilesRoot = "/runfiles/"
)

// A layout has each input where it will be at run time, whatever the sandbox made of it: in the
// output tree, which is a program's $ORIGIN, and in runfiles, which is a library's.
type layout struct {
	*filetree.Manifest
	workspace string
	inputs    *trackedInputs
	// owners has the target that made each file, by the name that reports give it.
	owners map[string]string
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

func newLayout(o *options, programs []string) *layout {
	l := &layout{workspace: o.workspace, inputs: &trackedInputs{}, owners: map[string]string{}}
	l.Manifest = filetree.NewManifest(l.display)
	for _, file := range o.files {
		source := filetree.Path{Tree: l.inputs, Name: file.path}
		l.Add(execRoot+file.path, source)
		l.owners[l.display(l.Add(l.inRunfiles(file.shortPath).Name, source).Name)] = file.owner
		for _, program := range programs {
			l.Add(execRoot+program+".runfiles/"+l.workspace+"/"+file.shortPath, source)
		}
	}
	return l
}

func (l *layout) inOutputTree(execPath string) filetree.Path {
	return filetree.Path{Tree: l.Manifest, Name: path.Clean(execRoot + execPath)}
}

func (l *layout) inRunfiles(shortPath string) filetree.Path {
	return filetree.Path{Tree: l.Manifest, Name: path.Join(runfilesRoot, l.workspace, shortPath)}
}

// display gives a file one name in both places, which does not change with the configuration.
func (l *layout) display(name string) string {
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

// unused returns the inputs whose content cannot change the result.
func (l *layout) unused(files []artifact) string {
	var lines strings.Builder
	for _, file := range files {
		if _, used := l.inputs.used.Load(file.path); !used {
			lines.WriteString(file.path + "\n")
		}
	}
	return lines.String()
}
