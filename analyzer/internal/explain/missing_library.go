package explain

import (
	"debug/elf"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// A failedSearch is a needed name that the loader did not find.
type failedSearch struct {
	*explanation
	name     string
	referrer *loader.Object
	// folders are those that the loader looked into, each once.
	folders []filetree.Path
}

// searchDiagnoses go from the surest evidence to the weakest. The first that has any decides.
var searchDiagnoses = []func(*failedSearch) diagnosis{
	(*failedSearch).nameIsPath,
	(*failedSearch).danglingLink,
	(*failedSearch).damagedOrigin,
	(*failedSearch).runPathNotInherited,
	(*failedSearch).notInCache,
	(*failedSearch).otherFileName,
	(*failedSearch).nearby,
	(*failedSearch).referrerIsForOtherLibc,
	(*failedSearch).otherMachine,
	(*failedSearch).installedForOtherLibc,
	(*failedSearch).otherVersion,
	(*failedSearch).damagedOriginAlone,
}

func (x *explanation) diagnoseSearch(problem *loader.Problem) diagnosis {
	s := &failedSearch{explanation: x, name: problem.Library, referrer: problem.Object}
	seen := map[filetree.Path]bool{}
	for _, step := range problem.Search {
		folder := step.Place
		if folder.IsZero() || step.Source == loader.ByPath {
			continue
		}
		if step.Source == loader.ByCache {
			folder = folder.Dir()
		}
		if !seen[folder] && folder.IsDir() {
			s.folders, seen[folder] = append(s.folders, folder), true
		}
	}
	for _, diagnose := range searchDiagnoses {
		if d := diagnose(s); d.cause != "" {
			if x.isBuilt() {
				d.fix += "; or " + x.Request.Hints.LibraryPath
			}
			return d
		}
	}
	return diagnosis{}
}

// isBuilt tells a build's files, which a rule has to change, from those that a command can.
func (x *explanation) isBuilt() bool { return x.Origin == inputs.Linked || x.Origin == inputs.Data }

// library returns the file at a path, if it is a library for the referrer's machine and C library.
func (s *failedSearch) library(location filetree.Path) *loader.File {
	file, err := s.finder.Files.OpenELF(location)
	if err != nil || !file.HasDynamic || !loader.Compatible(file.Header, s.referrer.Header) {
		return nil
	}
	if libcKind, known := loader.LibcKindOf(file.File); known && libcKind != s.Process.Libc.Kind {
		return nil
	}
	return file
}

func (s *failedSearch) holds(folder filetree.Path) bool { return s.library(folder.Join(s.name)) != nil }

// configured returns the folders whose libraries the loader would find, had ldconfig been run.
func (s *failedSearch) configured() []filetree.Path {
	if s.Process.Libc.Kind != loader.Glibc {
		return nil
	}
	return s.configuredFolders.Get(s.Root.Tree, loader.ConfiguredFolders)
}

func (s *failedSearch) nameIsPath() diagnosis {
	if !strings.Contains(s.name, "/") || strings.HasPrefix(s.name, "$") {
		return diagnosis{}
	}
	base := words.ShellWord(path.Base(s.name))
	d := diagnosis{
		"the name has a slash, so the loader opens it as a path and searches no run path; a linker writes such a name for a library that has no SONAME",
		fmt.Sprintf("link the library with -Wl,-soname,%s and then its user again", base),
	}
	if !s.isBuilt() {
		d.fix += fmt.Sprintf(", or run patchelf --replace-needed %s %s %s", words.ShellWord(s.name), base, words.ShellWord(s.referrer.Path.String()))
	}
	return d
}

func (s *failedSearch) referrerIsForOtherLibc() diagnosis { return s.builtForOtherLibc(s.referrer) }

// builtForOtherLibc explains any library that such a file lacks: it has the wrong system's names for all of them.
func (x *explanation) builtForOtherLibc(object *loader.Object) diagnosis {
	builtFor, known := loader.LibcKindOf(object.File.File)
	used := x.Process.Libc.Kind
	if !known || builtFor == used {
		return diagnosis{}
	}
	return diagnosis{
		fmt.Sprintf("%s was built for %s, and the process uses %s", object.Path, builtFor, used),
		fmt.Sprintf("build %s for %s, or take the package of it that is for %s", object.Path.Base(), used, used),
	}
}

func (s *failedSearch) danglingLink() diagnosis {
	for _, folder := range slices.Concat(s.folders, s.configured()) {
		link := folder.Join(s.name)
		if target, err := link.Tree.Readlink(link.Name); err == nil && !link.Exists() {
			return diagnosis{
				fmt.Sprintf("%s is a symlink to %s, which leads to no file", link, target),
				"ship the file that the symlink names, or copy the library itself (cp -L)",
			}
		}
	}
	return diagnosis{}
}

func (s *failedSearch) notInCache() diagnosis {
	if s.Process.Libc.Kind != loader.Glibc || s.referrer.Flags1&elf.DF_1_NODEFLIB != 0 {
		return diagnosis{}
	}
	if i := slices.IndexFunc(s.configured(), s.holds); i >= 0 {
		return diagnosis{
			fmt.Sprintf("it is in %s, a folder of ld.so.conf, but the loader reads only ld.so.cache, which lacks it", s.configured()[i]),
			"run ldconfig after the step that installs it",
		}
	}
	for _, name := range []string{"/usr/local/lib", "/usr/local/lib64"} {
		if folder := (filetree.Path{Tree: s.Root.Tree, Name: name}); s.holds(folder) {
			return diagnosis{
				fmt.Sprintf("it is in %s, which ld.so.conf does not list", folder),
				fmt.Sprintf("add %s to /etc/ld.so.conf, and run ldconfig", name),
			}
		}
	}
	return diagnosis{}
}

func (s *failedSearch) otherMachine() diagnosis {
	for _, folder := range s.folders {
		if file, err := s.finder.Files.OpenELF(folder.Join(s.name)); err == nil && !loader.Compatible(file.Header, s.referrer.Header) {
			return diagnosis{
				fmt.Sprintf("%s is for %s", folder.Join(s.name), loader.MachineName(file.Header)),
				"replace it with its build for " + s.Process.Libc.Machine.Name,
			}
		}
	}
	return diagnosis{}
}

// installedForOtherLibc looks where the other C library's loader would.
func (s *failedSearch) installedForOtherLibc() diagnosis {
	own, other := s.Process.Libc.Kind, loader.Musl
	if own == loader.Musl {
		other = loader.Glibc
	}
	libc, err := s.Process.System().Libc(s.referrer.Header, other)
	if err != nil {
		return diagnosis{}
	}
	for _, folder := range libc.SystemFolders(s.Root.Tree) {
		if file, err := s.finder.Files.OpenELF(folder.Join(s.name)); err == nil {
			if builtFor, known := loader.LibcKindOf(file.File); known && builtFor == other {
				return diagnosis{
					fmt.Sprintf("%s is for %s, and the process uses %s", folder.Join(s.name), other, own),
					fmt.Sprintf("install a build of it for %s, or link it statically", own),
				}
			}
		}
	}
	return diagnosis{}
}
