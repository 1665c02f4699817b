package hosts

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// ErrOtherVariant says that a package has the same file for this system too, and will open that one.
var ErrOtherVariant = errors.New("it is the package's build for another system")

// A NoVariantError says that none of a package's prebuilt addons is for this system.
type NoVariantError struct{ Theirs, Ours string }

func (e *NoVariantError) Error() string {
	return fmt.Sprintf("it is for %s, and its package has no addon for %s", e.Theirs, e.Ours)
}

// platformWords are what sets apart the names of one file's builds for several systems.
var platformWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(linux(musl)?|darwin|mac(os)?x?|osx|win(32|64|dows)?|(free|open|net)bsd|sunos|aix|android|` +
		`x(64|86)|amd64|64|32|i[3-6]86|ia32|aarch64|arm(64|el|hf|v\d\w*)?|ppc64(le)?|s390x|riscv64|loong(arch)?64|mips\w*|universal|` +
		`(gnu|musl)(eabihf)?|g?libc|msvc|eabi|alpine)$`)
})

// variantGroup returns a name that all the builds of a file share, or "" for a file whose path names no system.
// The addons of a Node.js package are one group, whatever they are called.
func variantGroup(file *inputs.File) string {
	if !isPackaged(file) {
		return ""
	}
	name, isAddon := strings.TrimPrefix(file.Path.Name, file.Top.Name), isAddonName(file.Path)
	if isAddon {
		name = addonPackage(name)
	}
	words := wordsOf(name)
	rest := slices.DeleteFunc(slices.Clone(words), platformWords().MatchString)
	if !isAddon && len(rest) == len(words) {
		return ""
	}
	return fmt.Sprint(file.Top, isAddon, rest)
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/-_.+", r) })
}

// NamesOtherSystem reports whether a file's path, below the scanned folder, says that it is for macOS or Windows.
func NamesOtherSystem(file *inputs.File) bool {
	return slices.ContainsFunc(wordsOf(strings.ToLower(strings.TrimPrefix(file.Path.Name, file.Top.Name))), func(word string) bool {
		return prefix.Any(word, "darwin", "mac", "osx", "win") && platformWords().MatchString(word)
	})
}

// isPackaged tells a library that a package's own code chooses. Elsewhere, a build for another system is there to be used.
func isPackaged(file *inputs.File) bool {
	return file.Origin == inputs.Found && file.Err == nil && elffile.IsLibraryName(file.Path.Base()) &&
		(isAddonName(file.Path) || strings.Contains(file.Path.Name, "node_modules/") || file.IsForPython())
}

func isAddonName(file filetree.Path) bool { return strings.HasSuffix(file.Name, ".node") }

// addonPackage cuts an addon's path down to the folder of its package.
func addonPackage(name string) string {
	const modules = "node_modules/"
	start := 0
	if at := strings.LastIndex(name, modules); at >= 0 {
		start = at + len(modules)
	}
	if at := strings.Index("/"+name[start:], "/prebuilds/"); at >= 0 {
		return name[:start+at]
	}
	if at := strings.Index("/"+name[start:], "/build/"); at >= 0 {
		return name[:start+at]
	}
	return name[:strings.LastIndexByte(name, '/')+1]
}

// A platform is the system that a file is built for.
type platform struct {
	header elffile.Header
	libc   loader.LibcKind
	// node is the NODE_MODULE_VERSION of a host, or 0.
	node int
}

func (p platform) String() string { return p.libc.String() + " on " + loader.MachineName(p.header) }

// ourPlatform is that of the named host, or else of the root's own programs.
func (f *Finder) ourPlatform(root *inputs.Root) (platform, bool) {
	if root.Tree == (filetree.HostFS{}) && runtime.GOOS != "linux" {
		return platform{}, false
	}
	for _, program := range append(slices.Clone(f.Request.Hosts), filetree.Path{Tree: root.Tree, Name: "/bin/sh"}) {
		if process, err := f.Start(root, program); err == nil {
			return platform{process.Libc.File.Header, process.Libc.Kind, f.nodeVersions.Get(process, nodeVersionOf)}, true
		}
	}
	return platform{}, false
}

// otherPlatform describes the system that a file is for, where that is not ours.
func (f *Finder) otherPlatform(input *inputs.File, ours platform) string {
	file, err := f.Files.OpenELF(input.Path)
	if errors.Is(err, elffile.ErrNotELF) {
		return map[elffile.Content]string{elffile.MachO: "macOS", elffile.PE: "Windows"}[elffile.Identify(file.Bytes)]
	}
	if err != nil {
		return ""
	}
	kind, known := loader.LibcKindOf(file.File)
	switch {
	case loader.IsForAndroid(file.File):
		return "Android"
	case !file.IsForLinux():
		return "another operating system"
	case !loader.Compatible(file.Header, ours.header):
		return loader.MachineName(file.Header)
	case known && kind != ours.libc:
		return kind.String()
	}
	if versions := AddonVersions(file); ours.node != 0 && isAddonName(input.Path) && len(versions) > 0 && !slices.Contains(versions, ours.node) {
		return fmt.Sprintf("NODE_MODULE_VERSION %d", versions[0])
	}
	return ""
}

// checkVariant returns an error for a prebuilt file that its package would not choose on this system.
func (f *Finder) checkVariant(input *inputs.File) error {
	if !isPackaged(input) {
		return nil
	}
	ours, isKnown := f.ourPlatform(input.Root)
	if !isKnown {
		return nil
	}
	theirs := f.otherPlatform(input, ours)
	group := ""
	if theirs != "" {
		group = variantGroup(input)
	}
	if group == "" {
		return nil
	}
	hasOurs := f.variants.Get(group, func(group string) bool {
		return slices.ContainsFunc(f.Survey.variantGroups()[group], func(other *inputs.File) bool { return f.otherPlatform(other, ours) == "" })
	})
	switch {
	case hasOurs:
		return ErrOtherVariant
	case isAddonName(input.Path) && strings.Contains(input.Path.Name, "/prebuilds/"):
		return &NoVariantError{theirs, ours.String()}
	}
	return nil
}

func groupVariants(files []inputs.File) map[string][]*inputs.File {
	groups := map[string][]*inputs.File{}
	for i := range files {
		if group := variantGroup(&files[i]); group != "" {
			groups[group] = append(groups[group], &files[i])
		}
	}
	return groups
}
