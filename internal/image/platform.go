package image

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
)

// A Platform is what an image runs on, in Go's names.
type Platform struct {
	OS, Architecture, Variant string
}

func (p Platform) String() string {
	return strings.TrimRight(cmp.Or(p.OS, "linux")+"/"+p.Architecture+"/"+p.Variant, "/")
}

func (p Platform) isLinux() bool { return p.OS == "linux" || p.OS == "" }

type machine struct {
	elf.Machine
	is64, isBigEndian bool
}

// machines lists what the kernel of each architecture can run, its own first.
var machines = map[string][]machine{
	"amd64":    {{elf.EM_X86_64, true, false}, {elf.EM_386, false, false}},
	"386":      {{elf.EM_386, false, false}},
	"arm64":    {{elf.EM_AARCH64, true, false}, {elf.EM_ARM, false, false}},
	"arm":      {{elf.EM_ARM, false, false}},
	"ppc64le":  {{elf.EM_PPC64, true, false}},
	"ppc64":    {{elf.EM_PPC64, true, true}, {elf.EM_PPC, false, true}},
	"s390x":    {{elf.EM_S390, true, true}},
	"riscv64":  {{elf.EM_RISCV, true, false}},
	"loong64":  {{elf.EM_LOONGARCH, true, false}},
	"mips64le": {{elf.EM_MIPS, true, false}, {elf.EM_MIPS, false, false}},
	"mips64":   {{elf.EM_MIPS, true, true}, {elf.EM_MIPS, false, true}},
	"mipsle":   {{elf.EM_MIPS, false, false}},
	"mips":     {{elf.EM_MIPS, false, true}},
}

// aliases are the spellings that runtimes accept for Go's.
var aliases = map[string]string{"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "i386": "386", "armhf": "arm", "armel": "arm"}

// rank is 0 for the platform's own machine, and negative for one that it does not run.
func (p Platform) rank(h elffile.Header) int {
	runnable, known := machines[cmp.Or(aliases[p.Architecture], p.Architecture)]
	if !known {
		return 1
	}
	return slices.Index(runnable, machine{h.Machine, h.Is64, h.BigEndian})
}

// Runs reports whether the platform's kernel runs a file's machine. One that is not known may run anything.
func (p Platform) Runs(h elffile.Header) bool { return p.rank(h) >= 0 }

// IsNative reports whether a file is for the platform's own machine.
func (p Platform) IsNative(h elffile.Header) bool { return p.rank(h) == 0 }
