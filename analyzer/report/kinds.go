package report

import "slices"

// A Kind is the stable name of a sort of finding. docs/findings.md has a section for each.
type Kind string

// The kinds of Finding. Each has a row in kinds.
const (
	UnresolvedSymbol  Kind = "unresolved-symbol"
	MissingLibrary    Kind = "missing-library"
	MissingVersion    Kind = "missing-version"
	Unloadable        Kind = "unloadable"
	StaticTLS         Kind = "static-tls"
	SanitizerOrder    Kind = "sanitizer-order"
	BorrowedSymbol    Kind = "borrowed-symbol"
	PythonInit        Kind = "python-init"
	PythonSuffix      Kind = "python-suffix"
	PythonAbsent      Kind = "python-absent"
	PythonInterpreter Kind = "python-interpreter"
	WheelTag          Kind = "wheel-tag"
	ImportOrder       Kind = "import-order"
	NotExecutable     Kind = "not-executable"
	ImageCommand      Kind = "image-command"
	BadScript         Kind = "bad-script"
	CPULevel          Kind = "cpu-level"
	PageSize          Kind = "page-size"
	WorkingFolder     Kind = "working-folder"
	SecureMode        Kind = "secure-mode"
	MissingUnwinder   Kind = "missing-unwinder"
	LinkedTwice       Kind = "linked-twice"
	SizeMismatch      Kind = "size-mismatch"
	MixedVersions     Kind = "mixed-versions"
	MixedOpenMP       Kind = "mixed-openmp"
	NodeAddon         Kind = "node-addon"
	LoadOrder         Kind = "load-order"
	Unverified        Kind = "unverified"
)

// A kindInfo has the wording that all findings of a kind share.
type kindInfo struct {
	kind Kind
	// title, description and help are what a SARIF viewer shows for the rule.
	title, description, help string
	// one and many follow "FILE" and "3 files" in a headline, for a kind that is no failure to load.
	one, many string
}

