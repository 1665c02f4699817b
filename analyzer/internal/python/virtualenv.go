package python

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// VirtualenvMarker is the name of the file at the top of a virtualenv.
const VirtualenvMarker = "pyvenv.cfg"

const adviceToRecreate = "create the virtualenv again where it runs, or install its base interpreter at the same path there"

func readConfig(prefix filetree.Path) map[string]string {
	config := map[string]string{}
	for _, line := range lines(readText(prefix.Join(VirtualenvMarker))) {
		if key, value, ok := strings.Cut(line, "="); ok {
			config[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return config
}

// OfVirtualenv reads the virtualenv at prefix. It returns nil for a folder that only has the marker, as test data may.
func OfVirtualenv(prefix filetree.Path) *Environment {
	sites := filetree.Glob(prefix, "lib*/p*y*/site-packages")
	if _, isData := InstalledSite(prefix); isData || len(sites) == 0 {
		return nil
	}
	e, config := &Environment{isVirtual: true}, readConfig(prefix)
	e.findProgram(prefix, config["home"])
	var base, library filetree.Path
	if len(e.Gaps) == 0 && !e.program.IsZero() {
		library = findLibrary(e.program, config["home"], libraryName(e.program, config, sites))
	}
	if !library.IsZero() {
		base = library.Dir().Dir()
		for _, folder := range moduleFolders(library) {
			e.add(siteAt(folder))
		}
	}
	// lib64 is mostly a link to lib.
	seen := map[filetree.Path]bool{}
	for _, folder := range sites {
		if target := folder.Real(); !seen[target] {
			seen[target] = true
			e.addSite(folder)
			site := siteAt(folder)
			site.Environment = e
			e.own = append(e.own, site)
		}
	}
	if !library.IsZero() && strings.EqualFold(config["include-system-site-packages"], "true") {
		for _, folder := range systemSites(base, library.Base()) {
			if target := folder.Real(); folder.IsDir() && !seen[target] {
				seen[target] = true
				e.addSite(folder)
			}
		}
	}
	return e
}

// findProgram notes a gap where a virtualenv's interpreter is gone. Without a home, the virtualenv
// is one that a launcher completes when it starts, as under Bazel.
func (e *Environment) findProgram(prefix filetree.Path, home string) {
	gap := Gap{Path: prefix.Join("bin/python"), Message: "the virtualenv has no interpreter", Advice: adviceToRecreate}
	isBroken := false
	for _, program := range []filetree.Path{prefix.Join("bin/python3"), prefix.Join("bin/python")} {
		head, err := program.Tree.Head(program.Name, make([]byte, 4))
		switch target := lastTarget(program); {
		case err == nil && (elffile.IsELF(head) || strings.HasPrefix(string(head), "#!")):
			e.program = program
		case err == nil:
			isBroken, gap.Path, gap.Message = true, program, "the virtualenv's interpreter is not a program"
			gap.Meaning = "an empty, damaged or text file, such as a link becomes in a copy that keeps no links"
		case target != "" && !program.Exists():
			isBroken, gap.Path, gap.Message = true, program, "the virtualenv's interpreter is gone"
			gap.Meaning = fmt.Sprintf("a link to %s, which does not exist", target)
		case program.Exists():
			e.program = program // The scan reports that it cannot be read.
		}
	}
	if home != "" && (isBroken || e.program.IsZero()) {
		e.Gaps = append(e.Gaps, gap)
	}
}

// lastTarget follows links as far as they go, and returns the text of the last, if the file is one.
func lastTarget(file filetree.Path) (last string) {
	const maxLinks = 40
	for range maxLinks {
		target, err := file.Tree.Readlink(file.Name)
		if err != nil {
			break
		}
		if last = target; path.IsAbs(target) {
			file.Name = target
		} else {
			file = file.Dir().Join(target)
		}
	}
	return last
}

// libraryName returns the name of the folder with a virtualenv's standard library, such as python3.13t.
func libraryName(program filetree.Path, config map[string]string, sites []filetree.Path) string {
	if name := program.Real().Base(); strings.HasPrefix(name, "python3.") {
		return strings.NewReplacer("d", "", "m", "").Replace(name)
	}
	release := strings.Split(cmp.Or(config["version"], config["version_info"]), ".")
	name := "python" + strings.Join(release[:min(2, len(release))], ".")
	return sites[max(slices.IndexFunc(sites, func(site filetree.Path) bool { return strings.TrimSuffix(site.Dir().Base(), "t") == name }), 0)].Dir().Base()
}

// findLibrary looks for the standard library as CPython's getpath does: above the real program,
// and for a copy in a virtualenv, above its home.
func findLibrary(program filetree.Path, home, name string) filetree.Path {
	starts := []filetree.Path{program.Real().Dir()}
	if path.IsAbs(home) {
		original := filetree.Path{Tree: program.Tree, Name: home}
		starts = append(starts, original, original.Real(), original.Join("python3").Real().Dir())
	}
	for _, folder := range starts {
		if library, ok := libraryIn(folder.Dir(), name); ok {
			return library
		}
	}
	return filetree.Path{}
}

// libraryIn tells the standard library by the same landmarks as CPython.
func libraryIn(prefix filetree.Path, name string) (filetree.Path, bool) {
	for _, lib := range []string{"lib/", "lib64/"} {
		library := prefix.Join(lib + name)
		archive := prefix.Join(lib + strings.ReplaceAll(name, ".", "") + ".zip")
		if library.Join("os.py").Exists() || library.Join("os.pyc").Exists() || archive.Exists() {
			return library, true
		}
	}
	return filetree.Path{}, false
}

// moduleFolders returns the folder of a standard library's extension modules, which openSUSE keeps apart in lib64.
func moduleFolders(library filetree.Path) []filetree.Path {
	for _, folder := range []filetree.Path{library, library.Dir().Dir().Join("lib64/" + library.Base())} {
		if folder = folder.Join("lib-dynload"); folder.IsDir() {
			return []filetree.Path{folder}
		}
	}
	return nil
}

// systemSites lists the sites that an installation may have: CPython's, and those that Debian and Fedora add.
func systemSites(prefix filetree.Path, name string) []filetree.Path {
	var sites []filetree.Path
	for _, folder := range []string{
		"local/lib64/%/site-packages", "local/lib/%/site-packages", "lib64/%/site-packages", "lib/%/site-packages",
		"local/lib/%/dist-packages", "lib/python3/dist-packages", "lib/%/dist-packages",
	} {
		// Only where lib64 has the library does /usr/local/lib have the same interpreter's site-packages.
		if !strings.HasPrefix(folder, "local/") || strings.HasSuffix(folder, "dist-packages") || prefix.Join("lib64/"+name).IsDir() {
			sites = append(sites, prefix.Join(strings.ReplaceAll(folder, "%", name)))
		}
	}
	return sites
}

// GapsUnder returns what keeps a virtualenv's interpreter, which is there, from running its packages.
func (e *Environment) GapsUnder(i *Interpreter) []Gap {
	name := i.Build().libraryName()
	if i.Build().Version == "" {
		return nil
	}
	if !slices.ContainsFunc(e.own, func(site Site) bool { return site.Root.Dir().Base() == name }) {
		return []Gap{{
			Path: e.program, Message: fmt.Sprintf("it is now %s, and the virtualenv's packages are in %s", i.Build(), e.own[0].Root.Dir().Base()),
			Meaning: "an interpreter that was upgraded under its virtualenv, and that imports none of those packages",
			Advice:  "create the virtualenv again",
		}}
	}
	if _, ok := i.StandardLibrary(); !ok {
		return []Gap{{
			Path: e.program, Message: "its standard library is gone", Advice: adviceToRecreate,
			Meaning: fmt.Sprintf("a copy of an interpreter whose home, %s, has no lib/%s beside it", readConfig(e.program.Dir().Dir())["home"], name),
		}}
	}
	return nil
}

// IsVirtual tells a virtualenv from the other environments.
func (e *Environment) IsVirtual() bool { return e.isVirtual }
