package baseline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
)

// A Namer returns every name under which an entry fits a file. A new entry gets the first.
type Namer func(*report.File) []string

// namesOf prefers a file's path inside its root, which holds wherever that root is unpacked.
func (b *Baseline) namesOf(file *report.File) []string {
	names := []string{file.Name()}
	if b.Names != nil {
		names = b.Names(file)
	}
	if file.PathInRoot != "" {
		return append([]string{file.PathInRoot}, names...)
	}
	return names
}

// RelativeTo names files by their paths from the folder that holds a baseline, so that entries fit
// in any checkout, and however the path to that checkout is spelled.
func RelativeTo(baselinePath string) Namer {
	workingFolder, _ := os.Getwd() // Without one, no relative path could be opened either.
	// filepath.Abs would apply ".." before symlinks.
	absolute := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return workingFolder + "/" + name
	}
	typedHome, _ := filepath.Split(absolute(baselinePath))
	home, err := filepath.EvalSymlinks(typedHome)
	if err != nil {
		home = filepath.Clean(typedHome)
	}
	byFolder := map[string][]string{}
	return func(file *report.File) []string {
		folder, base := filepath.Split(absolute(file.Path))
		if byFolder[folder] == nil {
			// The last two are how earlier releases spelled it, with no regard to symlinks.
			textual, _ := filepath.Rel(typedHome, folder)
			byFolder[folder] = append(namesOfFolder(home, folder), textual, filepath.Clean(folder))
		}
		var names []string
		for _, name := range byFolder[folder] {
			if name = filepath.Join(name, base); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return names
	}
}

// namesOfFolder puts first the spelling that strays least from home. So a symlink that leads to the
// checkout is resolved, and one that leads out of it, such as bazel-bin, is not.
func namesOfFolder(home, folder string) []string {
	all := spellings(folder)
	var near []string
	for _, spelling := range all {
		// A path such as /usr/lib, which shares only "/" with home, does not move with the checkout.
		if name, err := filepath.Rel(home, spelling); err == nil && (home == "/" || topFolder(home) == topFolder(spelling)) {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return stepsUp(a) - stepsUp(b) })
	return append(near, all...)
}

// spellings resolves the symlinks of none, one and more of the first elements of an absolute path.
func spellings(folder string) []string {
	var all []string
	elements := strings.Split(folder, "/")
	for i := range elements {
		if rest := elements[i+1:]; !slices.Contains(rest, "..") {
			resolved, err := filepath.EvalSymlinks(strings.Join(elements[:i+1], "/") + "/")
			if err != nil {
				break // The rest is inside an archive.
			}
			all = append(all, filepath.Join(resolved, filepath.Join(rest...)))
		}
	}
	return slices.Compact(all)
}

func topFolder(absolute string) string {
	top, _, _ := strings.Cut(absolute[1:], "/")
	return top
}

func stepsUp(relative string) int {
	steps := 0
	for rest := relative + "/"; strings.HasPrefix(rest, "../"); rest = rest[len("../"):] {
		steps++
	}
	return steps
}

// Respell changes the file of each entry, for a caller whose names were spelled otherwise when the entries were stored.
func (b *Baseline) Respell(spell func(name string) string) {
	for i, l := range b.lines {
		entry := l.entry()
		entry.File = spell(entry.File)
		b.lines[i] = newLine(entry, l.notes)
	}
	b.sort()
}
