// Package directives reads the `# gazelle:elfcheck...` comments of BUILD files.
package directives

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
)

const (
	enable     = "elfcheck"
	bazelFlags = "elfcheck_bazel_flags"
	macro      = "elfcheck_macro"
)

// Names returns the directives of this language.
func Names() []string { return []string{enable, bazelFlags, macro} }

// Hints are the directives in force in one folder. The zero value has the defaults.
type Hints struct {
	Off bool
	// Configurations each hold the flags of one build besides the default.
	Configurations []string
	attributes     map[string]string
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
	var errs []error
	for _, directive := range file.Directives {
		value, _, _ := strings.Cut(" "+directive.Value, " #")
		if err := s.apply(directive.Key, strings.TrimSpace(value)); err != nil {
			errs = append(errs, fmt.Errorf("%s: # gazelle:%s %s: %w", file.Path, directive.Key, directive.Value, err))
		}
	}
	return s, errors.Join(errs...)
}

func (s *Hints) apply(key, value string) error {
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
	case key == macro:
		return errors.New("want a macro's name and the name of its attribute for C++ deps")
	}
	return nil
}
