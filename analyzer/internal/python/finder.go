package python

import (
	"io/fs"
	"strings"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/memo"
)

// A Reader answers questions about Python sources, and reads each of them once. The zero Reader
// is ready to use, and safe for concurrent use.
type Reader struct {
	folders   memo.Map[filetree.Path, map[string]located]
	outlines  memo.Map[filetree.Path, *outline]
	traces    memo.Map[entry, *trace]
	importers memo.Map[packageKey, map[string][]entry]
	libraries memo.Map[filetree.Path, map[string][]filetree.Path]
}

type packageKey struct {
	site Site
	name string
}

// A located module has the files that an import of its name may open.
type located struct {
	site           Site
	source, folder filetree.Path
	// extensions has one file for each suffix.
	extensions []filetree.Path
}

func (l located) hasCode() bool { return !l.source.IsZero() || len(l.extensions) > 0 }

// modulesIn returns what a folder offers to import, by name.
func (r *Reader) modulesIn(folder filetree.Path) map[string]located {
	return r.folders.Get(folder, func(folder filetree.Path) map[string]located {
		entries, _ := folder.Tree.List(folder.Name)
		modules := map[string]located{}
		for _, entry := range entries {
			name, suffix, _ := strings.Cut(entry.Name, ".")
			module, file := modules[name], folder.Join(entry.Name)
			switch {
			case suffix == "py":
				module.source = file
			case suffix == "so" || FileName{Suffix: "." + suffix}.IsTagged():
				module.extensions = append(module.extensions, file)
			case suffix == "" && entry.Type&(fs.ModeDir|fs.ModeSymlink) != 0:
				module.folder = file
			default:
				continue
			}
			modules[name] = module
		}
		return modules
	})
}

// twinsOf returns the extension modules with a file's name and any suffix, in its folder.
func (r *Reader) twinsOf(file filetree.Path) []filetree.Path {
	name, _, _ := strings.Cut(file.Base(), ".")
	return r.modulesIn(file.Dir())[name].extensions
}

// findIn looks for a module in one site. A package comes before a file of its name.
func (r *Reader) findIn(site Site, module string) located {
	if site.Package+site.only != "" && !isWithin(module, join(site.Package, site.only)) {
		return located{}
	}
	found := located{folder: site.Root}
	for _, name := range strings.FieldsFunc(module[len(site.Package):], func(r rune) bool { return r == '.' }) {
		if found.folder.IsZero() {
			return located{}
		}
		found = r.modulesIn(found.folder)[name]
	}
	if !found.folder.IsZero() {
		if init := r.modulesIn(found.folder)["__init__"]; init.hasCode() {
			found.source, found.extensions = init.source, init.extensions
		}
	}
	found.site = site
	return found
}

// find looks in a site, and then in the others of its environment.
func (r *Reader) find(site Site, module string) located {
	found := r.findIn(site, module)
	for other := range site.others {
		if found.hasCode() {
			break
		}
		found = r.findIn(other, module)
	}
	return found
}

func (r *Reader) outline(source filetree.Path, module string) *outline {
	return r.outlines.Get(source, func(source filetree.Path) *outline {
		return parse([]byte(readText(source)), module, packageOf(source, module), true)
	})
}
