package hosts

import (
	"debug/elf"
	"errors"
	"path"
	"strings"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// ErrNotNative says that a scan met a file that no loader would be given, such as a script or an object file.
var ErrNotNative = errors.New("it is no program and no library")

// A NotELFError says what a file holds that should be a program or a library.
type NotELFError struct{ Content elffile.Content }

func (e *NotELFError) Error() string { return "not an ELF file: it is " + string(e.Content) }

// notAProgram tells a file that stands in a program's place from the data and texts that are no native code.
func notAProgram(file filetree.Path, head []byte) error {
	content := elffile.Identify(head)
	isStandIn := content == elffile.LFSPointer || content == elffile.MachO && strings.HasSuffix(file.Dir().Name, "bin")
	if isStandIn && path.Ext(file.Name) == "" && execve.CheckPermission(file) == nil {
		return &NotELFError{content}
	}
	return ErrNotNative
}

func (f *Finder) open(input *inputs.File) (*loader.File, error) {
	if input.Err != nil {
		return nil, input.Err
	}
	// Only its name says that a file of a scan is meant to be a library.
	mustBeELF := input.Origin == inputs.Named || input.Origin == inputs.Linked || elffile.IsLibraryName(input.Path.Base())
	if !mustBeELF && input.Origin == inputs.Found {
		head, err := input.Path.Tree.Head(input.Path.Name, make([]byte, 32))
		if err != nil {
			return nil, err
		}
		if execve.IsScript(head) {
			return nil, errShebang
		}
		if !elffile.IsELF(head) {
			return nil, notAProgram(input.Path, head)
		}
	}
	if input.Info != nil {
		f.Files.Preopen(input.Path, *input.Info)
	}
	file, err := f.Files.OpenELF(input.Path)
	switch {
	case errors.Is(err, elffile.ErrNotELF) && mustBeELF:
		return nil, &NotELFError{elffile.Identify(file.Bytes)}
	case errors.Is(err, elffile.ErrNotELF):
		return nil, ErrNotNative
	case err != nil:
		return nil, err
	}
	// Guile keeps its bytecode in ELF files that are for no machine.
	isLinked := (file.Type == elf.ET_DYN || file.Type == elf.ET_EXEC) && file.Machine != elf.EM_NONE
	if input.Origin == inputs.Found && (!isLinked || file.DebugOnly) {
		return nil, ErrNotNative
	}
	return file, nil
}
