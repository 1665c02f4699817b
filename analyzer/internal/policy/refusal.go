package policy

import (
	"errors"
	"path"
	"strings"

	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
)

// refused is unverified, and also keeps the check from succeeding.
const refused outcome = "Unverified, and exit status 2"

// An unloaded file is one that could not be loaded into any process, so that no pass has seen it.
type unloaded struct {
	*inputs.File
	err error
	// content is what a file with a library's name holds in place of ELF, if that is the cause.
	content elffile.Content
}

// A fileRule is a row of the table for unloaded files.
type fileRule struct {
	name    string
	outcome outcome
	doc     string
	matches func(unloaded) bool
}

// fileTable is the second half of the policy. The first rule that matches wins.
var fileTable = []fileRule{
	{
		name: "not-native", outcome: dropped, matches: isNotNative,
		doc: "A file of a scan that no loader is meant to open, such as a script, an object file, debug information or a linker script.",
	},
	{
		name: "variant-for-other-system", outcome: dropped, matches: func(u unloaded) bool { return errors.Is(u.err, hosts.ErrOtherVariant) },
		doc: "A package's prebuilt file for another system, where the package also has one for this system.",
	},
	{
		name: "no-variant-for-this-system", outcome: asError, matches: func(u unloaded) bool { return errors.As(u.err, new(*hosts.NoVariantError)) },
		doc: "A Node.js package's prebuilt addon, where the package has none for this system.",
	},
	{
		name: "root-lacks-loader", outcome: asError, matches: func(u unloaded) bool { return errors.As(u.err, new(*hosts.NoLoaderError)) },
		doc: "A library of a root that has glibc for its machine, but no loader.",
	},
	{
		name: "module-breaks-its-tag", outcome: asError, matches: func(u unloaded) bool { return errors.As(u.err, new(*hosts.WheelTagError)) },
		doc: "An extension module that is not for its wheel's platform, also where there is no C library to load it with.",
	},
	{
		name: "wheel-for-other-system", outcome: asUnverified, matches: func(u unloaded) bool { return isForeign(u.content) && u.WheelTag.IsForOtherSystem() },
		doc: "A library for macOS or Windows, in a wheel that is tagged for that system.",
	},
	{
		name: "jar-for-other-system", outcome: asUnverified, matches: isForeignInJar,
		doc: "A jar's library for another system, where no jar of the archive has one for this system.",
	},
	{
		name: "damaged-in-image", outcome: asError, matches: isDamagedInImage,
		doc: "A damaged program or extension module of an image.",
	},
	{
		name: "carried-by-image", outcome: asUnverified, matches: isCarriedByImage,
		doc: "Any other file of an image that cannot be loaded, unless it is the command or has an extension module's name.",
	},
	{
		name: "placeholder", outcome: asError, matches: isPlaceholder,
		doc: "A Git LFS pointer with a library's name or a program's mode, and anything but ELF with an extension module's name.",
	},
	{
		name: "link-not-followed", outcome: asUnverified, matches: func(u unloaded) bool { return errors.As(u.err, new(*inputs.LinkError)) },
		doc: "A symlink that dangles, or that leads to a folder around the scanned one.",
	},
	{
		name: "archive-not-opened", outcome: asUnverified, matches: func(u unloaded) bool { return errors.Is(u.err, inputs.ErrNotOpened) },
		doc: "A tar archive, a deb or a wheel for a platform, below the top of a scanned folder and not among an installed package's data.",
	},
	{
		name: "python-data", outcome: asUnverified, matches: isPythonData,
		doc: "A file in a Python package that no import would load, and that is for another system, or is test data.",
	},
	{
		name: "named-like-library", outcome: asUnverified, matches: isOnlyNamedLikeLibrary,
		doc: "Text with a library's name, and a library for macOS or Windows whose path or npm package says so, or that is in `data`.",
	},
	{
		name: "not-a-library", outcome: asError, matches: func(u unloaded) bool { return u.content != "" },
		doc: "Any other file of a scan that has a library's name and is not ELF, and a program for macOS in a `bin` folder.",
	},
	{
		name: "unreadable", outcome: refused, matches: func(unloaded) bool { return true },
		doc: "Everything else, such as a damaged or unreadable file, a host that cannot be read, or a machine whose C library is not at hand.",
	},
}

