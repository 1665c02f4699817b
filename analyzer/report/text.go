package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"rules_elfcheck/internal/words"
)

// Long lists are cut to these lengths. JSON has them whole.
const (
	mostAlikeErrors   = 3
	mostAlikeWarnings = 1
	mostNames         = 30
	mostUsers         = 3
	mostProviders     = 3
)

// A Text writes findings for people.
type Text struct {
	*bufio.Writer
	Color bool
	Hints Hints
}

// Hints are the lines that depend on how the check was started. Either function may be nil.
type Hints struct {
	// Fix returns the command that fixes a finding, and then the commands that do the same by hand.
	Fix func(*Finding) []string
	// WayOut ends the sentence "To accept it, ...", or is empty where an error cannot be accepted.
	WayOut func(*File, *Finding) string
}

// NewText buffers w. The caller flushes.
func NewText(w io.Writer, color bool, hints Hints) Text {
	return Text{bufio.NewWriter(w), color, hints}
}

// Report writes every finding that the baseline does not cover.
func (t Text) Report(r *Report) {
	for i := range r.Files {
		t.File(&r.Files[i])
	}
}

// File writes one file's findings. Of many that share a cause and a cure, most get only a name.
func (t Text) File(file *File) {
	type likeness struct {
		severity                   Severity
		object, family, cure, user string
	}
	var order []likeness
	alike := map[likeness][]string{}
	fallbacks := file.Fallbacks
	for i := range file.Findings {
		f := &file.Findings[i]
		if f.Baselined {
			continue
		}
		if f.Kind == UnresolvedSymbol {
			key := likeness{f.Severity, f.Object, f.Family, first(f.Providers).Library, first(f.Users).Label}
			if alike[key] = append(alike[key], cmp.Or(f.Demangled, f.Symbol)); len(alike[key]) == mostInFull(f.Severity)+1 {
				order = append(order, key)
			}
			if len(alike[key]) > mostInFull(f.Severity) {
				continue
			}
		}
		t.Finding(file, f, fallbacks)
		fallbacks = nil
	}
	for _, key := range order {
		rest := alike[key][mostInFull(key.severity):]
		t.headline(key.severity, fmt.Sprintf("%s lacks %s like those: %s", file.Name(), words.Plural(len(rest), "more symbol"), words.Some(rest, mostNames)))
	}
}

func mostInFull(severity Severity) int {
	if severity == Error {
		return mostAlikeErrors
	}
	return mostAlikeWarnings
}

func first[T any](list []T) (value T) {
	if len(list) > 0 {
		value = list[0]
	}
	return value
}

// Headline is the first line of a finding, without its severity.
func Headline(file *File, f *Finding) string {
	return file.Name() + " " + verdict(f, 1) + ": " + f.Message
}

// verdict says what a finding means for a number of files.
func verdict(f *Finding, files int) string {
	switch info := f.Kind.info(); {
	case f.isCertainFailure():
		return "will not load"
	case info.one == "":
		return "may not load"
	case files == 1:
		return info.one
	default:
		return info.many
	}
}

func (t Text) headline(severity Severity, text string) {
	if !t.Color {
		fmt.Fprintf(t, "%s: %s\n", severity, words.Printable(text))
		return
	}
	const red, yellow = 31, 33
	color := yellow
	if severity == Error {
		color = red
	}
	fmt.Fprintf(t, "\x1b[1;%dm%s:\x1b[0;1m %s\x1b[0m\n", color, severity, words.Printable(text))
}

// Rows writes lines under one heading. Empty ones are left out.
func (t Text) Rows(heading string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			fmt.Fprintf(t, "  %-9s %s\n", heading, words.Printable(line))
			heading = ""
		}
	}
}

// Finding says what fails, where it comes from, what it means, the fix, and then the way out.
func (t Text) Finding(file *File, f *Finding, fallbacks []Place) {
	t.headline(f.Severity, Headline(file, f))
	t.Rows("c++ name", f.Demangled)
	t.Rows("data of", file.Holder)
	t.users(file, f)
	t.Rows("symbols", words.Some(f.Symbols, mostNames))
	t.Rows("it is", f.Meaning)
	t.Rows("because", f.Causes...)
	t.Search(f.Search)
	t.Rows("found in", describeProviders(f.Providers))
	for _, place := range fallbacks[:min(len(fallbacks), mostUsers)] {
		t.Rows("silent", fmt.Sprintf("%s catches this failure; the program will run without %s", place, file.Module))
	}
	t.fix(f)
	if f.Severity == Error && t.Hints.WayOut != nil {
		if wayOut := t.Hints.WayOut(file, f); wayOut != "" {
			fmt.Fprintf(t, "  To accept it, %s.\n", words.Printable(wayOut))
		}
	}
}

func (t Text) users(file *File, f *Finding) {
	var lines []string
	for _, user := range f.Users[:min(len(f.Users), mostUsers)] {
		if user.Object != "" && user.Label != "" {
			lines = append(lines, user.Object+" in "+user.Label)
		} else {
			lines = append(lines, user.Object+user.Label)
		}
	}
	if more := len(f.Users) - mostUsers; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	if len(lines) == 0 && f.Object != file.Path {
		lines = []string{f.Object}
	}
	t.Rows("used by", lines...)
}

// Search writes the places where a library was looked for.
func (t Text) Search(steps []SearchStep) {
	var lines []string
	for i, step := range steps {
		where := step.Source
		if step.Place != "" {
			where = step.Place + " (" + step.Source + ")"
		}
		lines = append(lines, fmt.Sprintf("%d. %s: %s", i+1, where, step.Outcome))
	}
	t.Rows("searched", lines...)
}

func describeProviders(cures []Provider) string {
	if first(cures).Label != "" {
		return cures[0].Label
	}
	var names []string
	for _, cure := range cures {
		names = append(names, cmp.Or(cure.Label, cure.Library))
	}
	return words.Some(names, mostProviders)
}

func (t Text) fix(f *Finding) {
	var commands []string
	if t.Hints.Fix != nil {
		commands = t.Hints.Fix(f)
	}
	if len(commands) == 0 {
		t.Rows("fix", f.Advice)
		return
	}
	t.Rows("fix", commands[0])
	t.Rows("     or", commands[1:]...)
	t.Rows("note", f.Advice)
}
