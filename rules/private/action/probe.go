package main

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/runtimes"
)

// A toolchain is what the probe learns. A relative path is one of the toolchain's declared files.
type toolchain struct {
	// Problem says why the rest is unknown.
	Problem     string `json:"problem,omitempty"`
	Interpreter string `json:"interpreter,omitempty"`
	// Libc is the header of its C library, which says what machine it links for.
	Libc elffile.Header `json:"libc"`
	// Root is where its programs' / is, unless that is the machine's. Loader stands in if Root lacks Interpreter.
	Root     string         `json:"root,omitempty"`
	Loader   string         `json:"loader,omitempty"`
	Folders  []string       `json:"folders,omitempty"`
	Runtimes []foundRuntime `json:"runtimes,omitempty"`
}

func (t *toolchain) libcKind() loader.LibcKind { return loader.LibcKindOfLoader(t.Interpreter) }

func onMachine(name string) filetree.Path { return filetree.Path{Tree: filetree.HostFS{}, Name: name} }

// A prober asks one driver, and reads what it names.
type prober struct {
	toolchain
	command  []string
	line     *linkLine
	declared *declaredFiles
	reader   runtimes.Reader
	// isHermetic says that its C library is a declared file.
	isHermetic bool
}

// probe never fails on a toolchain that it cannot understand. The checks then say that they are unsure.
func probe(o *options) error {
	p := &prober{command: o.command, declared: newDeclaredFiles(o.toolchainFiles), reader: runtimes.Reader{Files: &loader.Files{}}}
	if err := p.findLibc(); err != nil {
		p.toolchain = toolchain{Problem: err.Error()}
	}
	for _, output := range o.runtimeOutputs {
		if err := p.writeRuntime(output); err != nil {
			return err
		}
	}
	content, err := json.Marshal(p.toolchain)
	if err != nil {
		return err
	}
	return os.WriteFile(o.output, content, 0o644)
}

func (p *prober) findLibc() (err error) {
	if p.line, err = askLinkLine(p.command); err != nil {
		return err
	}
	p.Interpreter = p.line.interpreter
	var libcFolder string
	for _, folder := range p.line.folders {
		if folder = p.declared.normalize(folder); folder == "" || slices.Contains(p.Folders, folder) {
			continue
		}
		if p.Folders = append(p.Folders, folder); libcFolder == "" && p.readLibcIn(folder) {
			libcFolder = folder
		}
	}
	if libcFolder == "" {
		return errors.New("the C++ toolchain's link names no folder with a C library")
	}
	if p.isHermetic = !path.IsAbs(libcFolder); p.isHermetic {
		p.Folders = slices.DeleteFunc(p.Folders, path.IsAbs)
	}
	for _, folder := range p.Folders {
		p.reader.Folders = append(p.reader.Folders, onMachine(folder))
	}
	p.findRoot(libcFolder)
	return nil
}

func (p *prober) readLibcIn(folder string) bool {
	reader := runtimes.Reader{Files: p.reader.Files, Folders: []filetree.Path{onMachine(folder)}}
	for _, name := range []string{"libc.so.6", "libc.so", "libc.a"} {
		if library, err := reader.Read(onMachine(folder).Join(name)); err == nil {
			if p.Libc = library.Header(); loader.MachineOf(p.Libc) != nil {
				return true
			}
		}
	}
	return false
}

func (p *prober) findRoot(libcFolder string) {
	if p.line.sysroot != "" {
		p.Root = p.declared.normalize(p.line.sysroot)
	}
	if p.Root == "" || p.isHermetic && path.IsAbs(p.Root) {
		native, err := p.reader.Files.OpenELF(onMachine(p.Interpreter))
		if !p.isHermetic && err == nil && loader.Compatible(native.Header, p.Libc) {
			return
		}
		top := "/" + libcFolder + "/"
		top = strings.TrimSuffix(top[:max(strings.LastIndex(top, "/lib"), 1)], "/usr")
		p.Root = path.Clean(strings.TrimPrefix(top, "/"))
	}
	name := "-l:" + path.Base(p.Interpreter)
	if p.libcKind() == loader.Musl {
		name = "-l:libc.so"
	}
	p.Loader = p.reader.Find(onMachine(libcFolder), name).Name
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
	if clean := path.Clean(name); !path.IsAbs(name) && onMachine(clean).Exists() {
		return clean
	}
	resolved, err := (filetree.HostFS{}).Resolve(name)
	if err != nil {
		return ""
	}
	for _, pair := range d.prefixes {
		if rest, err := filepath.Rel(pair[0], resolved); err == nil && filepath.IsLocal(rest) && onMachine(path.Join(pair[1], rest)).Exists() {
			return path.Join(pair[1], rest)
		}
	}
	return resolved
}
