package loader

import (
	"fmt"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
)

// IsGlibcPart reports whether a SONAME is of a library that must come from the same build as glibc's loader.
func IsGlibcPart(soname string) bool {
	return strings.HasPrefix(soname, "ld-linux") || slices.Contains([]string{
		"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1", "libresolv.so.2", "libutil.so.1",
		"libanl.so.1", "libmvec.so.1", "libnsl.so.1", "libBrokenLocale.so.1", "libthread_db.so.1",
		"libnss_files.so.2", "libnss_dns.so.2", "libnss_compat.so.2", "libc_malloc_debug.so.0",
	}, soname)
}

// refuseOtherRelease compares a libc.so.6 with the loader. The two share structures whose layout
// changes between releases, and check nothing.
func (l *Libc) refuseOtherRelease(libc *File, source Source) refusal {
	if l.Kind != Glibc || l.File == libc {
		return refusal{}
	}
	own := l.Release()
	// Reading the release costs page faults, which a system's libc.so.6 nearly always saves.
	if source.IsSystem() && own != nil && definesRelease(libc, own) {
		return refusal{}
	}
	theirs := l.releases.Get(libc, func(libc *File) []int { return readRelease(libc, Glibc) })
	if name, isNumbered := strings.CutPrefix(l.Path.Real().Base(), "ld-"); own == nil && isNumbered {
		own, _ = ParseRelease(strings.TrimSuffix(name, ".so"))
	}
	loaderRelease := formatRelease(own)
	switch firstToState := []int{2, 33}; {
	case own == nil && slices.Compare(theirs, firstToState) >= 0:
		loaderRelease = "an older one"
	case len(own) < 2 || len(theirs) < 2 || slices.Equal(own[:2], theirs[:2]):
		return refusal{}
	}
	reason := fmt.Sprintf("it is of glibc %s and the loader %s of %s, and the two crash unless they are of one build", formatRelease(theirs), l.Path, loaderRelease)
	if source.IsSystem() {
		return refusal{reason, "take the loader and libc.so.6 from one package"}
	}
	return refusal{reason, "remove that copy of glibc; or ship its loader too, and name that with -Wl,--dynamic-linker"}
}

// definesRelease reports whether the newest symbol version of a libc.so.6 is that of a release.
func definesRelease(libc *File, release []int) bool {
	isNumbered := func(v elffile.Version) bool { return strings.HasPrefix(v.Name, "GLIBC_2.") }
	for _, version := range slices.Backward(libc.VersionDefinitions) {
		if isNumbered(version) {
			numbers, _ := ParseRelease(strings.TrimPrefix(version.Name, "GLIBC_"))
			return slices.Equal(numbers, release)
		}
	}
	return false
}
