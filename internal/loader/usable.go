package loader

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
)

// A refusal says why a file does not load, and what to do about it. The zero value refuses nothing.
type refusal struct{ reason, fix string }

const fixDamage = "build or copy it again, and find the step that damaged it"

var (
	debugOnly = refusal{"it holds only debug information", "ship the stripped file, not the one that objcopy --only-keep-debug wrote"}
	offPage   = refusal{"a PT_LOAD segment's address and offset differ within a page", FixLayout}
)

// FixLayout is the fix for segments that a tool has moved.
const FixLayout = "link it again, and strip it before patchelf or another tool rewrites it, never after"

// refuseProgram says why a program dies before any loader runs.
func refuseProgram(file *File) refusal {
	// The text is an assertion of get-dynamic-info.h, which musl and a glibc without assertions lack.
	isStaticPIE := file.Interpreter == "" && file.Type == elf.ET_DYN
	switch {
	case file.MapsWrongBytes():
		return refusal{offPage.reason + ", so the kernel kills it", offPage.fix}
	case isStaticPIE && (file.HasRunPath || file.RPath != "") && file.Spells("info[DT_RUNPATH] == NULL"):
		return refusal{
			"it is a static PIE with a run path, on which glibc crashes before main",
			"link it without -rpath, which a static program has no use for",
		}
	}
	return refusal{}
}

// refuse says why the loader would not load a file that opens, and whether it would search on.
func (p *Process) refuse(file *File) (refused refusal, searchOn bool) {
	if p.byFile[file] != nil {
		return refusal{}, false
	}
	if header, err := elffile.ParseHeader(file.Bytes); err == nil && !Compatible(header, p.Libc.File.Header) {
		if reason, searchOn := p.refuseForeign(header); reason != "" {
			return refusal{reason, "build it with the toolchain of the program that loads it, for " + p.Libc.Machine.Name}, searchOn
		}
	}
	switch {
	case file.Err != nil:
		return refusal{"it is not a library: " + file.Err.Error(), "put the real library in its place"}, false
	case file.Type != elf.ET_DYN && file.Type != elf.ET_EXEC:
		return refusal{fmt.Sprintf("it is not a linked file, but of type %s", file.Type), "link it with -shared"}, false
	case file.DebugOnly:
		return debugOnly, false
	case p.Libc.Kind == Glibc:
		if refused := p.refuseAsGlibc(file); refused.reason != "" {
			return refused, false
		}
	case file.MapsWrongBytes():
		return refusal{offPage.reason + ", so musl maps the wrong bytes", offPage.fix}, false
	case file.HasDynamic && !file.HasHashTable():
		return refusal{"it has no hash table, which crashes musl's loader", "link it with -Wl,--hash-style=gnu"}, false
	}
	if !file.HasDynamic {
		return refusal{"it has no dynamic segment", "link it with -shared"}, false
	}
	if err := file.referencesFor(p.Libc.Kind).err; err != nil {
		return refusal{err.Error(), fixDamage}, false
	}
	return refusal{}, false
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

func (p *Process) refuseAsGlibc(file *File) refusal {
	isDlopen := p.Host != nil
	switch {
	case !p.knowsABI(file.Header):
		return refusal{fmt.Sprintf("it is for another operating system (%s, ABI version %d)", file.OSABI, file.ABIVersion), "build it for Linux"}
	case file.IsOffPage():
		return offPage
	case file.IsOffAlignment() && p.Libc.ChecksAlignment():
		return refusal{"a PT_LOAD segment is off its p_align, which glibc refuses before 2.35", FixLayout}
	case file.Type == elf.ET_EXEC, file.Flags1&elf.DF_1_PIE != 0 && p.Libc.hasMessage("load position-independent executable"):
		return refusal{"it is an executable, which glibc does not load as a library", "link it with -shared"}
	case isDlopen && file.Flags1&elf.DF_1_NOOPEN != 0:
		return refusal{
			"it was linked with -z nodlopen, so only a program's own needs can bring it in",
			"have the program link it, or link it without that flag",
		}
	case isDlopen && p.wantsExecutableStack(file) && p.Libc.AtLeast(2, 41) && !p.hostStackIsExecutable():
		return refusal{"it wants an executable stack, which dlopen no longer grants from glibc 2.41", "link it with -Wl,-z,noexecstack"}
	}
	return refusal{}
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
func (p *Process) refuseRelocations(object *Object) refusal {
	switch unknown := object.referencesFor(p.Libc.Kind).unknownType; {
	case object.File == p.loader.File:
	case unknown != 0:
		reason := fmt.Sprintf("%s does not know its relocation type %d", p.Libc.Kind, unknown)
		if p.Libc.Kind == Musl {
			return refusal{reason + "; indirect functions (IFUNC) are a glibc feature that needs such a type", "build it for musl, without ifunc and target_clones"}
		}
		return refusal{reason, "compile all its code with -fPIC, and link it again"}
	case object.HasAndroidPacking:
		return refusal{"its relocations are packed for Android's loader, and this one leaves its pointers wrong", "link it without --pack-dyn-relocs"}
	case !object.HasRelr, p.Libc.IsAssumed:
	case p.Libc.Kind == Musl && !p.Libc.AtLeast(1, 2, 4), p.Libc.Kind == Glibc && !p.Libc.AtLeast(2, 36):
		return refusal{
			fmt.Sprintf("it uses DT_RELR relocations, which %s does not apply", p.Libc),
			"link it without -z pack-relative-relocs and --pack-dyn-relocs",
		}
	case p.Libc.Kind == Glibc && lacksRelrMarker(object.File):
		return refusal{"it uses DT_RELR without needing GLIBC_ABI_DT_RELR", "link it with -z pack-relative-relocs, not --pack-dyn-relocs=relr"}
	}
	return refusal{}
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
