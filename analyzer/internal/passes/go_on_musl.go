package passes

import (
	"bytes"
	"debug/buildinfo"
	"go/version"
	"runtime/debug"
	"slices"

	"rules_elfcheck/analyzer/internal/finding"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/loader"
)

// fixGoOnMusl replaces the usual fix for static TLS, which would only turn the error into a crash.
const fixGoOnMusl = "run it on glibc, or build the Go code as a program of its own; on musl, linking or preloading a Go library crashes"

// checkGoOnMusl reports a Go library that a program on musl starts with. Go's runtime takes argv
// from the arguments that glibc passes to a constructor, and musl passes none.
func checkGoOnMusl(p *pass) {
	const newestTried = "1.27"
	if !p.IsProgram() || p.Process.Libc == nil || p.Process.Libc.Kind != loader.Musl {
		return
	}
	for _, object := range p.Process.Objects[1:] {
		release := goLibraryRelease(object)
		if release == "" {
			continue
		}
		condition := LoadFails
		if version.Compare(version.Lang(release), "go"+newestTried) > 0 {
			condition = ReleaseDependent
		}
		p.found.Add(report.Finding{
			Kind: report.Unloadable, Object: p.NameOf(object.Parent), Library: libraryName(object), Advice: fixGoOnMusl,
			Message: libraryName(object) + " is a Go library, whose runtime crashes on musl before main",
			Meaning: "built by " + release + "; Go up to " + newestTried + " reads the arguments that only glibc passes to a constructor",
		}, finding.Evidence{Condition: condition, Referrer: object.Parent})
	}
}

// isGo knows Go's runtime by the functions that cgo exports or, where a version script hides those, by its build information.
func isGo(object *loader.Object) bool {
	if usesCgo(object) {
		return true
	}
	_, err := buildinfo.Read(bytes.NewReader(object.Bytes))
	return err == nil
}

func usesCgo(object *loader.Object) bool {
	return slices.ContainsFunc([]string{"_cgo_topofstack", "_cgo_panic", "crosscall2"}, func(name string) bool {
		_, ok := loader.Musl.Find(object.File.File, loader.Named(name))
		return ok
	})
}

// goLibraryRelease returns the Go release of what -buildmode=c-shared made, and is empty for any other file.
func goLibraryRelease(object *loader.Object) string {
	if !usesCgo(object) {
		return ""
	}
	info, err := buildinfo.Read(bytes.NewReader(object.Bytes))
	if err != nil || slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-buildmode" && s.Value != "c-shared" }) {
		return ""
	}
	return info.GoVersion
}
