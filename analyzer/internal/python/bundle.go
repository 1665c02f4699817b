package python

import (
	"bytes"
	"slices"
	"strings"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// BundleMarker is the name of a file in the folder where PyInstaller collects an application's libraries.
const BundleMarker = "base_library.zip"

// A Bundle is such a folder. The application's program puts it on LD_LIBRARY_PATH and sys.path,
// and opens the libpython in it with RTLD_GLOBAL.
type Bundle struct {
	*Environment
	Library filetree.Path
}

// OfBundle reads the folder that holds a BundleMarker. It returns nil unless PyInstaller's program or library is there too.
func OfBundle(folder filetree.Path) *Bundle {
	b := &Bundle{Environment: &Environment{}}
	b.add(Site{Root: absolute(folder), Installed: true})
	b.own = b.Path
	// Since PyInstaller 6, the program is one folder up.
	above := folder.Dir()
	if strings.Trim(folder.Base(), ".") == "" {
		above = absolute(folder).Dir()
	}
	nearby := slices.Concat(filetree.Glob(above, "*"), filetree.Glob(folder, "*"))
	if i := slices.IndexFunc(nearby, isBootloader); i >= 0 {
		b.program = nearby[i]
	}
	// libpython3.so is only a stub for the stable ABI, and libpython3.N.so a link.
	if libraries := filetree.Glob(folder, "libpython[23].[0-9]*.so*"); len(libraries) > 0 {
		b.Library = libraries[len(libraries)-1]
		return b
	}
	if b.program.IsZero() {
		return nil
	}
	b.program = filetree.Path{}
	b.Gaps = []Gap{{
		Path: folder.Join("libpython3.so"), Message: "the application's interpreter is gone",
		Meaning: "the libpython that PyInstaller's program opens from this folder, under a name with its version",
		Advice:  "ship the whole folder that PyInstaller wrote",
	}}
	return b
}

func isBootloader(file filetree.Path) (is bool) {
	// The application's own archive follows the code, which is smaller than this.
	const codeBytes = 1 << 20
	if info, err := file.Tree.Stat(file.Name); err != nil || !info.Type.IsRegular() || strings.Contains(file.Base(), ".so") {
		return false
	}
	head, _ := file.Tree.Head(file.Name, make([]byte, codeBytes))
	return elffile.IsELF(head) && bytes.Contains(head, []byte("_MEIPASS"))
}

// SiteOf returns the folder on sys.path for a file of the bundle, where the standard modules have one of their own.
func (b *Bundle) SiteOf(file filetree.Path) Site {
	site := b.Path[0]
	if file.Dir().Base() == "lib-dynload" {
		site.Root = absolute(file).Dir()
	}
	return site
}
