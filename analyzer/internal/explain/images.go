package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// diagnosePacking blames a library or loader that is absent on the way that an image or archive was
// put together. It is given what the search alone has shown.
func (x *explanation) diagnosePacking(f finding.Finding, d diagnosis) diagnosis {
	if f.Problem == nil || f.Library == "" || f.Kind != report.MissingLibrary && f.Kind != report.Unloadable {
		return d
	}
	if removal := x.Removal(f.Library); removal != "" {
		return diagnosis{removal, "change that layer, or add " + f.Library + " again in a later one"}
	}
	if x.Container == nil || f.Kind != report.MissingLibrary {
		return d
	}
	if slices.ContainsFunc(f.Problem.Search, func(step loader.SearchStep) bool { return strings.Contains(step.Place.Name, "/_solib_") }) &&
		(strings.Contains(f.Library, "_S") || strings.Contains(d.cause, "/_solib_") || lacksSolib(f.Problem)) {
		if d.cause != "" {
			f.Causes = append(f.Causes, d.cause)
		}
		return diagnosis{
			"Bazel linked it dynamically, so it looks for its libraries in a _solib folder among its runfiles",
			"pack the binary with its runfiles, as files and not as symlinks (include_runfiles = True on pkg_tar), " +
				"or set linkstatic = True on it if its libraries are built from source",
		}
	}
	if d.cause != "" || x.Container.IsJar {
		return d
	}
	where := "archive"
	if x.InImage() {
		where, f.Advice = "image", "add it to the image, in a folder that is searched"
	}
	elsewhere := x.CopyInContainer(f.Library)
	if elsewhere == "" {
		return d
	}
	d = diagnosis{fmt.Sprintf("the %s has %s, where the loader does not look", where, elsewhere), "give the file a run path that leads to " + path.Dir(elsewhere)}
	if x.InImage() {
		d.fix += ", or add that folder to LD_LIBRARY_PATH in the image's Env"
	}
	return d
}

// lacksSolib reports whether none of the _solib folders that were searched is there. Where one is,
// the runfiles were packed, and the library is more likely one of the system's.
func lacksSolib(problem *loader.Problem) bool {
	return !slices.ContainsFunc(problem.Search, func(step loader.SearchStep) bool {
		return strings.Contains(step.Place.Name, "/_solib_") && step.Place.IsDir()
	})
}
