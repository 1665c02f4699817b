package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/prefix"
	"rules_elfcheck/internal/words"
)

// isBesideCommand tells the files of an image that it can start without.
func (c *check) isBesideCommand() bool { return c.InImage() && !c.IsCommand }

// inImage limits a downgrade to the files beside an image's command.
func inImage(reasonFor func(*check, finding.Finding) string) matcher {
	return because(func(c *check, f finding.Finding) string {
		if !c.isBesideCommand() {
			return ""
		}
		return reasonFor(c, f)
	})
}

// otherSystemThanImage describes the system of a file that the image only carries.
func (c *check) otherSystemThanImage() string {
	if !c.isBesideCommand() || c.HasHost() || c.ScriptFailure != nil || c.ELF == nil {
		return ""
	}
	switch platform := c.Container.Image.Platform; {
	case !c.ELF.IsForLinux():
		return "it is for another operating system than Linux"
	case !platform.Runs(c.ELF.Header):
		return fmt.Sprintf("it is for %s, and the image for %s", loader.MachineName(c.ELF.Header), platform)
	case c.AbsentLibc != nil && c.Removal(c.ELF.Interpreter) == "":
		return "the image has " + c.AbsentLibc.Error()
	}
	return ""
}

func isForOtherSystemThanImage(c *check, _ finding.Finding) bool {
	return c.otherSystemThanImage() != ""
}

func summarizeOtherSystem(c *check, _ []string) (message, advice string) {
	return c.otherSystemThanImage(), "if the image is to run it, build it for the image's machine and C library"
}

func isExecutable(file filetree.Path) bool {
	info, err := file.Tree.Stat(file.Name)
	return err == nil && info.Perm&0o111 != 0
}

func (c *check) isUnusedLibrary() bool { return !c.IsProgram() && !c.HasHost() && !c.IsExtension() }

func isOfLinkedLibraryInImage(c *check, f finding.Finding) bool {
	return c.InImage() && c.IsLinked && c.HasHost() && f.Condition == passes.LoadFails
}

func isSymbolOfUnusedLibrary(c *check, f finding.Finding) bool {
	return f.Kind == report.UnresolvedSymbol && c.isBesideCommand() && c.isUnusedLibrary()
}

func summarizeUnused(c *check, symbols []string) (message, advice string) {
	return words.Plural(len(symbols), "undefined symbol") + " left to whatever loads it, since no program of the image is known to", "if one does, " + c.Request.Hints.Host
}

func notRunInImage(c *check, _ finding.Finding) string {
	switch {
	case c.Root.Image == nil:
		return "it belongs to a root of its own inside the image"
	case c.IsTestData():
		return "it lies among test data"
	case c.Container.IsJar:
		return "it is in a jar, and nothing shows that the image uses it"
	case c.IsProgram() && !isExecutable(c.Path):
		return "it has no execute bit, so the image does not run it as it is"
	case c.isUnusedLibrary():
		return "no program of the image is known to load it"
	}
	return ""
}

func ownedByPackage(c *check, f finding.Finding) string {
	owner := c.Container.Image.Owner(c.Path.Name)
	// Python imports by name, so unlike a program, a module is seldom known to be unused.
	if owner == "" || c.IsExtension() && c.Removal(f.Library) != "" {
		return ""
	}
	return fmt.Sprintf("the package %s installed it, and a package may have parts that the image never uses", owner)
}

func scriptMaySetPath(c *check, f finding.Finding) string {
	if f.Kind != report.MissingLibrary || !c.Container.Command.IsScripted || c.CopyInContainer(f.Library) == "" {
		return ""
	}
	return "the image's command is a script, which may set the library path"
}

func mountedByRuntime(c *check, f finding.Finding) string {
	if f.Kind != report.MissingLibrary || c.Root.Image == nil || c.Root.Image.Getenv("NVIDIA_VISIBLE_DEVICES") == "" ||
		!prefix.Any(f.Library, "libcuda.so.1", "libnvidia-", "libnvcuvid.so.1", "libnvoptix.so.1") {
		return ""
	}
	return "it is part of NVIDIA's driver, which the image asks the container runtime to mount"
}

func loadedFirstByJava(c *check, f finding.Finding) string {
	switch {
	case f.Kind != report.MissingLibrary || c.Container == nil || !c.Container.IsJar:
		return ""
	case slices.Contains([]string{"libjvm.so", "libjava.so", "libjawt.so", "libawt.so", "libawt_xawt.so"}, f.Library):
		return "it is part of the JVM that will load the jar"
	case c.CopyInContainer(f.Library) != "":
		return "the jar has it too, and Java code may load that first"
	}
	return ""
}

func foundAfterLdconfig(c *check, f finding.Finding) string {
	if f.Kind != report.MissingLibrary || c.Container == nil || !c.Container.IsPackage {
		return ""
	}
	library := c.CopyInContainer(f.Library)
	if !slices.ContainsFunc(loader.ConfiguredFolders(c.Root.Tree), func(folder filetree.Path) bool { return folder.Real().Name == path.Dir(library) }) {
		return ""
	}
	return "the loader will find the package's own copy if installing it runs ldconfig"
}

func isForeignInJar(u unloaded) bool { return errors.As(u.err, new(*inputs.ForeignError)) }

// isRunInImage tells, by name and mode, a program or an extension module.
func (u unloaded) isRunInImage() bool {
	name, isImportable := python.ParseFileName(u.Path)
	isProgram := isExecutable(u.Path) && !elffile.IsLibraryName(u.Path.Base())
	return u.Root.Image != nil && !u.IsTestData() && (isProgram || isImportable && name.IsTagged())
}

func isDamagedInImage(u unloaded) bool {
	return u.InImage() && errors.As(u.err, new(*elffile.FormatError)) && u.isRunInImage() && !isPythonData(u)
}

func isCarriedByImage(u unloaded) bool {
	isModule := u.content != "" && (u.isRunInImage() || u.IsForPython() && u.content != elffile.LFSPointer && isPlaceholder(u))
	isOurFault := errors.As(u.err, new(*hosts.HostError)) || errors.As(u.err, new(*archive.TemporaryError)) || errors.Is(u.err, filetree.ErrShrank)
	return u.InImage() && !u.IsCommand && !isModule && !isOurFault
}
