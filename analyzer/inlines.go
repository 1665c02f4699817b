package analyzer

import (
	"bytes"
	"debug/elf"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/elffile"
	"rules_elfcheck/analyzer/filetree"
	"rules_elfcheck/analyzer/report"
)

// findInlines looks for C99 inline definitions of the wanted symbols. A linked file keeps no
// trace of one, so this reads the C sources that it names, if they are near, and the headers beside them.
func (j *judgement) findInlines(wanted map[string]bool) map[string]report.Place {
	var sources []filetree.Path
	folders := []filetree.Path{j.Path.Dir(), j.Path.Dir().Join(".."), j.WorkingFolder}
	hasSources := make([]bool, len(folders))
	for name, symbol := range elffile.ParseSections(j.file.Bytes).Symbols() {
		if symbol.Type() != elf.STT_FILE || !bytes.HasSuffix(name, []byte(".c")) {
			continue
		}
		base := path.Base(string(name))
		if i := slices.IndexFunc(folders, func(folder filetree.Path) bool { return folder.Join(base).Exists() }); i >= 0 {
			if sources = append(sources, folders[i].Join(base)); !hasSources[i] {
				sources, hasSources[i] = append(sources, filetree.Glob(folders[i], "*.h")...), true
			}
		}
	}
	inlines := map[string]report.Place{}
	for _, source := range sources {
		_ = source.Use(func(content []byte) { // A source that cannot be read tells nothing.
			for i, line := range strings.Split(string(content), "\n") {
				if name := inlineFunction(line); wanted[name] {
					inlines[name] = report.Place{File: source.Base(), Line: i + 1}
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
