package fix

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_elfcheck/gazelle/bazel"
)

// repositories knows how other repositories are defined, and how they spell labels.
type repositories struct {
	client     bazel.Client
	mappings   map[string]map[string]string
	buildFiles map[string]string
}

func isMain(target label.Label) bool { return strings.Trim(target.Repo, "@") == "" }

func (r *repositories) mapping(canonical string) (map[string]string, error) {
	mapping, ok := r.mappings[canonical]
	if ok {
		return mapping, nil
	}
	mapping, err := r.client.Mapping(canonical)
	r.mappings[canonical] = mapping
	return mapping, err
}

// buildFile returns the path, in the workspace, of the file that is a repository's top BUILD file.
func (r *repositories) buildFile(canonical string) (string, error) {
	if file, ok := r.buildFiles[canonical]; ok {
		return file, nil
	}
	mapping, err := r.mapping("")
	if err != nil {
		return "", err
	}
	attribute, err := r.client.BuildFileOf(canonical, mapping != nil)
	if errors.Is(err, bazel.ErrInterrupted) {
		return "", err
	}
	// Bazel shows no rule for a module that has an override, and none of those has a build_file.
	file := ""
	if source := parseLabel(attribute, ""); attribute != "" && isMain(source) && filepath.IsLocal(path.Join(source.Pkg, source.Name)) {
		file = path.Join(source.Pkg, source.Name)
	}
	r.buildFiles[canonical] = file
	return file, nil
}

// spell turns a label as the main repository writes it into one for the BUILD file of a target.
func (r *repositories) spell(dep string, from label.Label) (string, error) {
	repository, rest, _ := strings.Cut(dep, "//")
	if isMain(from) {
		if name, ok := strings.CutPrefix(dep, "//"+from.Pkg+":"); ok {
			return ":" + name, nil
		}
		return dep, nil
	}
	ours, err := r.mapping("")
	if err != nil || ours == nil {
		return "@" + strings.TrimLeft(dep, "@"), err
	}
	canonical, isCanonical := strings.CutPrefix(repository, "@@")
	if !isCanonical {
		canonical = ours[strings.TrimPrefix(repository, "@")]
	}
	theirs, err := r.mapping(from.Repo)
	for _, apparent := range slices.Sorted(maps.Keys(theirs)) {
		if theirs[apparent] == canonical {
			return "@" + apparent + "//" + rest, err
		}
	}
	return "@@" + canonical + "//" + rest, err
}
