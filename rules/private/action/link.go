package main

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
)

// checkFailedLink finds the cures of a link that has no output, from its command and its inputs.
func checkFailedLink(o *options) error {
	s, err := newSetting(o)
	if err != nil {
		return err
	}
	result := &report.Report{}
	o.command = expandParameterFiles(o.command)
	line, err := askLinkLine(o.command)
	if err != nil || newGraph(o.nodes).top.isExempt {
		return s.writeReport(result)
	}
	input := analyzer.Input{Path: onMachine(o.linked), LinkInputs: o.ownParts()}
	lazy, owners := lazyInputs(o.command), map[string]string{}
	for i, part := range input.LinkInputs {
		input.LinkInputs[i].Lazy, owners[part.Path.String()] = lazy[part.Path.Name], part.Label
	}
	request := s.request()
	request.Inputs = []analyzer.Input{input}
	file := analyzer.CheckLink(request, s.librariesOf(line))
	newLabeler(o, owners).label(&file)
	result.Files = append(result.Files, file)
	return s.writeReport(result)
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
func (s *setting) librariesOf(line *linkLine) []filetree.Path {
	reader := runtimes.Reader{Files: &loader.Files{}}
	for _, folder := range line.folders {
		reader.Folders = append(reader.Folders, onMachine(folder))
	}
	var libraries []filetree.Path
	for _, name := range line.libraries {
		library := onMachine(name)
		if strings.HasPrefix(name, "-l") {
			library = reader.Find(filetree.Path{}, name)
		}
		if !library.IsZero() && !slices.ContainsFunc(s.parts, func(part artifact) bool { return part.path == name }) {
			libraries = append(libraries, library)
		}
	}
	return libraries
}
