package toolchain

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/flags"
)

// A trialLink is what really linking a small program shows. It is zero where the driver cannot do that.
type trialLink struct {
	header      elffile.Header
	interpreter string
	// log is what the driver printed for -v.
	log string
}

// linkTrialProgram works in a folder that it makes and removes. Only a failure to do that is an error.
func linkTrialProgram(command []string, folder string) (*trialLink, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	source, program := folder+"/trial.c", folder+"/trial"
	if err := os.WriteFile(source, []byte("int main(void) { return 0; }\n"), 0o644); err != nil {
		return nil, err
	}
	trial := &trialLink{}
	log, _ := askDriver(dynamically(command), "-v", source, "-o", program) // A failure leaves no program.
	content, _ := os.ReadFile(program)
	if file, err := elffile.Parse(content); err == nil {
		trial.header, trial.interpreter, trial.log = file.Header, file.Interpreter, log
	}
	return trial, nil
}

// contradicts reports whether the driver links otherwise than it says. Zig hands -### to the Clang inside it,
// which answers with the folders of the machine.
func (t *trialLink) contradicts(line *LinkLine) bool {
	return t.log != "" && line.Sysroot == "" && slices.ContainsFunc(line.Folders, func(folder string) bool {
		return !strings.Contains(t.log, "-L"+folder) && !strings.Contains(t.log, "-L "+folder)
	})
}

// LinkLine returns what the driver passes to the linker for a command. Where -### does not tell, it runs
// the link, which may fail, with the output in a scratch file.
func (t *Description) LinkLine(command []string, scratch string) (*LinkLine, error) {
	output := slices.Index(command, "-o") + 1
	if !t.HidesLinkLine || output == 0 || output == len(command) {
		return askLinkLine(command)
	}
	defer os.Remove(scratch)
	log, _ := askDriver(slices.Replace(slices.Clone(command), output, output+1, scratch), "-v")
	for line := range strings.SplitSeq(log, "\n") {
		if words := flags.SplitWords(line); slices.Contains(words, scratch) && strings.HasPrefix(path.Base(words[0]), "ld") {
			return parseLinkLine(words[1:]), nil
		}
	}
	return nil, fmt.Errorf("%s shows its link neither for -### nor for -v", path.Base(command[0]))
}
