// Package contents is the action that lists the libraries with global state in a linked file.
package contents

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/plan"
)

// A List is the action's output.
type List struct {
	// Linked is the short path of the link's output.
	Linked    string
	Libraries []analyzer.StaticLibrary
}

// Write reads the object files of a link, and stores its List.
func Write(flags params.Set) error {
	link, routes := plan.ReadLink(flags), map[string][]string{}
	var parts []analyzer.LinkInput
	for _, part := range flags.Artifacts("part") {
		// No target leads to the toolchain's files. A prebuilt archive goes by the target that has it.
		if route := link.Route(part.Owner); route != nil {
			label := route[len(route)-1]
			parts, routes[label] = append(parts, analyzer.LinkInput{Path: params.OnDisk(part.Path), Label: label}), route
		}
	}
	libraries, err := analyzer.StaticLibraries(params.OnDisk(flags.Text("linked-path")), parts)
	if err != nil {
		return fmt.Errorf("%s: %w", flags.Text("linked-path"), err)
	}
	for i := range libraries {
		libraries[i].Route = routes[libraries[i].Label]
	}
	isLinkedTarget := func(library analyzer.StaticLibrary) bool { return len(library.Route) == 1 }
	content, err := json.Marshal(List{flags.Text("linked"), slices.DeleteFunc(libraries, isLinkedTarget)})
	if err != nil {
		return err
	}
	return os.WriteFile(flags.Text("output"), content, 0o644)
}

// Read returns what Write has stored.
func Read(name string) (list List, err error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return list, err
	}
	err = json.Unmarshal(content, &list)
	return list, err
}
