package report

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/words"
)

// With the summary, these keep an overview of any report under 200 lines.
const (
	mostLinesInFull = 130
	mostHeadlines   = 35
	mostRefusals    = 20
)

// fewEntries is about as many as fit in full.
const fewEntries = 20

// Overview writes a report of any size for a person to read: the worst causes in full, more of them by
// their headlines, and last the summary. It gives refuse each line about files that could not be checked.
func (t Text) Overview(r *Report, refuse func(line string)) error {
	groups := groupFindings(r.Files, func(file *File, f *Finding) bool { return !file.Refused && !f.Baselined })
	if len(groups) > fewEntries {
		groups = repeatsLast(groups)
	}
	t.briefEntries(groups[t.fullEntries(groups):])
	if err := t.Flush(); err != nil {
		return err
	}
	for _, line := range r.Refusals() {
		refuse(line)
	}
	if counts := r.Count(); counts.Refused == 0 || counts.Refused < counts.Files {
		for _, line := range []string{describeHosts(r), describeFirstStep(r, groups), counts.String()} {
			if line != "" {
				fmt.Fprintln(t, words.Printable(line))
			}
		}
	}
	return t.Flush()
}

// repeatsLast moves back each symbol whose files all have an earlier entry like it. Else the many
// symbols that one program's plugins lack would leave no room for any other file.
func repeatsLast(groups []*group) []*group {
	type lack struct {
		file *File
		likeness
	}
	var fresh, repeats []*group
	isTold := map[lack]bool{}
	for _, g := range groups {
		isRepeat, like := g.finding.Kind == UnresolvedSymbol, likenessOf(g.finding)
		like.object = ""
		if isRepeat {
			for _, file := range g.files {
				isRepeat = isRepeat && isTold[lack{file, like}]
				isTold[lack{file, like}] = true
			}
		}
		if isRepeat {
			repeats = append(repeats, g)
		} else {
			fresh = append(fresh, g)
		}
	}
	return append(fresh, repeats...)
}

// fullEntries writes groups while there is room, and returns their number.
func (t Text) fullEntries(groups []*group) int {
	told, lines := map[*File]bool{}, 0
	for i, g := range groups {
		var entry strings.Builder
		draft := NewText(&entry, t.Color, t.Hints)
		draft.entry(g, told)
		_ = draft.Flush() // A Builder does not fail.
		if lines += strings.Count(entry.String(), "\n"); lines > mostLinesInFull && i > 0 {
			return i
		}
		fmt.Fprint(t, entry.String())
	}
	return len(groups)
}

func (t Text) briefEntries(groups []*group) {
	for _, g := range groups[:min(len(groups), mostHeadlines)] {
		names := g.fileNames()
		headline := g.headline(names)
		if len(names) > 1 {
			headline += " (" + words.Some(names, 1) + ")"
		}
		t.headline(g.finding.Severity, headline)
	}
	if rest := groups[min(len(groups), mostHeadlines):]; len(rest) > 0 {
		fmt.Fprintf(t, "Not shown: %s about %s. The JSON report has every finding.\n",
			words.Plural(len(rest), "more headline"), words.Plural(countFiles(rest), "file"))
	} else if len(groups) > 0 {
		fmt.Fprintln(t, "The last entries are cut short. The JSON report has their details.")
	}
}

func countFiles(groups []*group) int {
	var files []*File
	for _, g := range groups {
		files = append(files, g.files...)
	}
	return len(distinct(files, (*File).Name))
}

func (r *Report) refusalGroups() []*group {
	return groupFindings(r.Files, func(file *File, f *Finding) bool { return file.Refused && f == &file.Findings[0] })
}

// Refusals says in a line for each cause which files could not be checked, and what would let them be.
func (r *Report) Refusals() []string {
	var lines []string
	groups := r.refusalGroups()
	for i, g := range groups {
		switch names := g.fileNames(); {
		case i == mostRefusals:
			return append(lines, words.Plural(countFiles(groups[i:]), "more file")+" could not be checked; the JSON report says why")
		case len(names) == 1:
			lines = append(lines, Refusal(g.files[0]))
		default:
			lines = append(lines, words.Printable(fmt.Sprintf("%d files (%s): %s", len(names), words.Some(names, mostItems), withAdvice(g.message(), g.finding))))
		}
	}
	return lines
}

// Refusal is the one line that says why a file could not be checked, and what would let it be.
func Refusal(file *File) string {
	return words.Printable(file.Path + ": " + withAdvice(file.Findings[0].Message, &file.Findings[0]))
}

func withAdvice(text string, f *Finding) string {
	if f.Advice == "" {
		return text
	}
	return text + "; " + f.Advice
}

// describeHosts names the programs that files were checked in, since a scan finds them by itself.
func describeHosts(r *Report) string {
	var hosts []string
	files := map[string]int{}
	for i := range r.Files {
		if host := r.Files[i].Host; host != "" {
			if files[host]++; files[host] == 1 {
				hosts = append(hosts, host)
			}
		}
	}
	if len(hosts) == 0 {
		return ""
	}
	slices.SortStableFunc(hosts, func(a, b string) int { return files[b] - files[a] })
	for i, host := range hosts {
		hosts[i] = host + " (" + words.Plural(files[host], "file") + ")"
	}
	const mostHosts = 5
	return "Checked as loaded by " + words.Some(hosts, mostHosts) + "."
}

// describeFirstStep picks the error that affects the most files, or else the like among the refusals.
// It is empty where all the entries are about one file.
func describeFirstStep(r *Report, groups []*group) string {
	refusals := r.refusalGroups()
	all := slices.Concat(groups, refusals)
	if countFiles(all) <= 1 {
		return ""
	}
	i := slices.IndexFunc(groups, func(g *group) bool { return g.finding.Severity == Error && g.surplus == 0 })
	if i < 0 {
		if len(refusals) == 0 {
			return ""
		}
		i = len(groups)
	}
	g, where := all[i], all[i].files[0].Name()
	if names := g.fileNames(); len(names) > 1 {
		where = fmt.Sprintf("what affects %d files", len(names))
	}
	// A full stop could be pasted with a command that ends the advice.
	return "Start with " + where + ": " + withAdvice(g.message(), g.finding)
}