func isForeign(content elffile.Content) bool {
	return content == elffile.MachO || content == elffile.PE
}

func isNotNative(u unloaded) bool {
	// The manual has a page ld.so.8, and dpkg has a record for each library with alternatives.
	isAboutLibrary := u.content == elffile.Text && prefix.Any(u.Path.Dir().Base(), "man", "alternatives")
	return errors.Is(u.err, hosts.ErrNotNative) || u.content == elffile.LinkerScript || isAboutLibrary
}

func isOnlyNamedLikeLibrary(u unloaded) bool {
	return u.content == elffile.Text || isForeign(u.content) && (u.Origin == inputs.Data || hosts.NamesOtherSystem(u.File) || hosts.IsInPackageOfOtherSystem(u.Path))
}

func isPlaceholder(u unloaded) bool {
	var link *inputs.LinkError
	if u.content == "" && !(errors.As(u.err, &link) && link.Dangles) {
		return false
	}
	name, importable := python.ParseFileName(u.Path)
	return u.content == elffile.LFSPointer || importable && (name.IsTagged() || u.IsForPython() && !isForeign(u.content) && !name.MayBeLibrary())
}

func isPythonData(u unloaded) bool {
	isDamaged := errors.As(u.err, new(*elffile.FormatError))
	isForeign := errors.As(u.err, new(*loader.NoLibcError)) || errors.Is(u.err, loader.ErrUnsupportedMachine) || errors.Is(u.err, loader.ErrUnknownLoader)
	isTestData := !elffile.IsLibraryName(u.Path.Base()) && !strings.HasSuffix(path.Dir(u.Path.Name), "bin") ||
		strings.Contains(strings.TrimPrefix(u.Path.Name, python.SiteOf(u.Path).Root.Name), "/test")
	return u.IsOptional() && !errors.As(u.err, new(*hosts.HostError)) && (isForeign || u.content != "" || isDamaged && isTestData)
}

// Refuse decides about a file that could not be loaded into any process. It returns nil for one that needs no report.
func Refuse(request *inputs.Request, input *inputs.File, err error) *report.File {
	u := unloaded{File: input, err: err}
	var notELF *hosts.NotELFError
	if errors.As(err, &notELF) && input.Origin != inputs.Named {
		u.content = notELF.Content
	}
	rules := fileTable
	for !rules[0].matches(u) {
		rules = rules[1:]
	}
	f := report.Finding{Kind: report.Unverified, Severity: report.Warning, Message: filetree.DescribeError(err), Advice: adviceFor(request, u)}
	switch rules[0].outcome {
	case dropped:
		return nil
	case asError:
		f.Kind, f.Severity, f.Object = report.Unloadable, report.Error, input.Path.String()
		if errors.As(err, new(*hosts.WheelTagError)) {
			f.Kind = report.WheelTag
		}
	}
	return &report.File{Findings: []report.Finding{f}, Refused: rules[0].outcome == refused}
}

func adviceFor(request *inputs.Request, u unloaded) string {
	switch {
	case errors.Is(u.err, filetree.ErrUndeclared):
		return request.Hints.Undeclared
	case errors.As(u.err, new(*loader.NoLibcError)) && !u.InImage(), isForeignInJar(u):
		return request.Hints.Sysroot
	case errors.As(u.err, new(*hosts.WheelTagError)):
		return python.WheelAdvice
	case errors.As(u.err, new(*hosts.NoVariantError)):
		return "install a build of the package for this system, or build it from source"
	case errors.Is(u.err, inputs.ErrNotOpened):
		return "name it or its folder too, or leave it out of the scan"
	case errors.As(u.err, new(*hosts.NoLoaderError)):
		return "copy the loader of the same glibc into the root"
	case errors.As(u.err, new(*inputs.LinkError)):
		return "make the link lead to the file that it stands for, or remove it"
	case isDamagedInImage(u):
		return "copy the whole file into the image again"
	case u.content == elffile.LFSPointer:
		return "fetch the real file with git lfs pull"
	case u.content == elffile.SymlinkAsText:
		return "check it out, or unpack it, with symlinks kept"
	case u.content != "":
		return "replace it with the file as it is built for Linux"
	}
	return ""
}
