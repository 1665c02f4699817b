// Package toolchain asks a C++ toolchain for its C library and its runtime libraries.
package toolchain

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
	"rules_elfcheck/rules/private/action/params"
)

// A Description is what the probe learns. A relative path is one of the toolchain's declared files.
type Description struct {
	// LibcIsAssumed says that it has no C library with a loader to read: it links against stubs, or does not tell.
	LibcIsAssumed bool `json:"libc_is_assumed,omitempty"`
	// HidesLinkLine says that its driver does not answer -### truly.
	HidesLinkLine bool   `json:"hides_link_line,omitempty"`
	Interpreter   string `json:"interpreter,omitempty"`
	// Libc is the header of its C library, which says what machine it links for.
	Libc elffile.Header `json:"libc"`
	// Root is where its programs' / is, unless that is the machine's. Loader stands in if Root lacks Interpreter.
	Root     string    `json:"root,omitempty"`
	Loader   string    `json:"loader,omitempty"`
	Folders  []string  `json:"folders,omitempty"`
	Runtimes []Runtime `json:"runtimes,omitempty"`
}

// LibcKind tells glibc from musl.
func (t *Description) LibcKind() loader.LibcKind { return loader.LibcKindOfLoader(t.Interpreter) }

// Read returns the description that Probe wrote.
func Read(name string) (*Description, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	description := &Description{}
	return description, json.Unmarshal(content, description)
}

// A prober asks one driver, and reads what it names.
type prober struct {
	Description
	command  []string
	line     *LinkLine
	declared *declaredFiles
	reader   runtimes.Reader
	// isHermetic says that nothing of the machine is part of it.
	isHermetic bool
}

// Probe writes a Description, and the files that the targets of //rules/runtimes link. It does not fail
// on a toolchain that it cannot understand, whose C library is then assumed.
func Probe(flags params.Set) error {
	p := &prober{command: flags["command"], declared: newDeclaredFiles(flags["toolchain-file"]), reader: runtimes.Reader{Files: &loader.Files{}}}
	p.isHermetic = flags.Has("hermetic")
	trial, err := linkTrialProgram(p.command, flags.Text("output")+".trial")
	if err != nil {
		return err
	}
	p.findLibc(trial)
	for _, output := range flags["runtime-output"] {
		if err := p.writeRuntime(output); err != nil {
			return err
		}
	}
	content, err := json.Marshal(p.Description)
	if err != nil {
		return err
	}
	return os.WriteFile(flags.Text("output"), content, 0o644)
}

func (p *prober) findLibc(trial *trialLink) {
	var err error
	if p.line, err = askLinkLine(p.command); err != nil || trial.contradicts(p.line) {
		p.line, p.isHermetic, p.HidesLinkLine = &LinkLine{}, true, true
	}
	p.Interpreter, p.Libc = cmp.Or(p.line.Interpreter, trial.interpreter), trial.header
	var libcFolder string
	for _, folder := range p.line.Folders {
		if folder = p.declared.normalize(folder); folder == "" || slices.Contains(p.Folders, folder) || p.isHermetic && path.IsAbs(folder) {
			continue
		}
		if p.Folders = append(p.Folders, folder); libcFolder == "" && p.readLibcIn(folder) {
			libcFolder = folder
		}
	}
	if p.isHermetic = !path.IsAbs(libcFolder); p.isHermetic {
		p.Folders = slices.DeleteFunc(p.Folders, path.IsAbs)
	}
	for _, folder := range p.Folders {
		p.reader.Folders = append(p.reader.Folders, params.OnDisk(folder))
	}
	if libcFolder != "" {
		p.findRoot(libcFolder)
	}
	// A folder of stubs is no root. The toolchain's other libraries are still found in Folders.
	if p.isHermetic && !p.hasLoader() {
		p.LibcIsAssumed, p.Root, p.Loader = true, "", ""
	}
}

// hasLoader tells a C library that could run a program from stubs that only a linker can use.
func (p *prober) hasLoader() bool {
	if p.Loader == "" {
		return p.Root != "" && p.Interpreter != "" && params.OnDisk(p.Root+p.Interpreter).Exists()
	}
	system := loader.System{
		Files: p.reader.Files, Root: filetree.NewManifest(path.Clean),
		Toolchain: loader.Toolchain{Interpreter: p.Interpreter, Loader: params.OnDisk(p.Loader)},
	}
	_, err := system.Libc(p.Libc, p.LibcKind())
	return err == nil
}

func (p *prober) readLibcIn(folder string) bool {
	reader := runtimes.Reader{Files: p.reader.Files, Folders: []filetree.Path{params.OnDisk(folder)}}
	for _, name := range []string{"libc.so.6", "libc.so", "libc.a"} {
		if library, err := reader.Read(params.OnDisk(folder).Join(name)); err == nil {
			if loader.MachineOf(library.Header()) != nil {
				p.Libc = library.Header()
				return true
			}
		}
	}
	return false
}

func (p *prober) findRoot(libcFolder string) {
	if p.line.Sysroot != "" {
		p.Root = p.declared.normalize(p.line.Sysroot)
	}
	if p.Root == "" || p.isHermetic && path.IsAbs(p.Root) {
		native, err := p.reader.Files.OpenELF(params.OnDisk(p.Interpreter))
		if !p.isHermetic && err == nil && loader.Compatible(native.Header, p.Libc) {
			return
		}
		top := "/" + libcFolder + "/"
		top = strings.TrimSuffix(top[:max(strings.LastIndex(top, "/lib"), 1)], "/usr")
		p.Root = path.Clean(strings.TrimPrefix(top, "/"))
	}
	name := "-l:" + path.Base(p.Interpreter)
	if p.LibcKind() == loader.Musl {
		name = "-l:libc.so"
	}
	p.Loader = p.reader.Find(params.OnDisk(libcFolder), name).Name
}

// declaredFiles leads the absolute paths that a driver prints back to the toolchain's own files.
type declaredFiles struct {
	// prefixes pairs where files really are with where the action has them, longest first.
	prefixes [][2]string
}

func newDeclaredFiles(files []string) *declaredFiles {
	d := &declaredFiles{}
	if folder, err := (filetree.HostFS{}).Resolve("."); err == nil {
		d.prefixes = append(d.prefixes, [2]string{folder, "."})
	}
	for _, file := range files {
		resolved, err := (filetree.HostFS{}).Resolve(file)
		for err == nil && file != "." && path.Base(resolved) == path.Base(file) {
			resolved, file = path.Dir(resolved), path.Dir(file)
		}
		if pair := [2]string{resolved, file}; err == nil && !slices.Contains(d.prefixes, pair) {
			d.prefixes = append(d.prefixes, pair)
		}
	}
	slices.SortStableFunc(d.prefixes, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	return d
}

// normalize returns "" for a path that leads nowhere.
func (d *declaredFiles) normalize(name string) string {
	if clean := path.Clean(name); !path.IsAbs(name) && params.OnDisk(clean).Exists() {
		return clean
	}
	resolved, err := (filetree.HostFS{}).Resolve(name)
	if err != nil {
		return ""
	}
	for _, pair := range d.prefixes {
		if rest, err := filepath.Rel(pair[0], resolved); err == nil && filepath.IsLocal(rest) && params.OnDisk(path.Join(pair[1], rest)).Exists() {
			return path.Join(pair[1], rest)
		}
	}
	return resolved
}
