package plan

import (
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
)

// A node is a C++ target that went into the link.
type node struct {
	label string
	// call is the label that the BUILD call which made it would have.
	call     string
	isExempt bool
	deps     []string
}

// A graph leads from the owner of an object file up to the linked target.
type graph struct {
	top   *node
	nodes map[string]*node
	calls map[string][]*node
	// users has, for each label, the target that reaches it first from the linked one.
	users map[string]*node
}

// newGraph takes the nodes in a depset's default order, which ends with the linked target.
func newGraph(records [][]string) *graph {
	g := &graph{nodes: map[string]*node{}, users: map[string]*node{}, calls: map[string][]*node{}}
	for _, fields := range records {
		n := &node{label: bazeltext.MainLabel(fields[0]), isExempt: fields[2] != ""}
		if n.call = n.label; fields[1] != "" {
			n.call = n.label[:strings.IndexByte(n.label, ':')+1] + fields[1]
		}
		for _, dep := range fields[3:] {
			n.deps = append(n.deps, bazeltext.MainLabel(dep))
		}
		g.nodes[n.label], g.calls[n.call], g.top = n, append(g.calls[n.call], n), n
	}
	for queue := []*node{g.top}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range queue[0].deps {
			if g.users[dep] == nil && dep != g.top.label {
				if g.users[dep] = queue[0]; g.nodes[dep] != nil {
					queue = append(queue, g.nodes[dep])
				}
			}
		}
	}
	return g
}

// chain returns the targets from an owner up to the linked one. A prebuilt file's starts at its user.
func (g *graph) chain(owner string) []*node {
	var chain []*node
	if g.nodes[owner] != nil {
		chain = append(chain, g.nodes[owner])
	}
	for user := g.users[owner]; user != nil; user = g.users[user.label] {
		chain = append(chain, user)
	}
	return chain
}

// site describes a node's call. The provider is known by the label that its aliases lead to.
func (g *graph) site(n *node, provider string) report.Site {
	site := report.Site{Target: n.label, Call: n.call}
	for _, sibling := range g.calls[n.call] {
		if site.Present = site.Present || slices.Contains(sibling.deps, provider); sibling != n {
			site.Siblings = append(site.Siblings, sibling.label)
		}
	}
	return site
}
