package python

import (
	"encoding/csv"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// IsRecord reports whether a file is the list of a distribution's installed files.
func IsRecord(file filetree.Path) bool {
	return file.Base() == "RECORD" && strings.HasSuffix(file.Dir().Name, ".dist-info")
}

// RecordedGaps returns the extension modules that a RECORD lists, and that are there under no suffix.
func RecordedGaps(record filetree.Path) []Gap {
	var gaps []Gap
	folder := record.Dir().Dir()
	for _, name := range recordedLibraries(record) {
		file := folder.Join(name)
		parsed, importable := ParseFileName(file)
		// A library that is gone is a finding of the modules that need it.
		if !importable || parsed.MayBeLibrary() || file.Exists() {
			continue
		}
		// Packagers rename a module's suffix, and leave RECORD as it is.
		isModule := func(other filetree.Path) bool { _, ok := ParseFileName(other); return ok && other.Exists() }
		if slices.ContainsFunc(filesOf(file.Dir().Join(strings.TrimSuffix(file.Base(), parsed.Suffix))), isModule) {
			continue
		}
		site := siteAt(folder)
		gaps = append(gaps, Gap{
			Path: file, Module: site.ModuleName(file), Site: site, Message: "the extension module is gone",
			Meaning: "a file that " + record.Dir().Base() + "/RECORD lists",
			Advice:  "install the package again, and keep the file in any step that slims or copies the environment",
		})
	}
	return gaps
}

// recordedLibraries returns the listed files that end in .so and lie in a package, as they are installed.
func recordedLibraries(record filetree.Path) (names []string) {
	for _, line := range lines(readText(record)) {
		if !strings.Contains(line, ".so") {
			continue
		}
		fields, err := csv.NewReader(strings.NewReader(line)).Read()
		if err != nil || !strings.HasSuffix(fields[0], ".so") {
			continue
		}
		name := fields[0]
		// A wheel's own RECORD has the names from before its installation.
		for _, scheme := range []string{".data/platlib/", ".data/purelib/"} {
			if _, installed, ok := strings.Cut(name, scheme); ok {
				name = installed
			}
		}
		isPackage := func(folder string) bool { return folder == "." || isIdentifier(strings.ReplaceAll(folder, "/", "_")) }
		if !path.IsAbs(name) && isPackage(path.Dir(name)) {
			names = append(names, name)
		}
	}
	return names
}
