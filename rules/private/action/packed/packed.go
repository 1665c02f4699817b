// Package packed is the action that checks the images and archives that a target writes.
package packed

import (
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/params"
)

// An output is the tree of one declared input, which goes by its short path. Its exec path changes with the configuration.
type output struct {
	filetree.HostFS
	path, shortPath string
}

func (o output) Display(name string) string { return o.shortPath + strings.TrimPrefix(name, o.path) }

// Run writes the report, which lists no file for a folder that is no image. Findings do not make it fail.
func Run(flags params.Set) error {
	env, err := environment.New(flags)
	if err != nil {
		return err
	}
	request := env.Request()
	request.WorkingFolder, request.Blobs = filetree.Path{Tree: request.Root, Name: "/"}, environment.Blobs(flags)
	request.Hints.Sysroot = "set `sysroot` of the elfcheck_test to the base that it will run on"
	request.Hints.LibraryPath = "set `sysroot` of the elfcheck_test to a base that has it"
	request.Hints.Host, request.Hints.Python = "pack that program with it", "pack the interpreter with it"
	for _, folder := range env.Config.LibraryPath {
		request.LibraryPath = append(request.LibraryPath, filetree.Path{Tree: request.Root, Name: folder})
	}
	for _, record := range flags.Records("packed") {
		top := filetree.Path{Tree: output{path: record[0], shortPath: record[1]}, Name: record[0]}
		if info, err := top.Tree.Stat(top.Name); err != nil || image.IsPacked(top, info) {
			request.Inputs = append(request.Inputs, analyzer.Input{Path: top})
		}
	}
	result := analyzer.Check(request)
	for i := range result.Files {
		result.Files[i].Packer = flags.Label("packer")
	}
	return env.WriteReport(result, flags.Text("output"))
}
