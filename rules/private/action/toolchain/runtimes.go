package toolchain

import (
	"os"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/rules/private/action/params"
)

// A Runtime is the library that a target of //rules/runtimes links.
type Runtime struct {
	Target string          `json:"target"`
	Path   string          `json:"path"`
	Family runtimes.Family `json:"family,omitempty"`
}

// stemsFor returns the libraries that a target may stand for with this toolchain, best first.
func (p *prober) stemsFor(target string) []string {
	uses := func(stem string) bool {
		return slices.ContainsFunc(slices.Concat(p.line.Libraries, p.command), func(flag string) bool {
			return flag == "-l"+stem || strings.HasSuffix(flag, "=lib"+stem) || strings.HasSuffix(flag, "lib"+stem+".a")
		})
	}
	either := func(secondWins bool, first, second string) []string {
		if secondWins {
			return []string{second, first}
		}
		return []string{first, second}
	}
	switch target {
	case "builtins", "libgcc":
		return []string{"gcc"}
	case "libc_nonshared":
		return []string{"c_nonshared"}
	case "libgcc_s":
		return []string{"gcc_s"}
	case "unwind":
		return either(uses("unwind"), "gcc_s", "unwind")
	case "cxx":
		return either(uses("c++"), "stdc++", "c++")
	case "openmp":
		return either(p.compilerRT() != "", "gomp", "omp")
	case "math":
		return []string{"m"}
	case "fortran":
		return []string{"gfortran"}
	}
	return []string{target}
}

// compilerRT returns what Clang calls its builtins, whether or not they are installed. GCC rejects the question.
func (p *prober) compilerRT() string {
	answer, err := askDriver(p.command, "-print-libgcc-file-name", "--rtlib=compiler-rt", "-Wno-unused-command-line-argument")
	if err != nil {
		return ""
	}
	return strings.TrimSpace(answer)
}

func (p *prober) suits(library filetree.Path) bool {
	if library.IsZero() || library.Name == "" || p.isHermetic && path.IsAbs(library.Name) {
		return false
	}
	read, err := p.reader.Read(library)
	return err == nil && read.Suits(p.Libc, p.LibcKind())
}

func (p *prober) findLibrary(target, suffix string) filetree.Path {
	if target == "builtins" {
		if name := p.compilerRT(); name != "" && p.suits(params.OnDisk(p.declared.normalize(name))) {
			return params.OnDisk(p.declared.normalize(name))
		}
	}
	for _, stem := range p.stemsFor(target) {
		if library := p.reader.Find(filetree.Path{}, "-l:lib"+stem+suffix); p.suits(library) {
			return library
		}
	}
	return filetree.Path{}
}

// writeRuntime writes what a target links. Where the toolchain has no such library, that is
// nothing, so a dep that one configuration needs does not break another.
func (p *prober) writeRuntime(output string) error {
	target, form, _ := strings.Cut(path.Base(output), ".")
	content, suffix := []byte("\n"), ".so"
	if form == "a" {
		content, suffix = []byte(elffile.EmptyArchive), ".a"
	}
	library := p.findLibrary(target, suffix)
	switch {
	case library.IsZero() && form != "a":
		// The check never inserts this dep for an archive, but one that is there already should link.
		if archive := p.findLibrary(target, ".a"); !archive.IsZero() {
			content = []byte("-l:" + archive.Base() + "\n")
		}
	case library.IsZero():
	case form == "a":
		file, err := p.reader.Files.Open(library)
		if err != nil {
			return err
		}
		content = file.Bytes
	default:
		// The library may be for a shared object that is an input of this link, which --as-needed does not count.
		stem := strings.TrimSuffix(strings.TrimPrefix(library.Base(), "lib"), ".so")
		content = []byte("-Wl,--push-state,--no-as-needed -l" + stem + " -Wl,--pop-state\n")
	}
	if !library.IsZero() {
		found := Runtime{Target: target, Path: library.Name}
		if target == "libgcc_s" {
			found.Family = runtimes.Builtins
		}
		p.Runtimes = append(p.Runtimes, found)
	}
	return os.WriteFile(output, content, 0o644)
}
