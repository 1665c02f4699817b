package explain

import (
	"bytes"
	"errors"
	"fmt"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// diagnoseRefusal says what lies where the loader looked for a library, and found no ELF file.
func (x *explanation) diagnoseRefusal(problem *loader.Problem) diagnosis {
	file, err := x.finder.Files.Open(problem.Refused)
	if err != nil || !errors.Is(file.Err, elffile.ErrNotELF) {
		return diagnosis{}
	}
	// glibc's libc.so is a linker script, which a file that was built for musl asks for.
	if problem.Object != nil {
		if d := x.builtForOtherLibc(problem.Object); d.cause != "" {
			return d
		}
	}
	content := elffile.Identify(file.Bytes)
	d := diagnosis{"it is " + string(content), "put the library itself, as it is built for Linux, in its place"}
	switch content {
	case elffile.LFSPointer:
		d.fix = "fetch the real file with git lfs pull, before the step that copies it"
	case elffile.LinkerScript:
		d.fix = "ship the library that the script names, and ask for that by its SONAME"
	case elffile.SymlinkAsText:
		d.fix = fmt.Sprintf("keep symlinks in the step that copies it, or restore this one: ln -sf -- %s %s",
			words.ShellWord(string(bytes.TrimSpace(file.Bytes))), words.ShellWord(problem.Refused.String()))
	}
	return d
}
