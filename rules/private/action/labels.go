package main

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/runtimes"
)

// A labeler turns the findings of one file into Bazel's terms: targets, and deps to add.
type labeler struct {
	*options
	owners map[string]string
	graph  func() *graph
	// orderMatters says that the linker forgets an archive once it has passed it.
	orderMatters func() bool
	edits        map[[2]string]report.Edit
}

func newLabeler(o *options, owners map[string]string) *labeler {
	l := &labeler{options: o, owners: owners, edits: map[[2]string]report.Edit{}}
	l.graph = sync.OnceValue(func() *graph { return newGraph(o.nodes) })
	l.orderMatters = sync.OnceValue(func() (matters bool) {
		if o.command != nil {
			return !slices.Contains(o.command, "-fuse-ld=lld") && !slices.Contains(o.command, "-fuse-ld=mold")
		}
		_ = onMachine(o.linkedFile().path).Use(func(content []byte) { // The check has just read it.
			comment := elffile.ParseSections(content).Comment()
			matters = !bytes.Contains(comment, []byte("LLD ")) && !bytes.Contains(comment, []byte("mold "))
		})
		return matters
	})
	return l
}

func (l *labeler) label(file *report.File) {
	file.Label, file.Holder = l.options.label, l.holder
	for i := range file.Findings {
		f := &file.Findings[i]
		isOwn := f.Object == file.Path
		if owner := l.owners[f.Object]; !isOwn && owner != "" {
			f.Users = []report.User{{Object: path.Base(f.Object), Label: owner}}
		}
		if file.Label != "" && len(f.Providers) > 0 && !runtimes.Family(f.Family).Instruments() {
			l.addEdits(f, isOwn)
		}
		for j := range f.Users {
			f.Users[j].Label = l.apparent(f.Users[j].Label)
		}
	}
}

// apparent respells a label of the linked target's own repository as the main repository does.
func (l *labeler) apparent(label string) string {
	canonical, rest, _ := strings.Cut(label, "//")
	if l.options.label == "" || !strings.HasPrefix(l.graph().top.label, canonical+"//") {
		return label
	}
	repository, _, _ := strings.Cut(l.options.label, "//")
	return repository + "//" + rest
}

func (l *labeler) addEdits(f *report.Finding, isOwn bool) {
	// An archive's symbols are hidden, so from inside one file they cannot serve another.
	best := slices.IndexFunc(f.Providers, func(cure report.Provider) bool { return cure.Label != "" && (isOwn || cure.Shared) })
	if best < 0 || !isOwn && (len(f.Users) == 0 || slices.Contains(l.checked, path.Base(f.Object))) {
		return
	}
	cure := f.Providers[best]
	f.Providers = slices.Insert(slices.Delete(f.Providers, best, best+1), 0, cure)
	cure.Symbol = f.Symbol
	var owners []string
	for _, user := range f.Users {
		owners = append(owners, user.Label)
	}
	if slices.Sort(owners); len(owners) == 0 {
		owners = []string{l.graph().top.label}
	}
	f.Advice = ""
	for _, owner := range slices.Compact(owners) {
		for _, each := range append([]report.Provider{cure}, cure.Needs...) {
			if each.Label == "" {
				f.Advice = fmt.Sprintf("%s also needs %s, from %s", cure.Label, each.Symbol, each.Library)
				continue
			}
			edit := l.edit(each, owner)
			if edit.Symbol = each.Symbol; edit.Unwrapped && !slices.ContainsFunc(edit.Sites, isInMainRepository) {
				f.Advice = fmt.Sprintf("%s is a bare archive, which would not cure here; wrap it with runtime_library", each.Label)
			}
			f.Edits = append(f.Edits, edit)
		}
	}
}

func isInMainRepository(site report.Site) bool { return strings.HasPrefix(site.Target, "//") }

// edit lists where a dep on the cure would serve the owner's call.
func (l *labeler) edit(cure report.Provider, owner string) report.Edit {
	key := [2]string{cure.Label, owner}
	if edit, ok := l.edits[key]; ok {
		return edit
	}
	g := l.graph()
	chain := g.chain(owner)
	if len(chain) == 0 {
		chain = []*node{g.top}
	}
	runtime := &ownRuntime{}
	if i := slices.IndexFunc(l.runtimes, func(r *ownRuntime) bool { return r.label == cure.Label }); i >= 0 {
		runtime = l.runtimes[i]
	}
	isBare := !cure.Shared && slices.Contains(runtime.bare, cure.Library)
	edit := report.Edit{Dep: cure.Label, Sites: []report.Site{}}
	for i, n := range chain {
		switch {
		case n.isExempt || slices.Contains(runtime.members, n.label):
		// Bazel lets only one of a target and its dynamic_deps link a bare archive, a cc_shared_library
		// takes its direct deps whole, and bfd and gold must meet the archive after its user.
		case isBare && (l.hasDynamicDeps || i > 0 && (l.isSharedLibrary && i == len(chain)-1 || n.call != chain[0].call && l.orderMatters())):
			edit.Unwrapped = true
		case len(edit.Sites) == 0 || edit.Sites[len(edit.Sites)-1].Call != n.call:
			edit.Sites = append(edit.Sites, g.site(n, runtime.actual))
		}
	}
	l.edits[key] = edit
	return edit
}
