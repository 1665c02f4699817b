package python

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_elfcheck/internal/filetree"
)

type files map[string]string

// write makes a root of the files, in which absolute paths and links are its own. A content of "-> TARGET" is a link.
func write(t *testing.T, content files) (top filetree.Path, folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, text := range content {
		name = filepath.Join(folder, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return filetree.Path{Tree: filetree.NewSysroot(filetree.HostFS{}, folder), Name: "/"}, folder
}
