package passes

import (
	"cmp"
	"fmt"
	"slices"

	"rules_elfcheck/analyzer/internal/clash"
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/mangling"
)

// fixLinkedTwice is the same whichever rule shows the two copies.
const fixLinkedTwice = "build the code that both hold as one shared library, and have both link that"

// checkClashes reports the variables and libraries that the process holds twice, where they collide.
func checkClashes(p *pass) {
	if p.Process.Libc == nil {
		return
	}
	var libraries []clash.Copies
	if len(p.Request.Links) > 1 {
		libraries = clash.CopiesIn(p.Process, p.contentsOf)
	}
	p.addCollisions(libraries, p.clashes.In(p.Process))
}

func (p *pass) addClash(c clash.Clash) {
	first, second := c.First.Path.Base(), c.Second.Path.Base()
	symbol := cmp.Or(mangling.Demangle(c.Symbols[0]), c.Symbols[0])
	// Object stays the subject, since the text would show another as the symbol's user.
	f := report.Finding{Object: p.Path.String(), Library: libraryName(c.Second), Symbols: c.Symbols}
	switch c.Rule {
	case clash.ConstructedTwice:
		f.Kind, f.Message = report.LinkedTwice, fmt.Sprintf("%s and %s both define %s", first, second, symbol)
		f.Meaning = fmt.Sprintf("global state in both %s and %s; both bind to the first copy, so its constructors and destructors run twice", c.First.Path, c.Second.Path)
		f.Advice = fixLinkedTwice
	case clash.RegisteredTwice:
		f.Kind, f.Message = report.LinkedTwice, fmt.Sprintf("%s and %s both define %s", first, second, symbol)
		f.Meaning = fmt.Sprintf("global state in both %s and %s; each keeps its own copy, but both register with %s, which may refuse a name that it has",
			c.First.Path, c.Second.Path, c.Third.Path)
		f.Advice = fixLinkedTwice
	case clash.SmallerDefinition:
		f.Kind, f.Message = report.SizeMismatch, fmt.Sprintf("%s has %d bytes in %s, and only %d in %s", symbol, c.Sizes[1], second, c.Sizes[0], first)
		f.Meaning = fmt.Sprintf("a variable of %s, which binds to the smaller one of %s and may reach past its end", c.Second.Path, c.First.Path)
		f.Advice = "if the two are unrelated, rename one or make it static; or else build both from the same source"
	case clash.SmallerCopy:
		f.Kind, f.Message = report.SizeMismatch, fmt.Sprintf("%s has %d bytes in %s, and the program's copy only %d", symbol, c.Sizes[1], second, c.Sizes[0])
		f.Meaning = fmt.Sprintf("a variable that has grown since the program was linked; %s uses the program's copy, and may reach past its end", c.Second.Path)
		f.Advice = fmt.Sprintf("link the program again with this %s, or compile it with -fPIC, which makes no copy", second)
	case clash.OtherVersion:
		f.Kind = report.MixedVersions
		f.Message = fmt.Sprintf("%s needs %s, but gets %s from %s", c.Third.Path.Base(), c.Second.SOName, symbol, c.First.SOName)
		f.Meaning = fmt.Sprintf("%s comes first in the process, and no symbol version tells the two apart", c.First.Path)
		if c.First.Parent != nil {
			f.Causes = []string{fmt.Sprintf("%s needs %s", c.First.Parent.Path, c.First.SOName)}
		}
		f.Advice = "link every file against one of the two, or give each version its own symbol versions (-Wl,--default-symver)"
	}
	p.found.Add(f, finding.Evidence{Condition: p.meeting(c.First), Referrer: c.Second})
}

// MayNeverMeet says that a clash is with another library of a host that the scan has only guessed.
// Plugins that are alternatives, such as MKL's threading layers, look like that.
const MayNeverMeet finding.Condition = "may never meet"

// meeting returns the condition under which an object is in one process with the subject.
func (p *pass) meeting(other *loader.Object) finding.Condition {
	isHost := other == p.Process.Program || p.HostLibrary != nil && other.File == p.HostLibrary.File
	if p.HostWasFound() && p.Process.Plugin != nil && !isHost && !slices.Contains(p.Process.Plugin.Closure(), other) {
		return MayNeverMeet
	}
	return ""
}

// libraryName is what `allow` knows a library by.
func libraryName(object *loader.Object) string { return cmp.Or(object.SOName, object.Path.Base()) }
