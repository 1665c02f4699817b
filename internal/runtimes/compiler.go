package runtimes

import (
	"bytes"
	"debug/elf"
	"strconv"

	"rules_elfcheck/internal/elffile"
)

// A Vendor is the project that a compiler or a runtime comes from.
type Vendor int

// The vendors.
const (
	AnyVendor Vendor = iota
	GNU
	LLVM
)

// A Compiler is what made an object.
type Compiler struct {
	Vendor Vendor
	Major  int
}

// CompilerOf reads a file's .comment. Clang wins, since GCC's start-up files are in most links.
func CompilerOf(content []byte) Compiler {
	comment := elffile.ParseSections(content).Comment()
	if _, version, isClang := bytes.Cut(comment, []byte("clang version ")); isClang {
		digits, _, _ := bytes.Cut(version, []byte("."))
		major, _ := strconv.Atoi(string(digits))
		return Compiler{LLVM, major}
	}
	if bytes.Contains(comment, []byte("GCC: ")) {
		return Compiler{Vendor: GNU}
	}
	return Compiler{}
}

// miscompiles reports whether the vendor's definition would link, and then compute nonsense.
// On x86, GCC passes half floats in vector registers, and LLVM did so in integer ones before 15.
func (c Compiler) miscompiles(symbol string, vendor Vendor, machine elf.Machine) bool {
	const firstClangToAgree = 15
	differs := c.Vendor == GNU && vendor == LLVM || c.Vendor == LLVM && vendor == GNU && c.Major < firstClangToAgree
	return differs && (machine == elf.EM_X86_64 || machine == elf.EM_386) && passesHalfFloat(symbol)
}
