package main

import (
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/words"
)

func hints() report.Hints { return report.Hints{WayOut: wayOut} }

func wayOut(_ *report.File, f *report.Finding) string {
	if _, name := f.Allowable(); name != "" {
		return "pass --allow " + words.ShellWord(words.Glob(name))
	}
	return ""
}
