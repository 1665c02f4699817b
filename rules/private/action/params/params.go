// Package params reads the flags that the Starlark rules pass to an action. Each package of the
// action takes from them what it needs.
package params

import (
	"os"
	"strings"

	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/filetree"
)

// A Set holds the values of each flag, in order. The fields of a value are separated by tabs.
type Set map[string][]string

// Read takes arguments of the form --name=value, and follows @FILE and --include=FILE.
func Read(arguments []string) (Set, error) {
	set := Set{}
	return set, set.add(arguments)
}

func (s Set) add(arguments []string) error {
	for _, argument := range arguments {
		name, value, _ := strings.Cut(strings.TrimPrefix(argument, "--"), "=")
		if file, ok := strings.CutPrefix(argument, "@"); ok {
			name, value = "include", file
		}
		if name != "include" {
			s[name] = append(s[name], value)
			continue
		}
		lines, err := ReadLines(value)
		if err == nil {
			err = s.add(lines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadLines returns the lines of a file that are not empty.
func ReadLines(name string) ([]string, error) {
	content, err := os.ReadFile(name)
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' }), err
}

// Has reports whether the flag was given.
func (s Set) Has(name string) bool { return len(s[name]) > 0 }

// Text returns the flag's last value.
func (s Set) Text(name string) string {
	if values := s[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Label returns the flag's last value, as reports spell a label.
func (s Set) Label(name string) string { return bazeltext.MainLabel(s.Text(name)) }

// Records returns the fields of each value.
func (s Set) Records(name string) [][]string {
	records := make([][]string, len(s[name]))
	for i, value := range s[name] {
		records[i] = strings.Split(value, "\t")
	}
	return records
}

// An Artifact is a File, as describe_file in actions.bzl writes it.
type Artifact struct {
	Path, ShortPath, Owner string
}

// Artifacts returns the files that a flag describes.
func (s Set) Artifacts(name string) []Artifact {
	artifacts := make([]Artifact, len(s[name]))
	for i, value := range s[name] {
		path, rest, _ := strings.Cut(value, "\t")
		shortPath, owner, _ := strings.Cut(rest, "\t")
		artifacts[i] = Artifact{path, shortPath, bazeltext.MainLabel(owner)}
	}
	return artifacts
}

// OnDisk returns the file that the action itself would open by a name.
func OnDisk(name string) filetree.Path { return filetree.Path{Tree: filetree.HostFS{}, Name: name} }
