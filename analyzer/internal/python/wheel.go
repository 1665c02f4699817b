package python

import (
	"cmp"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
)

// A WheelTag is what the name of a wheel promises of the systems that it runs on.
type WheelTag struct {
	// abi is such as cp311 or abi3.
	abi       string
	platforms []platform
	members   Reader
}

// A platform is one of a wheel's tags for Linux.
type platform struct {
	// family is linux, manylinux or musllinux.
	tag, family, release, architecture string
}

// An architecture is what `uname -m` prints, as ELF and CPython's suffixes have it.
type architecture struct {
	machine         elf.Machine
	is64, bigEndian bool
	inSuffix        string
}

var architectures = map[string]architecture{
	"x86_64":      {elf.EM_X86_64, true, false, "x86_64"},
	"i686":        {elf.EM_386, false, false, "i386"},
	"aarch64":     {elf.EM_AARCH64, true, false, "aarch64"},
	"armv6l":      {elf.EM_ARM, false, false, "arm"},
	"armv7l":      {elf.EM_ARM, false, false, "arm"},
	"ppc64le":     {elf.EM_PPC64, true, false, "powerpc64le"},
	"ppc64":       {elf.EM_PPC64, true, true, "powerpc64"},
	"s390x":       {elf.EM_S390, true, true, "s390x"},
	"riscv64":     {elf.EM_RISCV, true, false, "riscv64"},
	"loongarch64": {elf.EM_LOONGARCH, true, false, "loongarch64"},
}

// ParseWheelTag reads a name such as a-1-cp311-abi3-manylinux_2_28_x86_64.whl. It returns nil where that names no platform.
func ParseWheelTag(name string) *WheelTag {
	parts := strings.Split(strings.TrimSuffix(name, ".whl"), "-")
	if len(parts) < 5 || parts[len(parts)-1] == "any" {
		return nil
	}
	// PEP 600 gives the older names these meanings.
	tags := strings.NewReplacer("manylinux1_", "manylinux_2_5_", "manylinux2010_", "manylinux_2_12_", "manylinux2014_", "manylinux_2_17_")
	pattern := regexp.MustCompile(`^(linux|manylinux|musllinux)_(?:(\d+_\d+)_)?(\w+)$`)
	w := &WheelTag{abi: parts[len(parts)-2]}
	for tag := range strings.SplitSeq(parts[len(parts)-1], ".") {
		if match := pattern.FindStringSubmatch(tags.Replace(tag)); match != nil {
			w.platforms = append(w.platforms, platform{tag, match[1], strings.ReplaceAll(match[2], "_", "."), match[3]})
		}
	}
	return w
}

// IsForOtherSystem tells a wheel with no tag for Linux, such as one for macOS.
func (w *WheelTag) IsForOtherSystem() bool { return w != nil && len(w.platforms) == 0 }

// OldestGlibc returns the oldest release that the wheel is said to run on, if any, and the tag that says so.
func (w *WheelTag) OldestGlibc() (release, tag string) {
	var oldest []int
	for _, p := range w.platforms {
		if numbers, ok := loader.ParseRelease(p.release); ok && p.family == "manylinux" && (oldest == nil || slices.Compare(numbers, oldest) < 0) {
			oldest, release, tag = numbers, p.release, p.tag
		}
	}
	return release, tag
}

// WheelAdvice is the fix for any Breach.
const WheelAdvice = "build the wheel on the platform that it is for, and let the build tool name it"

// Breach says how a file is not for the wheel's machine, C library or interpreter, if it is not.
func (w *WheelTag) Breach(name filetree.Path, file *elffile.File) string {
	return cmp.Or(w.platformBreach(file), w.suffixBreach(name))
}

// platformBreach allows a wheel with several tags a file for each.
func (w *WheelTag) platformBreach(file *elffile.File) string {
	kind, hasLibc := loader.LibcKindOf(file)
	var breach string
	for _, p := range w.platforms {
		a, known := architectures[p.architecture]
		switch {
		case known && (a.machine != file.Machine || a.is64 != file.Is64 || a.bigEndian != file.BigEndian):
			breach = fmt.Sprintf("it is for %s, and its wheel is tagged %s", loader.MachineName(file.Header), p.tag)
		case hasLibc && p.family != "linux" && (p.family == "musllinux") != (kind == loader.Musl):
			breach = fmt.Sprintf("it is for %s, and its wheel is tagged %s", kind, p.tag)
		default:
			return ""
		}
	}
	return breach
}

// suffixBreach says how the wheel's interpreter would pass over an extension module, if it has no other file to open.
func (w *WheelTag) suffixBreach(module filetree.Path) string {
	name, _ := ParseFileName(module)
	breach := w.excludes(name.Suffix)
	if breach == "" || slices.ContainsFunc(w.members.twinsOf(module), func(twin filetree.Path) bool {
		name, _ := ParseFileName(twin)
		return w.excludes(name.Suffix) == ""
	}) {
		return ""
	}
	return fmt.Sprintf("its suffix is %s, and its wheel is tagged %s", name.Suffix, breach)
}

// excludes returns the tag whose interpreter never opens a suffix, if there is one.
func (w *WheelTag) excludes(suffix string) string {
	build, promised := BuildOf(suffix), BuildOf(".cpython-"+strings.TrimPrefix(w.abi, "cp"))
	if build.Version == "" || w.IsForOtherSystem() {
		return ""
	}
	if promised.Version != "" && !strings.Contains(w.abi, ".") && build.libraryName() != promised.libraryName() {
		return w.abi
	}
	fits := func(p platform) bool {
		a, known := architectures[p.architecture]
		return !known || !strings.Contains(suffix, "-linux-") || strings.Contains(suffix, "-"+a.inSuffix+"-linux-")
	}
	if !slices.ContainsFunc(w.platforms, fits) {
		return w.platforms[0].tag
	}
	return ""
}

// LeavesWheel reports whether the search for a module's library looked in a package that its wheel does not hold.
func LeavesWheel(module filetree.Path, search []report.SearchStep) bool {
	site := SiteOf(module)
	return slices.ContainsFunc(search, func(step report.SearchStep) bool {
		inside, ok := strings.CutPrefix(step.Place, site.Root.String()+"/")
		top, _, _ := strings.Cut(inside, "/")
		return ok && !strings.HasSuffix(top, ".libs") && !site.Root.Join(top).Exists()
	})
}
