// Package plan turns findings into Bazel's terms: the targets at fault, and the deps to add.
package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/internal/runtimes"
)

// A Runtime is a target of the config's `runtimes`.
type Runtime struct {
	// Label is as the config spells it, and Actual is where its aliases lead.
	Label, Actual string
	// Members are the targets that it links. A dep from one of them on it would be a cycle.
	Members []string
	// Bare archives work only after their referrer on the link line. Wrapped ones, and -l flags, work anywhere.
	Bare, Wrapped []string
}

// A Planner labels the findings of one check.
type Planner struct {
	// Link is nil for files that a target only holds, which get no edit. Holder is that target.
	Link     *Link
	Holder   string
	Runtimes []Runtime
	// Owners has the target that made each file, by the name that reports give it.
	Owners map[string]string
	// OrderMatters reports whether the linker forgets an archive once it has passed it.
	OrderMatters func() bool

	edits map[[2]string]report.Edit
}

// Label names the file's target, and gives each finding that has a provider its edits.
func (p *Planner) Label(file *report.File) {
	if file.Holder = p.Holder; p.Link != nil {
		file.Label = p.Link.Label
	}
	for i := range file.Findings {
		f := &file.Findings[i]
		isOwn := f.Object == file.Path
		if owner := p.Owners[f.Object]; !isOwn && owner != "" {
			f.Users = []report.User{{Object: path.Base(f.Object), Label: owner}}
		}
		if p.Link != nil && len(f.Providers) > 0 && !runtimes.Family(f.Family).Instruments() {
			p.addEdits(f, isOwn)
		}
		if p.Link != nil && isSearchable(file, f) {
			f.Link = p.Link.Label
		}
		for j := range f.Users {
			f.Users[j].Label = p.apparent(f.Users[j].Label)
		}
	}
}

// isSearchable reports whether a library of the workspace is the likely provider.
func isSearchable(file *report.File, f *report.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && f.Severity == report.Error && !f.Promoted && f.Family == "" && f.Version == "" &&
		len(f.Providers) == 0 && (file.Host == "" || !analyzer.IsPluginAPI(f.Symbol))
}

// apparent respells a label of the linked target's own repository as the main repository does.
func (p *Planner) apparent(label string) string {
	canonical, rest, _ := strings.Cut(label, "//")
	if p.Link == nil || !strings.HasPrefix(p.Link.graph().top.Label, canonical+"//") {
		return label
	}
	repository, _, _ := strings.Cut(p.Link.Label, "//")
	return repository + "//" + rest
}

func (p *Planner) addEdits(f *report.Finding, isOwn bool) {
	// An archive's symbols are hidden, so from inside one file they cannot serve another.
	best := slices.IndexFunc(f.Providers, func(provider report.Provider) bool { return provider.Label != "" && (isOwn || provider.Shared) })
	if best < 0 || !isOwn && (len(f.Users) == 0 || slices.Contains(p.Link.Checked, path.Base(f.Object))) {
		return
	}
	provider := f.Providers[best]
	f.Providers = slices.Insert(slices.Delete(f.Providers, best, best+1), 0, provider)
	provider.Symbol = f.Symbol
	var owners []string
	for _, user := range f.Users {
		owners = append(owners, user.Label)
	}
	if slices.Sort(owners); len(owners) == 0 {
		owners = []string{p.Link.graph().top.Label}
	}
	f.Advice = ""
	for _, owner := range slices.Compact(owners) {
		for _, each := range append([]report.Provider{provider}, provider.Needs...) {
			if each.Label == "" {
				f.Advice = fmt.Sprintf("%s also needs %s, from %s", provider.Label, each.Symbol, each.Library)
				continue
			}
			edit := p.edit(each, owner)
			if edit.Symbol = each.Symbol; edit.Unwrapped && !slices.ContainsFunc(edit.Sites, isInMainRepository) {
				f.Advice = fmt.Sprintf("%s is a bare archive, which would not work here; wrap it with runtime_library", each.Label)
			}
			f.Edits = append(f.Edits, edit)
		}
	}
}

func isInMainRepository(site report.Site) bool { return strings.HasPrefix(site.Target, "//") }

// edit lists where a dep on the provider would serve the owner's call.
func (p *Planner) edit(provider report.Provider, owner string) report.Edit {
	key := [2]string{provider.Label, owner}
	if edit, ok := p.edits[key]; ok {
		return edit
	}
	g := p.Link.graph()
	chain := g.chain(owner)
	if len(chain) == 0 {
		chain = []*linker.Node{g.top}
	}
	var runtime Runtime
	if i := slices.IndexFunc(p.Runtimes, func(r Runtime) bool { return r.Label == provider.Label }); i >= 0 {
		runtime = p.Runtimes[i]
	}
	isBare := !provider.Shared && slices.Contains(runtime.Bare, provider.Library)
	edit := report.Edit{Dep: provider.Label, Sites: []report.Site{}}
	for i, n := range chain {
		switch {
		case n.IsExempt || slices.Contains(runtime.Members, n.Label):
		// Bazel lets only one of a target and its dynamic_deps link a bare archive, a cc_shared_library
		// takes its direct deps whole, and bfd and gold must meet the archive after its user.
		case isBare && (p.Link.HasDynamicDeps || i > 0 && (p.Link.IsSharedLibrary && i == len(chain)-1 || n.Call != chain[0].Call && p.OrderMatters())):
			edit.Unwrapped = true
		case len(edit.Sites) == 0 || edit.Sites[len(edit.Sites)-1].Call != n.Call:
			edit.Sites = append(edit.Sites, g.site(n, runtime.Actual))
		}
	}
	if p.edits == nil {
		p.edits = map[[2]string]report.Edit{}
	}
	p.edits[key] = edit
	return edit
}
