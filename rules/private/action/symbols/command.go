package symbols

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/flags"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/rules/private/action/params"
)

// A command is the arguments of a linker driver.
type command []string

// readCommand expands parameter files, since a driver that is given one hides its link line in another.
func readCommand(arguments []string) command {
	var expanded command
	for _, argument := range arguments {
		if file, ok := strings.CutPrefix(argument, "@"); ok {
			if content, err := os.ReadFile(file); err == nil {
				expanded = append(expanded, readCommand(flags.SplitWords(string(content)))...)
				continue
			}
		}
		expanded = append(expanded, argument)
	}
	return expanded
}

// words returns the arguments with those for the linker unwrapped, and with one dash on each option.
func (c command) words() []string {
	var words []string
	for _, argument := range c {
		parts := []string{argument}
		if list, ok := strings.CutPrefix(argument, "-Wl,"); ok {
			parts = strings.Split(list, ",")
		}
		for _, word := range parts {
			if strings.HasPrefix(word, "--") {
				word = word[1:]
			}
			if word != "-Xlinker" {
				words = append(words, word)
			}
		}
	}
	return words
}

// values returns what an option is given, after "=" or as the next word.
func (c command) values(option string) []string {
	var values []string
	words := c.words()
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, option+"="); ok {
			values = append(values, value)
		} else if word == option && i+1 < len(words) {
			values = append(values, words[i+1])
		}
	}
	return values
}

func (c command) has(options ...string) bool {
	return slices.ContainsFunc(c.words(), func(word string) bool { return slices.Contains(options, word) })
}

func (c command) options() linker.Options {
	linkers := slices.Concat([]string{"bfd"}, c.values("-fuse-ld"), c.values("-ld-path"))
	name := strings.TrimPrefix(path.Base(linkers[len(linkers)-1]), "ld.")
	return linker.Options{
		IsShared: c.has("-shared"), OrderMatters: !prefix.Any(name, "lld", "mold"), ExportsAll: c.has("-rdynamic", "-export-dynamic", "-E"),
		MayBindLocally: c.has("-Bsymbolic") || len(c.values("-version-script"))+len(c.values("-exclude-libs")) > 0,
	}
}

func (c command) callsMain() bool { return !c.has("-shared", "-nostartfiles", "-nostdlib", "-r") }

// arrange sorts a link's inputs as the command has them, and marks those that are taken only on demand.
func (c command) arrange(parts []analyzer.LinkInput) []analyzer.LinkInput {
	places, isLazy := map[string]int{}, map[string]bool{}
	inLibrary, inWholeArchive := false, false
	words := c.words()
	for i, word := range words {
		switch word {
		case "-start-lib", "-end-lib":
			inLibrary = word == "-start-lib"
		case "-whole-archive", "-no-whole-archive":
			inWholeArchive = word == "-whole-archive"
		default:
			if stem, ok := strings.CutPrefix(word, "-l"); ok {
				word = cmp.Or(strings.TrimPrefix(stem, ":"), word)
			}
			places[word], isLazy[word] = i+1, !inWholeArchive && (inLibrary || path.Ext(word) != ".o")
		}
	}
	place := func(part analyzer.LinkInput) int {
		base := part.Path.Base()
		return cmp.Or(places[part.Path.Name], places[base], places[strings.TrimSuffix(strings.TrimPrefix(base, "lib"), ".so")], len(words)+1)
	}
	for i, part := range parts {
		parts[i].Lazy = isLazy[part.Path.Name] || places[part.Path.Name] == 0
	}
	slices.SortStableFunc(parts, func(a, b analyzer.LinkInput) int { return place(a) - place(b) })
	return parts
}

// redirect applies --wrap and --defsym.
func (c command) redirect(table *linker.Table) {
	renamed := map[string]string{}
	for _, symbol := range c.values("-wrap") {
		renamed[symbol], renamed["__real_"+symbol] = "__wrap_"+symbol, symbol
	}
	for _, object := range table.Objects {
		for i, symbol := range object.Uses {
			if !object.IsShared {
				object.Uses[i] = cmp.Or(renamed[symbol], symbol)
			}
		}
	}
	for _, definition := range c.values("-defsym") {
		symbol, _, _ := strings.Cut(definition, "=")
		table.Objects = append(table.Objects, &linker.Object{Name: definition, IsSystem: true, Strong: []string{symbol}})
	}
}

// findLibraries resolves -l flags and paths.
func findLibraries(names, folders []string, owner string) []analyzer.LinkInput {
	reader := runtimes.Reader{Files: &loader.Files{}}
	for _, folder := range folders {
		reader.Folders = append(reader.Folders, params.OnDisk(folder))
	}
	var libraries []analyzer.LinkInput
	for _, name := range names {
		library := analyzer.LinkInput{Path: params.OnDisk(name), Label: owner}
		if strings.HasPrefix(name, "-l") {
			library.Path = reader.Find(filetree.Path{}, name)
		}
		if !library.Path.IsZero() && !slices.Contains(libraries, library) {
			libraries = append(libraries, library)
		}
	}
	return libraries
}
