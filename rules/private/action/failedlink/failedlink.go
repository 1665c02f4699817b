// Package failedlink is the action that explains a link which has no output.
package failedlink

import (
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/flags"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/plan"
	"rules_elfcheck/rules/private/action/toolchain"
)

// Run finds the providers of what a link lacks, from its command and its inputs.
func Run(set params.Set) error {
	env, err := environment.New(set)
	if err != nil {
		return err
	}
	result, link := &report.Report{}, plan.ReadLink(set)
	command := expandParameterFiles(set["command"])
	line, err := toolchain.AskLinkLine(command)
	if err != nil || link.IsExempt() {
		return env.WriteReport(result, set.Text("output"))
	}
	parts := set.Artifacts("part")
	input := analyzer.Input{Path: params.OnDisk(set.Text("linked")), LinkInputs: env.LinkInputs(parts)}
	lazy, owners := lazyInputs(command), map[string]string{}
	for i, part := range input.LinkInputs {
		input.LinkInputs[i].Lazy, owners[part.Path.String()] = lazy[part.Path.Name], part.Label
	}
	request := env.Request()
	request.Inputs = []analyzer.Input{input}
	file := analyzer.CheckLink(request, librariesOf(line, parts))
	planner := plan.Planner{Link: link, Runtimes: env.Config.Runtimes, Owners: owners, OrderMatters: func() bool {
		return !slices.Contains(command, "-fuse-ld=lld") && !slices.Contains(command, "-fuse-ld=mold")
	}}
	planner.Label(&file)
	result.Files = append(result.Files, file)
	return env.WriteReport(result, set.Text("output"))
}

// expandParameterFiles is needed because a driver that is given one hides its link line in another.
func expandParameterFiles(command []string) []string {
	var expanded []string
	for _, argument := range command {
		if file, ok := strings.CutPrefix(argument, "@"); ok {
			if content, err := os.ReadFile(file); err == nil {
				expanded = append(expanded, expandParameterFiles(flags.SplitWords(string(content)))...)
				continue
			}
		}
		expanded = append(expanded, argument)
	}
	return expanded
}

// lazyInputs returns the files that the linker takes only on demand.
func lazyInputs(command []string) map[string]bool {
	lazy := map[string]bool{}
	inLibrary, inWholeArchive := false, false
	for _, argument := range command {
		for _, word := range strings.Split(argument, ",") {
			switch option := strings.TrimLeft(word, "-"); option {
			case "start-lib", "end-lib":
				inLibrary = option == "start-lib"
			case "whole-archive", "no-whole-archive":
				inWholeArchive = option == "whole-archive"
			default:
				lazy[word] = !inWholeArchive && (inLibrary || path.Ext(word) != ".o")
			}
		}
	}
	return lazy
}

// librariesOf returns the libraries that the flags and the driver add to the link.
func librariesOf(line *toolchain.LinkLine, parts []params.Artifact) []filetree.Path {
	reader := runtimes.Reader{Files: &loader.Files{}}
	for _, folder := range line.Folders {
		reader.Folders = append(reader.Folders, params.OnDisk(folder))
	}
	var libraries []filetree.Path
	for _, name := range line.Libraries {
		library := params.OnDisk(name)
		if strings.HasPrefix(name, "-l") {
			library = reader.Find(filetree.Path{}, name)
		}
		if !library.IsZero() && !slices.ContainsFunc(parts, func(part params.Artifact) bool { return part.Path == name }) {
			libraries = append(libraries, library)
		}
	}
	return libraries
}