var kinds = []kindInfo{
	{
		kind: UnresolvedSymbol, title: "Undefined symbol",
		description: "The file refers to a symbol that nothing in its process defines, so the loader refuses it.",
		help: "Link the library that the finding names as the provider. If the program that loads the file defines " +
			"the symbol, name that program as its host.",
	},
	{
		kind: MissingLibrary, title: "Missing library",
		description: "The loader's search does not find a library that the file needs.",
		help: "Ship the library in one of the folders that the finding lists, or add a run path that leads to it. " +
			"Allow a library that exists only where the program is deployed.",
	},
	{
		kind: MissingVersion, title: "Missing symbol version",
		description: "The file needs a symbol version that its library lacks, or that is newer than the configured limit.",
		help:        "Link against the oldest release of the library that the file has to run with, or ship a newer one.",
	},
	{
		kind: Unloadable, title: "File that the loader refuses",
		description: "The kernel or the loader refuses the file, or one that it needs, before any symbol is bound.",
		help:        "The finding gives the reason, such as another machine, a damaged file or an absent loader. Rebuild or replace that file.",
	},
	{
		kind: StaticTLS, title: "No room in static TLS",
		description: "A library that dlopen loads uses the initial-exec model for more thread-local storage than the loader reserves.",
		help:        "Compile the library without -ftls-model=initial-exec, or have the program link or preload it.",
	},
	{
		kind: SanitizerOrder, title: "Sanitizer runtime loaded too late",
		description: "AddressSanitizer's runtime ends the process unless it is the first library that is loaded.",
		help:        "Link the program with -fsanitize=address, or preload the runtime.",
	},
	{
		kind: BorrowedSymbol, title: "Underlinked library", one: "is underlinked", many: "are underlinked",
		description: "A compiler builtin binds only because this host has loaded its provider. In another host the library will not load.",
		help:        "Link the library with the provider that the finding names.",
	},
	{
		kind: PythonInit, title: "Extension module without its init function",
		description: "The extension module does not export the PyInit_ function for its name, so importing it fails.",
		help:        "Give the file and the module the same name, and export the function with C linkage and default visibility.",
	},
	{
		kind: PythonSuffix, title: "Extension module for another interpreter",
		description: "The file's ABI tag is not one that this interpreter looks for, so it is never imported.",
		help:        "Build or install the module for the interpreter that will run it.",
	},
	{
		kind: PythonAbsent, title: "Absent Python module", one: "is absent", many: "are absent",
		description: "A compiled module that a package's RECORD lists, or that the standard library imports, is not there.",
		help:        "Install the package or the interpreter again, and keep the file in any step that slims the environment.",
	},
	{
		kind: PythonInterpreter, title: "Python environment that cannot run",
		description: "The environment's interpreter or its standard library is gone, or is of another version than its packages.",
		help:        "Create the environment again where it runs, or install its base interpreter at the same path there.",
	},
	{
		kind: WheelTag, title: "File that breaks its wheel's tag", one: "breaks its wheel's tag", many: "break their wheel's tag",
		description: "The file is for another machine, C library or interpreter than the name of its wheel promises.",
		help:        "Build the wheel in an environment of the platform that it is for, and let the build tool name it.",
	},
	{
		kind: ImportOrder, title: "Extension module that fails after another",
		description: "The module loads alone, but not in a process that has imported another module of its package.",
		help:        "Have the modules share one file for each SONAME, and compile them without -ftls-model=initial-exec.",
	},
	{
		kind: NotExecutable, title: "Program without an execute bit",
		description: "The program, or the loader that it names, has no execute bit, so the kernel does not start it.",
		help:        "Keep the file's mode in the step that copies or packages it.",
	},
	{
		kind: ImageCommand, title: "Image whose command does not start",
		description: "The container runtime or the kernel refuses the image's Entrypoint and Cmd, before any loader runs.",
		help:        "The finding gives the reason, such as an absent file, a mode, a shebang line or another machine. Change the file, or the image's configuration.",
	},
	{
		kind: BadScript, title: "Script that the kernel cannot start",
		description: "The script's first line ends in a carriage return, or names no interpreter that can run.",
		help:        "Convert the script's line ends to LF, and name an interpreter that is installed.",
	},
	{
		kind: CPULevel, title: "File that needs x86-64-v4",
		description: "A note in the file asks for x86-64-v4, so glibc refuses it on a CPU without AVX-512.",
		help:        "Build it, and the start files that it links, for a lower level.",
	},
	{
		kind: PageSize, title: "File that needs small pages",
		description: "The file's segments cannot be mapped by a kernel with pages of 64 KiB.",
		help:        "Link it with -Wl,-z,max-page-size=65536.",
	},
	{
		kind: WorkingFolder, title: "Library found only through the working folder",
		description: "A relative path leads to a library, so the file loads only when it is started from one folder.",
		help:        "Give the library a SONAME, and start each run path with $ORIGIN.",
	},
	{
		kind: SecureMode, title: "Run path that a privileged start ignores",
		description: "A setuid bit or a file capability makes the loader ignore the only path that leads to a library.",
		help:        "Use an absolute run path, or install the library in a system folder.",
	},
	{
		kind: MissingUnwinder, title: "Thread exit without libgcc_s", one: "may abort", many: "may abort",
		description: "glibc opens libgcc_s.so.1 for pthread_exit and pthread_cancel, and aborts where it is absent.",
		help:        "Install libgcc_s.so.1 where the program runs.",
	},
	{
		kind: LinkedTwice, title: "Library with state linked twice", one: "links a library twice", many: "link a library twice",
		description: "Two files of one process each hold a copy of a library with global state, and each copy runs its constructors.",
		help:        "Build that library once as a shared library, and have both files link it. Under Bazel, use cc_shared_library and dynamic_deps.",
	},
	{
		kind: SizeMismatch, title: "Variable with two sizes", one: "may corrupt memory", many: "may corrupt memory",
		description: "A file binds to a variable that is smaller than the one it was compiled with, and may reach past its end.",
		help:        "Link again against the library that is deployed, or rename or hide one of two unrelated variables.",
	},
	{
		kind: MixedVersions, title: "Two versions of one library", one: "mixes two versions of a library", many: "mix two versions of a library",
		description: "A process loads two SONAMEs of one library, and a file that needs one binds to the other.",
		help:        "Link all the files of the process against one version.",
	},
	{
		kind: MixedOpenMP, title: "Two OpenMP runtimes", one: "mixes OpenMP runtimes", many: "mix OpenMP runtimes",
		description: "The OpenMP calls of one process bind to two runtimes, neither of which knows the other's threads.",
		help:        "Link all the files of the process against one runtime. LLVM's libomp also serves code that GCC compiled.",
	},
	{
		kind: NodeAddon, title: "Addon that Node.js refuses",
		description: "The addon does not register with Node.js, or registers for another NODE_MODULE_VERSION than its host has.",
		help:        "Build the addon for the release of Node.js that will run it, with the source file that registers it.",
	},
	{
		kind: LoadOrder, title: "Plugin that needs another plugin", one: "depends on the order of loading", many: "depend on the order of loading",
		description: "The plugin uses another plugin of the same host without linking it, so it loads only after that one.",
		help:        "Have the host load the other plugin first, with RTLD_GLOBAL.",
	},
	{
		kind: Unverified, title: "Not verified", one: "is not verified", many: "are not verified",
		description: "The file, or some of its symbols, could not be checked.",
		help:        "The finding names the setting that would let the check see what is missing, such as a host or a sysroot.",
	},
}

// Kinds lists every Kind.
func Kinds() []Kind {
	all := make([]Kind, len(kinds))
	for i, info := range kinds {
		all[i] = info.kind
	}
	return all
}

// info is empty for a kind that a later release wrote.
func (k Kind) info() kindInfo {
	if i := slices.IndexFunc(kinds, func(info kindInfo) bool { return info.kind == k }); i >= 0 {
		return kinds[i]
	}
	return kindInfo{}
}
