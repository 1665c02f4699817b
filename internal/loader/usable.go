package loader

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
)

const debugOnlyReason = "it holds only debug information"

// refuse says why the loader would not load a file that opens, and whether it would search on.
func (p *Process) refuse(file *File) (reason string, searchOn bool) {
	if p.byFile[file] != nil {
		return "", false
	}
	if header, err := elffile.ParseHeader(file.Bytes); err == nil && !Compatible(header, p.Libc.File.Header) {
		if reason, searchOn := p.refuseForeign(header); reason != "" {
			return reason, searchOn
		}
	}
	switch {
	case file.Err != nil:
		return "it is not a library: " + file.Err.Error(), false
	case file.Type != elf.ET_DYN && file.Type != elf.ET_EXEC:
		return fmt.Sprintf("it is not a linked file, but of type %s", file.Type), false
	case file.DebugOnly:
		return debugOnlyReason, false
	case p.Libc.Kind == Glibc:
		if reason := p.refuseAsGlibc(file); reason != "" {
			return reason, false
		}
	case file.HasDynamic && !file.HasHashTable():
		return "it has no hash table, which crashes musl's loader", false
	}
	if !file.HasDynamic {
		return "it has no dynamic segment", false
	}
	if err := file.referencesFor(p.Libc.Kind).err; err != nil {
		return err.Error(), false
	}
	return "", false
}

func (p *Process) refuseForeign(header elffile.Header) (reason string, searchOn bool) {
	own, isGlibc := p.Libc.File.Header, p.Libc.Kind == Glibc
	reason = fmt.Sprintf("it is for %s, and the process for %s", MachineName(header), p.Libc.Machine.Name)
	switch {
	case header.Is64 != own.Is64:
		return reason, isGlibc
	case header.BigEndian != own.BigEndian:
		return reason, isGlibc && p.Libc.isMultiarch()
	case header.Machine != own.Machine:
		return reason, isGlibc
	case !isGlibc:
		return "", false
	case !sameFloatABI(header, own):
		return "it passes floating-point values in another way than the process", p.Libc.isMultiarch()
	default:
		return fmt.Sprintf("it is for another ABI of %s (e_flags %#x)", p.Libc.Machine.Name, header.Flags), true
	}
}

func (p *Process) refuseAsGlibc(file *File) string {
	isDlopen := p.Host != nil
	switch {
	case !p.knowsABI(file.Header):
		return fmt.Sprintf("it is for another operating system (%s, ABI version %d)", file.OSABI, file.ABIVersion)
	case file.Misaligned:
		return "a PT_LOAD segment's address and offset differ within a page"
	case file.Type == elf.ET_EXEC || file.Flags1&elf.DF_1_PIE != 0:
		return "it is an executable, which glibc does not load as a library"
	case isDlopen && file.Flags1&elf.DF_1_NOOPEN != 0:
		return "it was linked with -z nodlopen, so only a program's own needs can bring it in"
	case isDlopen && p.wantsExecutableStack(file) && p.Libc.AtLeast(2, 41) && !p.hostStackIsExecutable():
		return "it wants an executable stack, which dlopen no longer grants from glibc 2.41; link it with -z noexecstack"
	}
	return ""
}

func (p *Process) knowsABI(h elffile.Header) bool {
	const gnuABIVersions, mipsABIVersions = 4, 6
	switch {
	case !h.IsForLinux():
		return false
	case h.Machine == elf.EM_MIPS:
		return h.ABIVersion < mipsABIVersions
	default:
		return h.ABIVersion == 0 || h.OSABI == elf.ELFOSABI_LINUX && h.ABIVersion < gnuABIVersions
	}
}

func (p *Process) wantsExecutableStack(file *File) bool {
	return file.ExecutableStack || !file.HasStackHeader && p.Libc.Machine.stackRunsByDefault
}

func (p *Process) hostStackIsExecutable() bool {
	return slices.ContainsFunc(p.Host.Objects, func(o *Object) bool { return p.wantsExecutableStack(o.File) })
}

// refuseRelocations says why the loader cannot relocate a file that it has mapped.
func (p *Process) refuseRelocations(object *Object) string {
	switch unknown := object.referencesFor(p.Libc.Kind).unknownType; {
	case object.File == p.loader.File:
		return ""
	case unknown != 0:
		reason := fmt.Sprintf("%s does not know its relocation type %d", p.Libc.Kind, unknown)
		return reason + choose(p.Libc.Kind == Musl, "; indirect functions (IFUNC) are a glibc feature that needs such a type", "")
	case object.HasAndroidPacking:
		return "its relocations are packed for Android's loader, and this one leaves its pointers wrong"
	case !object.HasRelr:
		return ""
	case p.Libc.Kind == Musl && !p.Libc.AtLeast(1, 2, 4), p.Libc.Kind == Glibc && !p.Libc.AtLeast(2, 36):
		return fmt.Sprintf("it uses DT_RELR relocations, which %s does not apply", p.Libc)
	case p.Libc.Kind == Glibc && lacksRelrMarker(object.File):
		return "it uses DT_RELR without needing GLIBC_ABI_DT_RELR; link it with -z pack-relative-relocs, not --pack-dyn-relocs=relr"
	}
	return ""
}

func lacksRelrMarker(file *File) bool {
	for _, need := range file.VersionNeeds {
		if slices.ContainsFunc(need.Versions, func(v elffile.Version) bool { return v.Name == "GLIBC_ABI_DT_RELR" }) {
			return false
		}
	}
	return len(file.VersionNeeds) > 0 && slices.ContainsFunc(file.Dependencies, func(d elffile.Dependency) bool {
		return d.Tag == elf.DT_NEEDED && strings.HasPrefix(d.Name, "libc.so.")
	})
}
