// Package bazeltext has the wording that the aspect's actions, Gazelle and the pre-submit check
// add to a report, whose own text knows nothing of Bazel.
package bazeltext

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/words"
)

// Hints tells a user of Bazel how to fix a finding, or to accept it.
func Hints() report.Hints { return report.Hints{Fix: fix, WayOut: wayOut} }

func fix(f *report.Finding) []string {
	if f.Link != "" && len(f.Edits) == 0 {
		return []string{"bazel run //:gazelle  # finds the library that defines it, and adds the dep"}
	}
	if len(f.Edits) == 0 {
		return nil
	}
	commands := []string{"bazel run //:gazelle"}
	for _, edit := range f.Edits {
		// buildozer cannot reach another repository.
		local := slices.IndexFunc(edit.Sites, func(site report.Site) bool { return strings.HasPrefix(site.Call, "//") })
		if local >= 0 {
			// buildozer splits its command at spaces.
			dep := strings.ReplaceAll(edit.Dep, " ", `\ `)
			commands = append(commands, "buildozer "+words.ShellWord("add deps "+dep)+" "+words.ShellWord(edit.Sites[local].Call))
		}
	}
	return slices.Compact(commands)
}

func wayOut(file *report.File, f *report.Finding) string {
	noun, _ := f.Allowable()
	switch {
	case file.Packer != "" && noun != "":
		return "add the " + noun + " to `allow` in the test's `config`"
	case file.Packer != "":
		return ""
	case noun != "":
		return "add the " + noun + " to `allow` in elfcheck_config, or tag the target no-elfcheck"
	}
	return "add the target to `skip` in elfcheck_config, or tag it no-elfcheck"
}

// MainLabel spells a label as reports do: one of the main repository has no "@".
func MainLabel(label string) string {
	if rest := strings.TrimLeft(label, "@"); strings.HasPrefix(rest, "//") {
		return rest
	}
	return label
}
