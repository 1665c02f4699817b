package plan

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/internal/linker"
)

// ReadNodes reads what describe_node in actions.bzl wrote.
func ReadNodes(records [][]string) []linker.Node {
	nodes := make([]linker.Node, len(records))
	for i, fields := range records {
		n := &nodes[i]
		n.Label, n.IsExempt = bazeltext.MainLabel(fields[0]), fields[2] != ""
		if n.Call = n.Label; fields[1] != "" {
			n.Call = n.Label[:strings.IndexByte(n.Label, ':')+1] + fields[1]
		}
		for _, dep := range fields[3:] {
			n.Deps = append(n.Deps, bazeltext.MainLabel(dep))
		}
	}
	return nodes
}

// A graph leads from the owner of an object file up to the linked target.
type graph struct {
	top   *linker.Node
	nodes map[string]*linker.Node
	calls map[string][]*linker.Node
	// users has, for each label, the target that reaches it first from the linked one.
	users map[string]*linker.Node
}

// newGraph takes the nodes in a depset's default order, which ends with the linked target.
func newGraph(records [][]string) *graph {
	g := &graph{nodes: map[string]*linker.Node{}, users: map[string]*linker.Node{}, calls: map[string][]*linker.Node{}}
	for _, each := range ReadNodes(records) {
		n := &each
		g.nodes[n.Label], g.calls[n.Call], g.top = n, append(g.calls[n.Call], n), n
	}
	for queue := []*linker.Node{g.top}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range queue[0].Deps {
			if g.users[dep] == nil && dep != g.top.Label {
				if g.users[dep] = queue[0]; g.nodes[dep] != nil {
					queue = append(queue, g.nodes[dep])
				}
			}
		}
	}
	return g
}

// chain returns the targets from an owner up to the linked one. A prebuilt file's starts at its user.
func (g *graph) chain(owner string) []*linker.Node {
	var chain []*linker.Node
	if g.nodes[owner] != nil {
		chain = append(chain, g.nodes[owner])
	}
	for user := g.users[owner]; user != nil; user = g.users[user.Label] {
		chain = append(chain, user)
	}
	return chain
}

// site describes a node's call. The provider is known by the label that its aliases lead to.
func (g *graph) site(n *linker.Node, provider string) report.Site {
	site := report.Site{Target: n.Label, Call: n.Call}
	for _, sibling := range g.calls[n.Call] {
		if site.Present = site.Present || slices.Contains(sibling.Deps, provider); sibling != n {
			site.Siblings = append(site.Siblings, sibling.Label)
		}
	}
	return site
}
