package hosts

import (
	"errors"
	"fmt"
	"path"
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
		`(gnu|musl)(eabihf)?|g?libc|msvc|eabi|alpine|ios|simulator|openharmony|unknown|apple|pc)$`)
})

// releaseWords are what sets apart the names of an addon's builds for several releases of Node.js.
var releaseWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(v|abi|node)?\d+$`) })

// variantGroup returns a name that all the builds of a file share, or "" for a file whose path names no system.
// The addons of a Node.js package are one group, whatever they are called.
func variantGroup(file *inputs.File) string {
	if !isPackaged(file) {
		return ""
	}
	name, isAddon := strings.TrimPrefix(file.Path.Name, file.Top.Name), isAddonName(file.Path)
	if isAddon {
		name = addonPackage(name) + path.Ext(name)
	}
	words := wordsOf(name)
	rest := slices.DeleteFunc(slices.Clone(words), platformWords().MatchString)
	if !isAddon && len(rest) == len(words) {
		return ""
	}
	return fmt.Sprint(file.Top, isAddon, rest)
}

// fromPackage cuts a path down to the name of its npm package, and what follows.
func fromPackage(file *inputs.File) string {
	if at := strings.LastIndex(file.Path.Name, nodeModules); at >= 0 {
		return file.Path.Name[at+len(nodeModules):]
	}
	return strings.TrimPrefix(file.Path.Name, file.Top.Dir().Name)
}

// isChosenByName tells one of several builds from an addon such as build/Release/a.node, which every system opens.
func isChosenByName(addon *inputs.File) bool {
	return slices.ContainsFunc(wordsOf(fromPackage(addon)), func(word string) bool {
		return word == "prebuilds" || platformWords().MatchString(word) || releaseWords().MatchString(word)
	})
}

// isRequired tells an addon whose package does not work without a build for this system. That is one
// in prebuilds/, or in a package of its own for each system, such as @rollup/rollup-darwin-arm64.
func isRequired(addon *inputs.File) bool {
	if path.Ext(addon.Path.Name) != ".node" {
		return false
	}
	name, rest, _ := strings.Cut(fromPackage(addon), "/")
	if strings.HasPrefix(name, "@") {
		name, _, _ = strings.Cut(rest, "/")
	}
	system := slices.DeleteFunc(wordsOf(name), func(word string) bool { return !platformWords().MatchString(word) })
	return strings.Contains("/"+addon.Path.Name, "/prebuilds/") || len(system) >= 2 && strings.Contains(addon.Path.Name, nodeModules)
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/-_.+@", r) })
}

// NamesOtherSystem reports whether a file's path, below the scanned folder, says that it is for macOS or Windows.
func NamesOtherSystem(file *inputs.File) bool {
	return slices.ContainsFunc(wordsOf(strings.ToLower(strings.TrimPrefix(file.Path.Name, file.Top.Name))), func(word string) bool {
		return prefix.Any(word, "darwin", "mac", "osx", "win") && platformWords().MatchString(word)
	})
}

const nodeModules = "node_modules/"

// isPackaged tells a file that a package's own code chooses. Elsewhere, a build for another system is there to be used.
func isPackaged(file *inputs.File) bool {
	return file.Origin == inputs.Found && file.Err == nil &&
		(isAddonName(file.Path) || strings.Contains(file.Path.Name, nodeModules) || elffile.IsLibraryName(file.Path.Base()) && file.IsForPython())
}

func isAddonName(file filetree.Path) bool {
	return strings.HasSuffix(file.Name, ".node") || strings.HasSuffix(file.Name, ".bare")
}

// addonPackage cuts an addon's path down to the folder of its package.
func addonPackage(name string) string {
	start := 0
	if at := strings.LastIndex(name, nodeModules); at >= 0 {
		start = at + len(nodeModules)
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
	group := variantGroup(input)
	if group == "" || isAddonName(input.Path) && !isChosenByName(input) {
		return nil
	}
	ours, isKnown := f.ourPlatform(input.Root)
	if !isKnown {
		return nil
	}
	theirs := f.otherPlatform(input, ours)
	if theirs == "" {
		return nil
	}
	hasOurs := f.variants.Get(group, func(group string) bool {
		return slices.ContainsFunc(f.Survey.variantGroups()[group], func(other *inputs.File) bool { return f.otherPlatform(other, ours) == "" })
	})
	switch {
	case hasOurs:
		return ErrOtherVariant
	case isRequired(input):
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
