package passes

import (
	"fmt"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/words"
)

// checkCommand reports why the runtime or the kernel refuses an image's command.
func checkCommand(p *pass) {
	if !p.IsFailedCommand {
		return
	}
	command := p.Container.Command
	quoted := make([]string, len(command.Words))
	for i, word := range command.Words {
		quoted[i] = words.ShellWord(word)
	}
	f := report.Finding{
		Kind: report.ImageCommand, Object: p.Path.String(), Message: command.Failure.Reason, Advice: command.Failure.Fix,
		Meaning: fmt.Sprintf("on the way of the image's command, %.200s", strings.Join(quoted, " ")),
	}
	if command.Removal != "" {
		f.Causes = []string{command.Removal}
	}
	p.found.Add(f, finding.Evidence{})
}
