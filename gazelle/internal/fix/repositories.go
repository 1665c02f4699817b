package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_elfcheck/gazelle/internal/bazel"
)

// repositories knows how other repositories spell labels.
type repositories struct {
	client   bazel.Client
	mappings map[string]map[string]string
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
