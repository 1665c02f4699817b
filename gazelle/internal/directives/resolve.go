package directives

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

// language is what a resolve directive calls this one.
const language = enable

// inheritResolves has Gazelle's own code read them, since the pre-submit check has no Gazelle around it.
func (s *Hints) inheritResolves(file *rule.File) {
	ours := slices.DeleteFunc(slices.Clone(file.Directives), func(d rule.Directive) bool {
		fields := strings.Fields(d.Value)
		return d.Key != "resolve" && d.Key != "resolve_regexp" || len(fields) == 0 || fields[0] != language
	})
	if len(ours) == 0 {
		return
	}
	var reader resolve.Configurer
	if s.resolves == nil {
		s.resolves = config.New()
		reader.RegisterFlags(nil, "", s.resolves)
	}
	s.resolves = s.resolves.Clone()
	reader.Configure(s.resolves, file.Pkg, &rule.File{Directives: ours})
}

// Resolve returns the label that the directives give to a symbol, known by any of those names, or "".
func (s Hints) Resolve(names ...string) string {
	for _, name := range names {
		if s.resolves == nil {
			break
		}
		if dep, ok := resolve.FindRuleWithOverride(s.resolves, resolve.ImportSpec{Lang: language, Imp: name}, language); ok {
			return dep.String()
		}
	}
	return ""
}

// ResolveLine returns the directive that gives a symbol to a label.
func ResolveLine(symbol, label string) string {
	return fmt.Sprintf("# gazelle:resolve %s %s %s", language, symbol, label)
}
