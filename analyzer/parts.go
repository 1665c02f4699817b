package analyzer

import (
	"debug/elf"
	"path"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/runtimes"
)

// eachObject calls visit for a part that is an ELF file, and for each member of one that is an archive.
func eachObject(part LinkInput, visit func(name string, content []byte)) {
	_ = part.Path.Use(func(content []byte) { // A part that cannot be read tells nothing.
		archive, err := elffile.ParseArchive(content)
		if err != nil {
			visit(part.Path.Base(), content)
			return
		}
		for member := range archive.Members() {
			visit(path.Base(member.Name), member.Content)
		}
	})
}

// partFacts is what a link's inputs show of one symbol.
type partFacts struct {
	users    []report.User
	compiler runtimes.Compiler
	// leftOut are the objects that define it but are not in the file, and neighbours the shared objects that do.
	leftOut, neighbours []report.User
}

// readParts finds who uses and who defines each symbol.
func (s *subject) readParts(wanted map[string]bool) map[string]*partFacts {
	facts := map[string]*partFacts{}
	for symbol := range wanted {
		facts[symbol] = &partFacts{}
	}
	if len(s.LinkInputs) == 0 {
		return facts
	}
	inOutput := map[string]bool{}
	for name, symbol := range elffile.ParseSections(s.file.Bytes).Symbols() {
		inOutput[string(name)] = symbol.Defined()
	}
	for _, part := range s.LinkInputs {
		eachObject(part, func(name string, content []byte) {
			user := report.User{Object: name, Label: part.Label}
			if shared, err := elffile.Parse(content); err == nil && shared.HasDynamic {
				for name := range shared.Exports() {
					if fact := facts[string(name)]; fact != nil {
						fact.neighbours = append(fact.neighbours, user)
					}
				}
				return
			}
			readObject(content, user, facts, inOutput)
		})
	}
	return facts
}

func readObject(content []byte, object report.User, facts map[string]*partFacts, inOutput map[string]bool) {
	var used []*partFacts
	// A linker leaves out the archive members that nothing needs. The output's own symbols show which.
	defines, isInOutput := false, len(inOutput) == 0
	for name, symbol := range elffile.ParseSections(content).Symbols() {
		fact := facts[string(name)]
		switch {
		case symbol.Binding() == elf.STB_LOCAL:
		case symbol.Defined() && fact != nil:
			fact.leftOut = append(fact.leftOut, object)
		case symbol.Defined() && symbol.Binding() == elf.STB_GLOBAL:
			defines, isInOutput = true, isInOutput || inOutput[string(name)]
		case !symbol.Defined() && fact != nil:
			used = append(used, fact)
		}
	}
	for _, fact := range used {
		if isInOutput || !defines {
			fact.users, fact.compiler = append(fact.users, object), runtimes.CompilerOf(content)
		}
	}
}
