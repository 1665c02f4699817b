package explain

import (
	"bytes"
	"debug/elf"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// cSourcesIn lists a folder once, since a library may name tens of thousands of sources.
func (e *Explainer) cSourcesIn(folder filetree.Path) map[string]bool {
	return e.cSources.Get(folder, func(folder filetree.Path) map[string]bool {
		names := map[string]bool{}
		for _, source := range filetree.Glob(folder, "*.c") {
			names[source.Base()] = true
		}
		return names
	})
}

// nearSources returns the C sources that the subject names, if they are near, and their folders, which stand for their headers.
func (x *explanation) nearSources() []filetree.Path {
	named := map[string]bool{}
	for name, symbol := range elffile.ParseSections(x.ELF.Bytes).Symbols() {
		if symbol.Type() == elf.STT_FILE && bytes.HasSuffix(name, []byte(".c")) {
			named[path.Base(string(name))] = true
		}
	}
	var sources []filetree.Path
	for _, folder := range []filetree.Path{x.Path.Dir(), x.Path.Dir().Real().Dir(), x.Root.WorkingFolder} {
		if len(named) == 0 {
			break
		}
		var found []string
		present := x.cSourcesIn(folder)
		for name := range named {
			if present[name] {
				found = append(found, name)
			}
		}
		slices.Sort(found)
		for _, name := range found {
			delete(named, name)
			sources = append(sources, folder.Join(name))
		}
		if len(found) > 0 {
			sources = append(sources, folder)
		}
	}
	return sources
}

// findInline looks in the sources for a C99 inline definition, of which a linked file keeps no trace.
func (x *explanation) findInline(symbol string) (report.Place, bool) {
	for _, source := range slices.Backward(x.sources()) {
		if place, ok := x.inlines.Get(source, readInlines)[symbol]; ok {
			return place, true
		}
	}
	return report.Place{}, false
}

// readInlines reads a source, or the headers of a folder.
func readInlines(location filetree.Path) map[string]report.Place {
	sources, inlines := []filetree.Path{location}, map[string]report.Place{}
	if location.IsDir() {
		sources = filetree.Glob(location, "*.h")
	}
	for _, source := range sources {
		_ = source.Use(func(content []byte) { // A source that cannot be read tells nothing.
			if !bytes.Contains(content, []byte("inline")) {
				return
			}
			for i, line := range strings.Split(string(content), "\n") {
				if name := inlineFunction(line); name != "" {
					inlines[strings.Clone(name)] = report.Place{File: source.Base(), Line: i + 1}
				}
			}
		})
	}
	return inlines
}

func inlineFunction(line string) string {
	declarator, _, isFunction := strings.Cut(line, "(")
	words := strings.Fields(strings.ReplaceAll(declarator, "*", " "))
	if !isFunction || !slices.Contains(words, "inline") || slices.Contains(words, "static") || slices.Contains(words, "extern") {
		return ""
	}
	return words[len(words)-1]
}
