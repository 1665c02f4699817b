package loader

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/memo"
)

// A Machine is one ABI: what its loaders are called and which relocations they know.
type Machine struct {
	// Name is the machine's part of a target triple, and of musl's file names unless muslName is set.
	Name string

	muslName    string
	glibcLoader string
	cacheFlags  []uint32
	relocations *relocationTypes
	// hardwareFolders are the subfolders that glibc tries first, on a CPU of the last decade.
	hardwareFolders []string
	// stackRunsByDefault says that a file without PT_GNU_STACK wants an executable stack.
	stackRunsByDefault bool
	tlsAlign           uint64
}

// relocationTypes sorts a machine's dynamic relocations by how they bind.
type relocationTypes struct {
	plt, copy, descriptor, dynamicTLS, staticTLS, plain []uint32
	// glibcOnly are unknown to musl. Where it is nil, glibc is taken to know every type.
	glibcOnly []uint32
}

func types[T ~int](values ...T) []uint32 {
	numbers := make([]uint32, len(values))
	for i, value := range values {
		numbers[i] = uint32(value)
	}
	return numbers
}

// use returns how a relocation type binds, and whether the loader knows it.
func (r *relocationTypes) use(kind uint32, libcKind LibcKind) (Use, bool) {
	switch {
	case slices.Contains(r.plt, kind):
		return useCall, true
	case slices.Contains(r.copy, kind):
		return useCopy, true
	case slices.Contains(r.descriptor, kind):
		return useTLS | useDescriptor, true
	case slices.Contains(r.dynamicTLS, kind):
		return useTLS, true
	case slices.Contains(r.staticTLS, kind):
		return useTLS | useStaticTLS, true
	case slices.Contains(r.plain, kind):
		return useAddress, true
	}
	return useAddress, libcKind == Glibc && (r.glibcOnly == nil || slices.Contains(r.glibcOnly, kind))
}

// The bits of e_flags that tell ABIs of one e_machine apart.
const (
	armSoftFloat  = 0x200
	armHardFloat  = 0x400
	mipsN32       = 0x20
	mipsNaN2008   = 0x400
	riscvFloatABI = 0x6
	ppc64ABI      = 0x3
)

// sameFloatABI is false for ARM files that pass floats differently. A file may declare neither way.
func sameFloatABI(a, b elffile.Header) bool {
	return a.Machine != elf.EM_ARM || (a.Flags|b.Flags)&(armSoftFloat|armHardFloat) != armSoftFloat|armHardFloat
}

// sameABI is glibc's elf_machine_matches_host.
func sameABI(a, b elffile.Header) bool {
	if !a.SameMachine(b) {
		return false
	}
	switch differ := a.Flags ^ b.Flags; a.Machine {
	case elf.EM_MIPS:
		return differ&(mipsN32|mipsNaN2008) == 0
	case elf.EM_RISCV:
		return differ&riscvFloatABI == 0
	case elf.EM_PPC64:
		return differ&ppc64ABI == 0 || a.Flags&ppc64ABI == 0 || b.Flags&ppc64ABI == 0
	default:
		return true
	}
}

// Compatible reports whether two files can share a process.
func Compatible(a, b elffile.Header) bool { return sameABI(a, b) && sameFloatABI(a, b) }

// MachineName describes the machine of any file, supported or not.
func MachineName(h elffile.Header) string {
	if machine := MachineOf(h); machine != nil {
		return machine.Name
	}
	return fmt.Sprint(h.Machine)
}

// MachineOf returns nil for a machine whose loaders are not modelled.
func MachineOf(h elffile.Header) *Machine {
	return machines.Get(elffile.Header{Encoding: h.Encoding, Machine: h.Machine, Flags: h.Flags}, newMachine)
}

var machines memo.Map[elffile.Header, *Machine]

