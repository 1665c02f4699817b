package python

import (
	"bytes"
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
	var r Reader
	folder := record.Dir().Dir()
	for _, name := range recordedLibraries(record) {
		file := folder.Join(name)
		parsed, importable := ParseFileName(file)
		// A library that is gone is a finding of the modules that need it.
		if !importable || parsed.MayBeLibrary() || file.Exists() {
			continue
		}
		// Packagers rename a module's suffix, and leave RECORD as it is.
		if slices.ContainsFunc(r.twinsOf(file), filetree.Path.Exists) {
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
	for _, line := range linesWith(record, ".so") {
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

// linesWith spares splitting a file of many thousand lines, of which a few matter.
func linesWith(file filetree.Path, text string) (found []string) {
	_ = filetree.Guard(func() error { // The scan reports a file that cannot be read.
		return file.Use(func(rest []byte) {
			for at := bytes.Index(rest, []byte(text)); at >= 0; at = bytes.Index(rest, []byte(text)) {
				var line []byte
				line, rest, _ = bytes.Cut(rest[bytes.LastIndexByte(rest[:at], '\n')+1:], []byte("\n"))
				found = append(found, strings.Trim(string(line), "\r\ufeff"))
			}
		})
	})
	return found
}
