// Package report holds findings as data, and writes them as text, JSON or SARIF. The JSON form
// is all that the analyzer, the validation action and Gazelle share.
package report

import (
	"cmp"
	"fmt"
	"slices"
)

// Version is the version of the JSON format.
const Version = 1

// A Report lists every checked file, clean ones too.
type Report struct {
	Version int `json:"version"`
	// Build is set under Bazel.
	Build *Build `json:"build,omitempty"`
	Files []File `json:"files"`
}

// A Build describes the configuration that the files were built in.
type Build struct {
	Machine string `json:"machine,omitempty"`
	// Condition is a label that select() can tell its platform by, if there is one.
	Condition string `json:"condition,omitempty"`
	// Runtimes are those of the workspace's own that can be linked in it.
	Runtimes []string `json:"runtimes,omitempty"`
	// Baseline is the file that was applied, if any.
	Baseline string `json:"baseline,omitempty"`
}

// A File is one checked file.
type File struct {
	Path string `json:"path"`
	// PathInRoot is its absolute path inside the root folder, image or archive that it is part of.
	// Unlike Path, it is the same wherever that root is kept.
	PathInRoot string `json:"path_in_root,omitempty"`
	// Layer describes the layer of an image that brought it.
	Layer string `json:"layer,omitempty"`
	// Label is the target that links the file. Holder is one that only has it as data.
	Label  string `json:"label,omitempty"`
	Holder string `json:"holder,omitempty"`
	// Packer is the target that writes the image or archive that it is in.
	Packer string `json:"packer,omitempty"`
	// Module is the name under which Python would import it.
	Module string `json:"module,omitempty"`
	// Host is the program that it was checked in.
	Host string `json:"host,omitempty"`
	// Refused says that nothing could be checked. Its one finding gives the cause.
	Refused bool `json:"refused,omitempty"`
	// Unlinked says that its link fails. The findings are those of its object files.
	Unlinked bool      `json:"unlinked,omitempty"`
	Findings []Finding `json:"findings"`
	// Fallbacks are the Python imports whose failure would go unseen.
	Fallbacks []Place `json:"fallbacks,omitempty"`
}

// A Finding is one cause of a failure to load, or one thing that could not be verified.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	// Baselined marks an error that the baseline made a warning.
	Baselined bool `json:"baselined,omitempty"`
	// Promoted marks a warning that the request made an error.
	Promoted bool `json:"promoted,omitempty"`
	// Lazy marks an undefined symbol of a program that starts, and dies when it first calls that function.
	Lazy bool `json:"lazy,omitempty"`

	Symbol    string `json:"symbol,omitempty"`
	Demangled string `json:"demangled,omitempty"`
	Library   string `json:"library,omitempty"`
	Version   string `json:"version,omitempty"`
	// Symbols are those that need the version, or that stayed unverified.
	Symbols []string `json:"symbols,omitempty"`
	// Object is the loaded file that has the problem.
	Object string `json:"object,omitempty"`
	Family string `json:"family,omitempty"`
	// Link is set for a symbol of no runtime. It is the target whose link one of the build's own libraries may complete.
	Link string `json:"link,omitempty"`

	// Message says what fails, Meaning what that is, Causes what the evidence shows, and Advice what to do.
	Message string   `json:"message"`
	Meaning string   `json:"meaning,omitempty"`
	Causes  []string `json:"causes,omitempty"`
	Advice  string   `json:"advice,omitempty"`

	Users     []User       `json:"users,omitempty"`
	Search    []SearchStep `json:"search,omitempty"`
	Providers []Provider   `json:"cures,omitempty"`
	Edits     []Edit       `json:"edits,omitempty"`
}

// A User is an object file or library that refers to the symbol.
type User struct {
	Object string `json:"object,omitempty"`
	Label  string `json:"label,omitempty"`
}

// A SearchStep is a place where a library was looked for, or a step that was skipped.
type SearchStep struct {
	Source  string `json:"source"`
	Place   string `json:"place,omitempty"`
	Outcome string `json:"outcome"`
}

// A Provider is a library that was read to define the symbol.
type Provider struct {
	Library string `json:"library"`
	Label   string `json:"label,omitempty"`
	Shared  bool   `json:"shared,omitempty"`
	// Needs are the providers of what this one leaves undefined. Each has the Symbol that it is for.
	Needs  []Provider `json:"needs,omitempty"`
	Symbol string     `json:"symbol,omitempty"`
}

// An Edit is a dep to add to one of Sites.
type Edit struct {
	Dep    string `json:"dep"`
	Symbol string `json:"symbol"`
	// Sites are the targets on which the dep fixes the finding, from the owner of the call outwards.
	Sites []Site `json:"sites"`
	// Unwrapped says that more sites would do if the dep were a runtime_library.
	Unwrapped bool `json:"unwrapped,omitempty"`
	// Condition, if set, is the only platform that may have the dep.
	Condition string `json:"condition,omitempty"`
}

// A Site is a target, and the BUILD call that made it.
type Site struct {
	Target string `json:"target"`
	Call   string `json:"call"`
	// Siblings are the other targets of the link that the call made.
	Siblings []string `json:"siblings,omitempty"`
	// Present says that the call has the dep already, under some name, to no effect.
	Present bool `json:"present,omitempty"`
}

// A Place is a line of a source file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Name is what messages and baselines call the file.
func (f *File) Name() string { return cmp.Or(f.Label, f.Path) }

// Fails reports whether the file has an error.
func (f *File) Fails() bool {
	return slices.ContainsFunc(f.Findings, func(finding Finding) bool { return finding.Severity == Error })
}

// Subject is what a finding is about. With the kind and the file, it identifies the finding.
func (f *Finding) Subject() string { return cmp.Or(f.Symbol, f.Version, f.Library) }

// Allowable returns the name that a list of allowed names can accept the finding by, and whether
// that is a "symbol" or a "library". Both are empty for other findings.
func (f *Finding) Allowable() (noun, name string) {
	switch {
	case f.Kind == UnresolvedSymbol && f.Symbol != "":
		return "symbol", f.Symbol
	case (f.Kind == MissingLibrary || f.Kind == LinkedTwice) && f.Library != "":
		return "library", f.Library
	}
	return "", ""
}

// isCertainFailure reports whether the finding means that its file will not load, in the baseline or not.
func (f *Finding) isCertainFailure() bool {
	return (f.Severity == Error || f.Baselined) && !f.Promoted && f.Kind.info().one == ""
}
