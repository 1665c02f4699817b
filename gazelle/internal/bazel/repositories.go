package bazel

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"rules_elfcheck/internal/bazeltext"
)

// Mapping returns the canonical name behind each name that a repository may use. The main
// repository's canonical name is "". Without Bzlmod there is no mapping, and the result is nil.
func (c Client) Mapping(canonical string) (map[string]string, error) {
	output, err := c.run(&bytes.Buffer{}, nil, "mod", "dump_repo_mapping", canonical)
	if errors.Is(err, ErrInterrupted) {
		return nil, err
	}
	var mapping map[string]string
	if err == nil {
		return mapping, json.Unmarshal(output, &mapping)
	}
	return nil, nil
}

// recordedInputs reads a repository's marker file. Bazel 8.3 and later move a repository that has a
// checksum into their cache, and the marker with it.
func recordedInputs(top string) []byte {
	if marker, err := os.ReadFile(filepath.Join(filepath.Dir(top), "@"+filepath.Base(top)+".marker")); err == nil {
		return marker
	}
	cached, _ := filepath.EvalSymlinks(top)
	marker, _ := os.ReadFile(cached + ".recorded_inputs")
	return marker
}

// SourceOf returns the workspace file that another repository's BUILD file was copied from, or "".
// The BUILD file is of package pkg. `bazel mod show_repo` would tell the build_file, but it first
// runs every module extension of every module, so this reads what Bazel recorded of the fetch.
func SourceOf(buildFile, pkg, workspace string) string {
	top := filepath.Clean(strings.TrimSuffix(filepath.Dir(buildFile), pkg))
	marker := recordedInputs(top)
	copied, err := os.ReadFile(buildFile)
	for line := range strings.SplitSeq(string(marker), "\n") {
		input, _, _ := strings.Cut(line, " ")
		name, isFile := strings.CutPrefix(input, "FILE:")
		name, isOurs := strings.CutPrefix(bazeltext.MainLabel(name), "//")
		name = strings.TrimPrefix(strings.NewReplacer(`\s`, " ", ":", "/").Replace(name), "/")
		if err != nil || !isFile || !isOurs || !filepath.IsLocal(name) {
			continue
		}
		if source, err := os.ReadFile(filepath.Join(workspace, name)); err == nil && bytes.Equal(source, copied) {
			return name
		}
	}
	return ""
}
