package execve

import (
	"fmt"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// cutSplitOption returns the text that env's -S splits into words.
func cutSplitOption(argument string) (text string, splits bool) {
	for _, option := range []string{"-S", "-vS", "--split-string="} {
		if text, splits = strings.CutPrefix(argument, option); splits {
			break
		}
	}
	return text, splits
}

// runEnv follows env to its command. It stops without a failure at quotes, variables and options,
// which change the search in ways that are not modelled.
func (r *run) runEnv(script, env filetree.Path, argument string) *Failure {
	words := []string{argument}
	if text, splits := cutSplitOption(argument); splits {
		if env.Real().Base() == "busybox" {
			reason := fmt.Sprintf("the shebang line of %s passes -S to %s, which is BusyBox's and has no such option", script, env)
			return &Failure{BadShebang, script, reason, "install coreutils, or name the interpreter by its path"}
		}
		words = strings.Fields(text)
	}
	for _, word := range words {
		name, value, isAssignment := strings.Cut(word, "=")
		switch {
		case word == "" || word[0] == '-' || strings.ContainsAny(word, `$'"\`):
			return nil
		case !isAssignment:
			return r.execFromEnv(script, word)
		case name == "PATH":
			r.SearchPath = value
		}
	}
	return nil
}

func (r *run) execFromEnv(script filetree.Path, command string) *Failure {
	scripts := len(r.Scripts)
	failure := r.execCommand(command)
	switch {
	case failure == nil || len(r.Scripts) > scripts:
		return failure
	case failure.Cause == UnknownFormat:
		return nil // glibc's execvp hands such a file to /bin/sh.
	case failure.Cause != NotFound && failure.Cause != NotInSearchPath:
		return failure
	case strings.ContainsAny(command, " \t"):
		reason := fmt.Sprintf("%s asks env for the command %q, since the kernel passes the rest of a shebang line as one word", script, command)
		return &Failure{BadShebang, script, reason, "write env -S, which splits it"}
	}
	return &Failure{failure.Cause, script, fmt.Sprintf("%s asks env for %s, and %s", script, command, failure.Reason), failure.Fix}
}
