// Package directives reads the `# gazelle:elfcheck...` comments of BUILD files.
package directives

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

const (
	enable     = "elfcheck"
	bazelFlags = "elfcheck_bazel_flags"
	macro      = "elfcheck_macro"
	providers  = "elfcheck_providers"
)

// Names returns the directives of this language.
func Names() []string { return []string{enable, bazelFlags, macro, providers} }

// Hints are the directives in force in one folder. The zero value has the defaults.
type Hints struct {
	Off bool
	// Configurations each hold the flags of one build besides the default.
	Configurations []string
	// Providers has a line for each pattern in which to look for a library. Empty is the default.
	Providers string

	attributes map[string]string
	// resolves holds Gazelle's own resolve and resolve_regexp directives.
	resolves *config.Config
}

// Attribute returns where a rule or macro, known by any of those names, takes its C++ deps.
func (s Hints) Attribute(names ...string) string {
	for _, name := range names {
		if attribute, ok := s.attributes[name]; ok {
			return attribute
		}
	}
	return "deps"
}

// Inherit returns the hints of a subfolder that has the file. A wrong directive changes nothing.
func (s Hints) Inherit(file *rule.File) (Hints, error) {
	if file == nil {
		return s, nil
	}
	s.inheritResolves(file)
	var errs []error
	for _, directive := range file.Directives {
		value, _, _ := strings.Cut(" "+directive.Value, " #")
		if err := s.apply(directive.Key, strings.TrimSpace(value), file.Pkg); err != nil {
			errs = append(errs, fmt.Errorf("%s: # gazelle:%s %s: %w", file.Path, directive.Key, directive.Value, err))
		}
	}
	return s, errors.Join(errs...)
}

// absolute reads a target pattern, which may start with a dash, as one of a package.
func absolute(pattern, pkg string) string {
	rest := strings.TrimPrefix(pattern, "-")
	sign := pattern[:len(pattern)-len(rest)]
	switch {
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "@"):
		return pattern
	case strings.HasPrefix(rest, ":") || pkg == "":
		return sign + "//" + pkg + rest
	}
	return sign + "//" + pkg + "/" + rest
}

func (s *Hints) apply(key, value, pkg string) error {
	switch fields := strings.Fields(value); {
	case key == enable && (value == "on" || value == "off"):
		s.Off = value == "off"
	case key == enable:
		return errors.New("want on or off")
	case key == bazelFlags && value == "":
		s.Configurations = nil
	case key == bazelFlags && !strings.HasPrefix(value, "-"):
		return errors.New("want flags of bazel build, such as --config=musl")
	case key == bazelFlags && !slices.Contains(s.Configurations, value):
		s.Configurations = append(slices.Clip(s.Configurations), value)
	case key == macro && len(fields) == 0:
		s.attributes = nil
	case key == macro && len(fields) == 2:
		attributes := map[string]string{}
		maps.Copy(attributes, s.attributes)
		s.attributes, attributes[fields[0]] = attributes, fields[1]
	case key == providers && value == "":
		s.Providers = ""
	case key == providers && len(fields) > 1:
		return errors.New("want one target pattern; repeat the directive for more")
	case key == providers:
		s.Providers = strings.TrimPrefix(s.Providers+"\n"+absolute(value, pkg), "\n")
	case key == macro:
		return errors.New("want a macro's name and the name of its attribute for C++ deps")
	}
	return nil
}