func newMachine(h elffile.Header) *Machine {
	switch {
	case h.Machine == elf.EM_X86_64 && h.Is64 && !h.BigEndian:
		return amd64()
	case h.Machine == elf.EM_386 && !h.Is64 && !h.BigEndian:
		return i386()
	case h.Machine == elf.EM_AARCH64 && h.Is64:
		return aarch64(h)
	case h.Machine == elf.EM_ARM && !h.Is64:
		return arm(h)
	case h.Machine == elf.EM_MIPS && (h.Is64 || h.Flags&(mipsN32|mipsNaN2008) == 0):
		return mips(h)
	case h.Machine == elf.EM_RISCV && h.Is64:
		return riscv64()
	case h.Machine == elf.EM_PPC64 && h.Is64:
		return ppc64(h)
	case h.Machine == elf.EM_S390 && h.Is64:
		return s390x()
	}
	return nil
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func amd64() *Machine {
	const size32, size64, relative64 = 32, 33, 38
	return &Machine{
		Name: "x86_64", glibcLoader: "/lib64/ld-linux-x86-64.so.2", cacheFlags: []uint32{0x303},
		hardwareFolders: []string{"x86-64-v3", "x86-64-v2"}, stackRunsByDefault: true, tlsAlign: 64,
		relocations: &relocationTypes{
			plt: types(elf.R_X86_64_JMP_SLOT), copy: types(elf.R_X86_64_COPY), descriptor: types(elf.R_X86_64_TLSDESC),
			dynamicTLS: types(elf.R_X86_64_DTPMOD64, elf.R_X86_64_DTPOFF64), staticTLS: types(elf.R_X86_64_TPOFF64),
			plain:     types(elf.R_X86_64_64, elf.R_X86_64_GLOB_DAT, elf.R_X86_64_RELATIVE, elf.R_X86_64_PC32),
			glibcOnly: types(elf.R_X86_64_IRELATIVE, elf.R_X86_64_32, size32, size64, relative64),
		},
	}
}

func i386() *Machine {
	return &Machine{
		Name: "i686", muslName: "i386", glibcLoader: "/lib/ld-linux.so.2", cacheFlags: []uint32{3, 1},
		stackRunsByDefault: true, tlsAlign: 64,
		relocations: &relocationTypes{
			plt: types(elf.R_386_JMP_SLOT), copy: types(elf.R_386_COPY), descriptor: types(elf.R_386_TLS_DESC),
			dynamicTLS: types(elf.R_386_TLS_DTPMOD32, elf.R_386_TLS_DTPOFF32),
			staticTLS:  types(elf.R_386_TLS_TPOFF, elf.R_386_TLS_TPOFF32),
			plain:      types(elf.R_386_32, elf.R_386_GLOB_DAT, elf.R_386_RELATIVE, elf.R_386_PC32),
			glibcOnly:  types(elf.R_386_IRELATIVE, elf.R_386_SIZE32),
		},
	}
}

func aarch64(h elffile.Header) *Machine {
	name := choose(h.BigEndian, "aarch64_be", "aarch64")
	return &Machine{
		Name: name, glibcLoader: "/lib/ld-linux-" + name + ".so.1", cacheFlags: []uint32{0xa03}, tlsAlign: 32,
		relocations: &relocationTypes{
			plt: types(elf.R_AARCH64_JUMP_SLOT), copy: types(elf.R_AARCH64_COPY), descriptor: types(elf.R_AARCH64_TLSDESC),
			dynamicTLS: types(elf.R_AARCH64_TLS_DTPMOD64, elf.R_AARCH64_TLS_DTPREL64),
			staticTLS:  types(elf.R_AARCH64_TLS_TPREL64),
			plain:      types(elf.R_AARCH64_ABS64, elf.R_AARCH64_GLOB_DAT, elf.R_AARCH64_RELATIVE),
			glibcOnly:  types(elf.R_AARCH64_IRELATIVE, elf.R_AARCH64_ABS32),
		},
	}
}

func arm(h elffile.Header) *Machine {
	const tlsDesc elf.R_ARM = 13
	soft := h.Flags&armSoftFloat != 0
	return &Machine{
		Name: "arm", muslName: "arm" + choose(h.BigEndian, "eb", "") + choose(soft, "", "hf"),
		glibcLoader: choose(soft, "/lib/ld-linux.so.3", "/lib/ld-linux-armhf.so.3"),
		cacheFlags:  []uint32{choose[uint32](soft, 0xb03, 0x903), 3}, stackRunsByDefault: true, tlsAlign: 32,
		relocations: &relocationTypes{
			plt: types(elf.R_ARM_JUMP_SLOT), copy: types(elf.R_ARM_COPY), descriptor: types(tlsDesc),
			dynamicTLS: types(elf.R_ARM_TLS_DTPMOD32, elf.R_ARM_TLS_DTPOFF32), staticTLS: types(elf.R_ARM_TLS_TPOFF32),
			plain:     types(elf.R_ARM_ABS32, elf.R_ARM_GLOB_DAT, elf.R_ARM_RELATIVE),
			glibcOnly: types(elf.R_ARM_IRELATIVE, elf.R_ARM_PC24),
		},
	}
}

func mips(h elffile.Header) *Machine {
	const copyType, jumpSlot elf.R_MIPS = 126, 127
	return &Machine{
		Name:        choose(h.Is64, "mips64", "mips") + choose(h.BigEndian, "", "el"),
		glibcLoader: choose(h.Is64, "/lib64/ld.so.1", "/lib/ld.so.1"),
		cacheFlags:  choose(h.Is64, []uint32{0x703}, []uint32{3, 1}), stackRunsByDefault: true, tlsAlign: 32,
		relocations: &relocationTypes{
			plt: types(jumpSlot), copy: types(copyType), plain: types(elf.R_MIPS_REL32),
			dynamicTLS: types(elf.R_MIPS_TLS_DTPMOD32, elf.R_MIPS_TLS_DTPREL32, elf.R_MIPS_TLS_DTPMOD64, elf.R_MIPS_TLS_DTPREL64),
			staticTLS:  types(elf.R_MIPS_TLS_TPREL32, elf.R_MIPS_TLS_TPREL64),
		},
	}
}

func riscv64() *Machine {
	const tlsDesc, irelative elf.R_RISCV = 12, 58
	return &Machine{
		Name: "riscv64", glibcLoader: "/lib/ld-linux-riscv64-lp64d.so.1", cacheFlags: []uint32{0x1003}, tlsAlign: 32,
		relocations: &relocationTypes{
			plt: types(elf.R_RISCV_JUMP_SLOT), copy: types(elf.R_RISCV_COPY), descriptor: types(tlsDesc),
			dynamicTLS: types(elf.R_RISCV_TLS_DTPMOD64, elf.R_RISCV_TLS_DTPREL64), staticTLS: types(elf.R_RISCV_TLS_TPREL64),
			plain: types(elf.R_RISCV_64, elf.R_RISCV_RELATIVE), glibcOnly: types(irelative),
		},
	}
}

func ppc64(h elffile.Header) *Machine {
	return &Machine{
		Name:        choose(h.BigEndian, "powerpc64", "powerpc64le"),
		glibcLoader: choose(h.BigEndian && h.Flags&ppc64ABI != 2, "/lib64/ld64.so.1", "/lib64/ld64.so.2"),
		cacheFlags:  []uint32{0x503}, tlsAlign: 32,
		relocations: &relocationTypes{
			plt: types(elf.R_PPC64_JMP_SLOT), copy: types(elf.R_PPC64_COPY),
			dynamicTLS: types(elf.R_PPC64_DTPMOD64, elf.R_PPC64_DTPREL64), staticTLS: types(elf.R_PPC64_TPREL64),
			plain: types(elf.R_PPC64_ADDR64, elf.R_PPC64_UADDR64, elf.R_PPC64_GLOB_DAT, elf.R_PPC64_RELATIVE),
		},
	}
}

func s390x() *Machine {
	return &Machine{
		Name: "s390x", glibcLoader: "/lib/ld64.so.1", cacheFlags: []uint32{0x403}, stackRunsByDefault: true, tlsAlign: 32,
		relocations: &relocationTypes{
			plt: types(elf.R_390_JMP_SLOT), copy: types(elf.R_390_COPY),
			dynamicTLS: types(elf.R_390_TLS_DTPMOD, elf.R_390_TLS_DTPOFF), staticTLS: types(elf.R_390_TLS_TPOFF),
			plain: types(elf.R_390_64, elf.R_390_GLOB_DAT, elf.R_390_RELATIVE),
		},
	}
}

// Architecture returns the machine as the file names of musl and compiler-rt spell it.
func (m *Machine) Architecture() string { return choose(m.muslName != "", m.muslName, m.Name) }

// LoaderPath returns the PT_INTERP of a program for this machine and C library.
func (m *Machine) LoaderPath(libcKind LibcKind) string {
	return choose(libcKind == Musl, "/lib/ld-musl-"+m.Architecture()+".so.1", m.glibcLoader)
}

// UsualInterpreter returns the PT_INTERP that programs name a loader by, given the name of its file.
func UsualInterpreter(name string) (string, bool) {
	switch {
	case name == "ld-linux-x86-64.so.2" || strings.HasPrefix(name, "ld64.so."):
		return "/lib64/" + name, elffile.IsLibraryName(name)
	case name == "ld.so.1" || strings.HasPrefix(name, "ld-linux") || strings.HasPrefix(name, "ld-musl-"):
		return "/lib/" + name, elffile.IsLibraryName(name)
	}
	return "", false
}
