package symbols

import (
	"path"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/params"
)

// Library writes the table of a library's own files, of all that a dep on it links, or of a program's exports.
func Library(set params.Set) error {
	env, err := environment.New(set)
	if err != nil {
		return err
	}
	var parts, libraries []analyzer.LinkInput
	mayBeShared := map[string]bool{}
	for _, fields := range set.Records("object") {
		owner := bazeltext.MainLabel(fields[1])
		parts = append(parts, analyzer.LinkInput{Path: params.OnDisk(fields[0]), Label: owner, Lazy: fields[2] == "lazy"})
		mayBeShared[owner] = fields[3] == "shared"
	}
	for _, fields := range set.Records("linkopts") {
		names, folders := namedLibraries(readCommand(fields[1:]))
		libraries = append(libraries, findLibraries(names, append(folders, env.Toolchain.Folders...), bazeltext.MainLabel(fields[0]))...)
	}
	request, table := env.Request(), newTable(set)
	request.Inputs = []analyzer.Input{{LinkInputs: parts}}
	analyzer.ReadLink(request, table, env.Toolchain.Libc, libraries, func(reading *analyzer.LinkReading) {
		for _, object := range table.Objects {
			// A prebuilt shared object names its own libraries, and the check of a link follows those.
			if object.MayBeShared = mayBeShared[object.Owner] && !object.IsSystem; object.IsShared {
				object.Uses = nil
			}
		}
		if set.Has("find-runtimes") {
			reading.FindRuntimes()
		}
	})
	return writeTable(table, set.Text("table"))
}

func namedLibraries(linkopts command) (names, folders []string) {
	for _, word := range linkopts.words() {
		switch {
		case strings.HasPrefix(word, "-L"):
			folders = append(folders, word[2:])
		case strings.HasPrefix(word, "-l"), !strings.HasPrefix(word, "-") && (path.Ext(word) == ".a" || path.Ext(word) == ".so"):
			names = append(names, word)
		}
	}
	return names, folders
}
