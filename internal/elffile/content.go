package elffile

import (
	"bytes"
	"unicode/utf8"

	"rules_elfcheck/internal/prefix"
)

// A Content says what a file is, where it is not ELF. It completes the words "it is".
type Content string

// What stands in for a library, by design or by accident.
const (
	Empty         Content = "empty"
	Zeros         Content = "all zeros at its start"
	LFSPointer    Content = "a Git LFS pointer"
	MachO         Content = "a Mach-O file, for macOS"
	PE            Content = "a PE file, for Windows"
	StaticLibrary Content = "a static library"
	LinkerScript  Content = "a linker script"
	SymlinkAsText Content = "a text file that holds the name of a library, as a symlink does where symlinks are turned off"
	Text          Content = "text"
	OtherContent  Content = "of an unknown format"
)

// Identify tells what a file that is not ELF holds.
func Identify(content []byte) Content {
	head := content[:min(len(content), 512)]
	switch line := bytes.TrimSpace(head); {
	case len(content) == 0:
		return Empty
	case len(bytes.Trim(head, "\x00")) == 0:
		return Zeros
	case prefix.Any(bytes.TrimPrefix(head, []byte("\ufeff")), "version https://git-lfs"):
		return LFSPointer
	case prefix.Any(head, "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xfe\xed\xfa\xcf", "\xfe\xed\xfa\xce", "\xca\xfe\xba\xbe"):
		return MachO
	case prefix.Any(head, "MZ") && bytes.IndexByte(head, 0) >= 0:
		return PE
	case prefix.Any(head, EmptyArchive):
		return StaticLibrary
	case len(ScriptInputs(content)) > 0:
		return LinkerScript
	case !bytes.ContainsAny(line, " \n\x00") && IsLibraryName(string(line)):
		return SymlinkAsText
	case bytes.IndexByte(head, 0) < 0 && (len(head) < len(content) || utf8.Valid(head)):
		return Text
	}
	return OtherContent
}
