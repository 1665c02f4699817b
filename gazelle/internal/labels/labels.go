// Package labels reads labels, and translates between the names that repositories have for one another.
package labels

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A Label is absolute. Repo is a canonical name, and "" for the main repository.
type Label struct {
	Repo, Pkg, Name string
}

// Parse reads a label that Bazel printed with a canonical repository name. Gazelle's own parser
// would reject the packages whose names are not ASCII.
func Parse(text string) Label {
	repository, rest, isAbsolute := strings.Cut(text, "//")
	if repository = strings.TrimLeft(repository, "@"); !isAbsolute {
		return Label{Repo: repository, Name: repository}
	}
	pkg, name, hasName := strings.Cut(rest, ":")
	if !hasName {
		name = path.Base(pkg)
	}
	return Label{repository, pkg, name}
}

// Normal gives all of Bazel's spellings of a canonical label one form.
func Normal(text string) string { return Parse(text).String() }

// IsMain reports whether the label is of the main repository.
func (l Label) IsMain() bool { return l.Repo == "" }

// Package returns the label without its name.
func (l Label) Package() string {
	if l.IsMain() {
		return "//" + l.Pkg
	}
	return "@@" + l.Repo + "//" + l.Pkg
}

func (l Label) String() string { return l.Package() + ":" + l.Name }

// Repositories asks Bazel for a repository's mapping the first time that it matters.
type Repositories struct {
	// Mapping returns the canonical name behind each name that a repository may use, or nil without Bzlmod.
	Mapping func(canonical string) (map[string]string, error)
	// Err is the first error of Mapping. What was translated after it is not to be used.
	Err error

	mappings map[string]map[string]string
}

func (r *Repositories) mapping(canonical string) map[string]string {
	if _, ok := r.mappings[canonical]; !ok && r.Err == nil {
		if r.mappings == nil {
			r.mappings = map[string]map[string]string{}
		}
		r.mappings[canonical], r.Err = r.Mapping(canonical)
	}
	return r.mappings[canonical]
}

// withoutMapping reads a label as written in the package of from, but leaves an apparent name as it is.
func withoutMapping(text string, from Label) (l Label, isApparent bool) {
	switch {
	case strings.HasPrefix(text, "@"):
		l = Parse(text)
		return l, !l.IsMain() && !strings.HasPrefix(text, "@@")
	case strings.HasPrefix(text, "//"):
		l = Parse(text)
		l.Repo = from.Repo
		return l, false
	}
	return Label{from.Repo, from.Pkg, strings.TrimPrefix(text, ":")}, false
}

// Resolve returns the target that a label means in the package of from.
func (r *Repositories) Resolve(text string, from Label) Label {
	l, isApparent := withoutMapping(text, from)
	if isApparent {
		if canonical, ok := r.mapping(from.Repo)[l.Repo]; ok {
			l.Repo = canonical
		}
	}
	return l
}

// Means reports whether a label, in the package of from, is the target. It needs a mapping only
// where the two agree in all but the repository.
func (r *Repositories) Means(text string, from, target Label) bool {
	l, _ := withoutMapping(text, from)
	return l.Pkg == target.Pkg && l.Name == target.Name && r.Resolve(text, from) == target
}

// Same reports whether two labels of the package of from are one target.
func (r *Repositories) Same(a, b string, from Label) bool {
	first, _ := withoutMapping(a, from)
	second, _ := withoutMapping(b, from)
	return first == second || first.Pkg == second.Pkg && first.Name == second.Name && r.Resolve(a, from) == r.Resolve(b, from)
}

// Spell writes a label for the package of from. isKnown is false where that repository has no name
// for the target's, so that only the canonical one will do.
func (r *Repositories) Spell(target, from Label) (text string, isKnown bool) {
	rest := "//" + target.Pkg + ":" + target.Name
	switch {
	case target.Repo == from.Repo && target.Pkg == from.Pkg:
		return ":" + target.Name, true
	case target.Repo == from.Repo:
		return rest, true
	}
	mapping := r.mapping(from.Repo)
	if mapping == nil {
		return "@" + target.Repo + rest, true
	}
	for _, apparent := range slices.Sorted(maps.Keys(mapping)) {
		if mapping[apparent] == target.Repo {
			return "@" + apparent + rest, true
		}
	}
	return "@@" + target.Repo + rest, false
}

// Respell turns a label as the main repository writes it into one for the package of from.
func (r *Repositories) Respell(text string, from Label) string {
	if from.IsMain() && strings.HasPrefix(text, "@") {
		return text
	}
	text, _ = r.Spell(r.Resolve(text, Label{}), from)
	return text
}

// Display writes a canonical label as a user would on the command line.
func (r *Repositories) Display(canonical string) string {
	target := Parse(canonical)
	if target.IsMain() {
		return target.String()
	}
	text, _ := r.Spell(target, Label{})
	return text
}
