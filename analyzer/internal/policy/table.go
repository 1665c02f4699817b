package policy

import (
	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/internal/passes"
	"rules_elfcheck/analyzer/report"
)

// table decides every severity. The first rule that matches a finding wins. docs/findings.md shows
// the table, and `UPDATE=1 go test ./analyzer/internal/policy` rewrites that part of it.
var table = []rule{
	// What needs no report.
	{
		name: "checked-with-module", outcome: dropped, matches: when(func(c *check, _ finding.Finding) bool { return c.IsLinkedByModule }),
		doc: "Anything about a library that an extension module of the scan links. It is checked in that module's process.",
	},
	{
		name: "linked-in-image", outcome: dropped, matches: when(isOfLinkedLibraryInImage),
		doc: "A failed load of a library that a program of its image links. That program has the finding.",
	},
	{
		name: "never-opened", outcome: dropped, matches: when(isInUnopenedModule),
		doc: "Anything but the suffix and a missing builtin, in an extension module that its interpreter never opens.",
	},
	{
		name: "allowed", outcome: dropped, matches: when(isAllowed),
		doc: "A symbol, library or version that `allow` or `--allow` accepts.",
	},
	{
		name: "absent-python-module", outcome: asWarning, matches: ofKind(report.PythonAbsent),
		doc: "A module that a package or the standard library should have, and that is gone. Only the code that imports it fails, or falls back.",
	},
	{
		name: "absent-interpreter", outcome: asError, matches: ofKind(report.PythonInterpreter),
		doc: "A virtualenv or a bundled application whose interpreter is gone, or cannot use it.",
	},
	{
		name: "sanitized-module", outcome: asWarning, matches: because(sanitizedModule),
		doc: "The first need of a sanitizer's runtime in an extension module of an instrumented build, whose interpreter does not have that runtime.",
	},
	{
		name: "instrumented-build", outcome: dropped, matches: when(isInstrumentation),
		doc: "A library's need of a sanitizer or coverage runtime, in a build that instruments its programs too.",
	},
	{
		name: "checked-at-original", outcome: dropped, matches: when(isCheckedAtOriginal),
		doc: "A symbol or version in the copy of a file that the build links. The original has the finding.",
	},
	{
		name: "repeated-version", outcome: dropped, matches: when(isRepeatedVersion),
		doc: "A missing version that another finding of the file has named.",
	},
	{
		name: "explained-by-library", outcome: dropped, matches: when(isExplainedByLibrary),
		doc: "An undefined symbol that a missing library may define, where that library is an error.",
	},
	{
		name: "may-never-meet", outcome: dropped, matches: on(passes.MayNeverMeet),
		doc: "A clash between a plugin and another library of a host that the scan has found for it. They may be alternatives.",
	},
	{
		name: "image-working-folder", outcome: dropped, matches: when(startsInKnownFolder),
		doc: "A library that an image's command finds through the working folder, which the image sets.",
	},
	{
		name: "sample-program", outcome: dropped, matches: when(isSampleProgram),
		doc: "The mode of a program that a scan meets in a folder of test data.",
	},
	{
		name: "linked-runtime", outcome: dropped, matches: when(isLinkedRuntime),
		doc: "What would stop only `dlopen` of a sanitizer's runtime that a scan finds. Programs link those.",
	},

	// What could not be looked at.
	{
		name: "other-system-in-image", outcome: asUnverified, matches: when(isForOtherSystemThanImage), summarize: summarizeOtherSystem,
		doc: "Anything about a file beside an image's command that is for another machine, C library or operating system than the image.",
	},
	{
		name: "undeclared-library", outcome: asUnverified, matches: on(passes.UndeclaredLibrary),
		doc: "A library of the machine that Bazel does not watch.",
	},
	{
		name: "beyond-toolchain", outcome: asUnverified, matches: because(beyondToolchain),
		doc: "A prebuilt file's need of a library that most systems have, such as zlib, where only a hermetic toolchain's libraries can be searched.",
	},
	{
		name: "library-of-host", outcome: dropped, matches: when(isLibraryOfHost),
		doc: "A JNI library's need of `libjvm.so` or another library that the Java machine has loaded before it.",
	},
	{
		name: "api-without-host", outcome: asUnverified, matches: when(isAPIWithoutHost), summarize: summarizeAPI,
		doc: "The calls of a Python, Node.js, Bare, Lua or JNI plugin into its host, where there is no host to read.",
	},
	{
		name: "left-to-accepted-library", outcome: asUnverified, matches: when(isLeftToAcceptedLibrary), summarize: summarizeAccepted,
		doc: "The undefined symbols that an allowed, absent library may define.",
	},
	{
		name: "left-to-reported-library", outcome: dropped, matches: when(isLeftToAbsentLibrary),
		doc: "The undefined symbols that an absent library may define, where that library has a warning.",
	},
	{
		name: "missing-builtin", outcome: asError, matches: when(isMissingBuiltin),
		doc: "An undefined compiler builtin. No rule below downgrades it.",
	},
	{
		name: "python-helper-symbols", outcome: asUnverified, matches: when(isSymbolOfHelper), summarize: summarizeHelper,
		doc: "The undefined symbols of a library in a Python package that is no extension module, and that none needs.",
	},
	{
		name: "unused-library-symbols", outcome: asUnverified, matches: when(isSymbolOfUnusedLibrary), summarize: summarizeUnused,
		doc: "The undefined symbols of a library that no program of its image is known to load.",
	},
	{
		name: "module-of-other-python", outcome: asUnverified, matches: when(isMeantForOtherPython), summarize: summarizeOtherPython,
		doc: "A module for another interpreter, where one for this interpreter lies beside it, or where the build names no interpreter for it.",
	},

	// What depends on something that the files do not show.
	{
		name: "ignored-preload", outcome: asWarning, matches: on(passes.IgnoredPreload),
		doc: "A preload that the loader cannot load, and passes over.",
	},
	{
		name: "loader-release", outcome: asWarning, matches: on(passes.ReleaseDependent),
		doc: "A fault on which some releases of the loader stop, but not the one at hand.",
	},
	{
		name: "underlinking", outcome: asWarning, matches: ofKind(report.BorrowedSymbol),
		doc: "A symbol that binds only because this host happens to have loaded its provider.",
	},
	{
		name: "depends-on-machine", outcome: asWarning, matches: ofKind(report.CPULevel, report.PageSize),
		doc: "A file that loads only on some CPUs, or with some page sizes.",
	},
	{
		name: "depends-on-start", outcome: asWarning, matches: ofKind(report.WorkingFolder, report.SecureMode),
		doc: "A library that is found only from one working folder, or only by a start that gains no rights.",
	},
	{
		name: "moved-virtualenv", outcome: asWarning, matches: on(passes.MovedVirtualenv),
		doc: "A virtualenv's script whose shebang line has another place of that virtualenv, to which it may yet be deployed.",
	},
	{
		name: "depends-on-call", outcome: asWarning, matches: ofKind(report.MissingUnwinder),
		doc: "A library that glibc needs only once a thread exits or is cancelled.",
	},
	{
		name: "clash", outcome: asWarning, matches: ofKind(report.LinkedTwice, report.SizeMismatch, report.MixedVersions, report.MixedOpenMP),
		doc: "Two files that load, and then collide. What follows depends on their code.",
	},
	{
		name: "load-order", outcome: asWarning, matches: ofKind(report.LoadOrder),
		doc: "A plugin that uses another plugin of its host, which must be loaded before it.",
	},
	{
		name: "only-under-dlopen", outcome: asWarning, matches: because(mayBeLinked),
		doc: "What would stop only `dlopen` of a library that a scan finds, that has a SONAME, and that has no known host.",
	},
	{
		name: "downgraded-by-build", outcome: asWarning, matches: ifLoadFails(downgradedByCaller),
		doc: "A failed load of a prebuilt library that the build checks again in each program that links it.",
	},
	{
		name: "python-helper", outcome: asWarning, matches: ifLoadFails(loadedOnlyByPythonCode),
		doc: "A failed load of a library in a Python package that is no extension module, and that none needs.",
	},
	{
		name: "data-for-other-system", outcome: asWarning, matches: ifLoadFails(dataForOtherSystem),
		doc: "A failed load of a file in `data` that is for another C library or operating system than the build.",
	},
	{
		name: "hidden-by-twin", outcome: asWarning, matches: ifLoadFails(hiddenByTwin),
		doc: "A failed load of an extension module that lies beside one of the same name, which the interpreter tries first.",
	},
	{
		name: "import-order", outcome: asWarning, matches: ofKind(report.ImportOrder),
		doc: "An extension module that loads alone, but not after another module of its package.",
	},
	{
		name: "preloaded-by-python", outcome: asWarning, matches: ifLoadFails(mayBePreloaded),
		doc: "An extension module's missing library, which Python code may load before the import.",
	},
	{
		name: "global-load-by-python", outcome: asWarning, matches: ifLoadFails(mayBeLoadedGlobally),
		doc: "An extension module's undefined symbol, where Python code loads a library with `RTLD_GLOBAL` before the import.",
	},
	{
		name: "library-of-data", outcome: asWarning, matches: ifLoadFails(mayBeSuppliedToData),
		doc: "A missing library of a prebuilt library in `data`, unless that is a module with a known interpreter, and not one of its own. For a prebuilt program, one that lies elsewhere in runfiles.",
	},
	{
		name: "mounted-by-runtime", outcome: asWarning, matches: because(mountedByRuntime),
		doc: "A missing library of NVIDIA's driver, in an image that sets `NVIDIA_VISIBLE_DEVICES`.",
	},
	{
		name: "loaded-first-by-java", outcome: asWarning, matches: because(loadedFirstByJava),
		doc: "A missing library of a jar's library, where the jar or the JVM has it.",
	},
	{
		name: "found-after-ldconfig", outcome: asWarning, matches: because(foundAfterLdconfig),
		doc: "A missing library that a deb installs into a folder of `ld.so.conf`.",
	},
	{
		name: "library-behind-module", outcome: dropped, matches: when(isLibraryWithInit),
		doc: "The init function of `libNAME.so`, which is a linker's output or a library behind a thin module.",
	},
	{
		name: "module-may-be-renamed", outcome: asWarning, matches: when(mayBeRenamed),
		doc: "An init function for another module name, in a file with no ABI tag that may yet be renamed.",
	},
	{
		name: "opened-by-ctypes", outcome: dropped, matches: when(isOpenedByCtypes),
		doc: "The init function of a file that uses none of Python's C API, in a package that calls ctypes or cffi and does not import it.",
	},
	{
		name: "meant-for-ctypes", outcome: asWarning, matches: because(meantForCtypes),
		doc: "The same for a file in `data`, where no such call is seen.",
	},
	{
		name: "not-run-in-image", outcome: asWarning, matches: inImage(notRunInImage),
		doc: "In an image: test data, a program with no execute bit, a library that nothing is known to load, the files of a jar, and the files of a root inside it.",
	},
	{
		name: "script-may-set-path", outcome: asWarning, matches: inImage(scriptMaySetPath),
		doc: "A missing library that is somewhere in an image whose command is a script.",
	},
	{
		name: "owned-by-package", outcome: asWarning, matches: inImage(ownedByPackage),
		doc: "A file beside an image's command that dpkg or apk installed, but for an extension module whose library a layer deleted.",
	},

	{
		name: "certain", outcome: asError, matches: when(func(*check, finding.Finding) bool { return true }),
		doc: "Everything else.",
	},
}
