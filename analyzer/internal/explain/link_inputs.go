package explain

import (
	"debug/elf"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/runtimes"
)

// linkFacts is what a link's inputs show of one symbol.
type linkFacts struct {
	users    []report.User
	compiler runtimes.Compiler
	// leftOut are the objects that define it but are not in the file, and neighbours the shared objects that do.
	leftOut, neighbours []report.User
}

// readLinkInputs finds who uses and who defines each symbol.
func (x *explanation) readLinkInputs(wanted map[string]bool) map[string]*linkFacts {
	facts := map[string]*linkFacts{}
	all := make([]linkFacts, len(wanted))
	for symbol := range wanted {
		facts[symbol] = &all[len(facts)]
	}
	if len(x.LinkInputs) == 0 {
		return facts
	}
	inOutput := map[string]bool{}
	for name, symbol := range elffile.ParseSections(x.ELF.Bytes).Symbols() {
		inOutput[string(name)] = symbol.Defined()
	}
	for _, input := range x.LinkInputs {
		input.EachObject(func(name string, content []byte) {
			user := report.User{Object: name, Label: input.Label}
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

func readObject(content []byte, object report.User, facts map[string]*linkFacts, inOutput map[string]bool) {
	var used []*linkFacts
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
