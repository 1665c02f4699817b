package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_elfcheck/internal/words"
)

// Long lists are cut to these lengths. JSON has them whole.
const (
	mostNames = 30
	mostSteps = 30
	mostItems = 3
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

// Report writes one entry for each cause that the baseline does not cover.
func (t Text) Report(r *Report) {
	told := map[*File]bool{}
	for _, g := range groupFindings(r.Files, func(_ *File, f *Finding) bool { return !f.Baselined }) {
		t.entry(g, told)
	}
}

// File is Report for one file.
func (t Text) File(file *File) { t.Report(&Report{Files: []File{*file}}) }

// Headline is the first line of a finding, without its severity.
func Headline(file *File, f *Finding) string {
	return file.Name() + " " + verdict(f, 1) + ": " + f.Message
}

// verdict says what a finding means for a number of files.
func verdict(f *Finding, files int) string {
	switch info := f.Kind.info(); {
	case f.Lazy:
		return "will start, and die at the first call"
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

func (g *group) headline(names []string) string {
	switch {
	case len(names) == 1 && g.surplus > 0:
		return names[0] + " lacks " + g.describeSurplus()
	case len(names) == 1:
		return Headline(g.files[0], g.finding)
	case g.surplus > 0:
		return fmt.Sprintf("%d files lack %s", len(names), g.describeSurplus())
	}
	return fmt.Sprintf("%d files %s: %s", len(names), verdict(g.finding, len(names)), g.message())
}

func (g *group) message() string {
	if g.isVaried {
		return "in the first, " + g.finding.Message
	}
	return g.finding.Message
}

func (g *group) describeSurplus() string {
	text := words.Plural(g.surplus, "more symbol") + " like those: " + strings.Join(g.names, ", ")
	if more := g.surplus - len(g.names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// entry writes a group in full. told holds the files whose fallbacks an earlier entry has named.
func (t Text) entry(g *group, told map[*File]bool) {
	names := g.fileNames()
	t.headline(g.finding.Severity, g.headline(names))
	if len(names) > 1 {
		if f := g.finding; g.surplus == 0 && len(f.Search)+len(f.Causes)+len(f.Users) > 0 {
			names[0] += " (described below)"
		}
		t.Rows("files", firstFew(names, mostItems)...)
	}
	if g.surplus > 0 {
		return
	}
	var fallbacks []string
	for _, file := range g.files {
		if !told[file] && len(file.Fallbacks) > 0 {
			told[file], fallbacks = true, append(fallbacks, describeFallbacks(file)...)
		}
	}
	t.details(g.files, g.finding, fallbacks)
}

func describeFallbacks(file *File) []string {
	var lines []string
	for _, place := range file.Fallbacks {
		lines = append(lines, fmt.Sprintf("%s catches this failure; the program will run without %s", place, file.Module))
	}
	return lines
}

// firstFew replaces the lines past most by their count, where that makes fewer lines.
func firstFew(lines []string, most int) []string {
	if len(lines) <= most+1 {
		return lines
	}
	return append(slices.Clip(lines[:most]), fmt.Sprintf("and %d more", len(lines)-most))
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

// details says where a finding of the first file comes from, what it means, the fix, and then the way out.
func (t Text) details(files []*File, f *Finding, fallbacks []string) {
	file := files[0]
	t.Rows("c++ name", f.Demangled)
	t.Rows("data of", file.Holder)
	t.Rows("packed by", file.Packer)
	t.Rows("added by", firstFew(distinct(files, func(file *File) string { return file.Layer }), mostItems)...)
	t.Rows("used by", firstFew(describeUsers(file, f), mostItems)...)
	t.Rows("symbols", words.Some(f.Symbols, mostNames))
	t.Rows("it is", f.Meaning)
	t.Rows("because", f.Causes...)
	t.Search(f.Search)
	// A target's host is the one that its build names, and its path changes with the configuration.
	if file.Label == "" && file.Holder == "" {
		t.Rows("host", words.Some(distinct(files, func(file *File) string { return file.Host }), mostItems))
	}
	t.Rows("found in", describeProviders(f.Providers))
	t.Rows("silent", firstFew(fallbacks, mostItems)...)
	t.fix(f)
	if f.Severity == Error && t.Hints.WayOut != nil {
		if wayOut := t.Hints.WayOut(file, f); wayOut != "" {
			fmt.Fprintf(t, "  To accept it, %s.\n", words.Printable(wayOut))
		}
	}
}

func describeUsers(file *File, f *Finding) []string {
	var lines []string
	for _, user := range f.Users {
		if user.Object != "" && user.Label != "" {
			lines = append(lines, user.Object+" in "+user.Label)
		} else {
			lines = append(lines, user.Object+user.Label)
		}
	}
	if len(lines) == 0 && f.Object != file.Path {
		return []string{f.Object}
	}
	return lines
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
	t.Rows("searched", firstFew(lines, mostSteps)...)
}

func describeProviders(providers []Provider) string {
	if first(providers).Label != "" {
		return providers[0].Label
	}
	var names []string
	for _, provider := range providers {
		names = append(names, cmp.Or(provider.Label, provider.Library))
	}
	return words.Some(names, mostItems)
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

// A describer words one finding after another as a text of its own, for code review.
type describer struct {
	text   Text
	buffer *bytes.Buffer
}

func newDescriber(hints Hints) describer {
	buffer := &bytes.Buffer{}
	return describer{NewText(buffer, false, hints), buffer}
}

func (d describer) describe(file *File, f *Finding) string {
	d.buffer.Reset()
	fmt.Fprintln(d.text, words.Printable(Headline(file, f)))
	d.text.details([]*File{file}, f, describeFallbacks(file))
	_ = d.text.Flush() // A Buffer does not fail.
	return strings.TrimSuffix(d.buffer.String(), "\n")
}
