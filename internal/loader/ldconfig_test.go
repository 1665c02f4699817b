package loader

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rules_elfcheck/internal/filetree"
)

func TestConfiguredFolders(t *testing.T) {
	top := t.TempDir()
	if err := os.MkdirAll(filepath.Join(top, "etc/conf.d"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"ld.so.conf":    "# /comment\n/first/ # the first\ninclude conf.d/*.conf /etc/absent\n",
		"conf.d/a.conf": "  /with space\r\nhwcap 0 nosegneg\ninclude /etc/ld.so.conf\n",
		"conf.d/b.off":  "/off\n",
	} {
		if err := os.WriteFile(filepath.Join(top, "etc", name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, folder := range ConfiguredFolders(filetree.NewSysroot(filetree.HostFS{}, top)) {
		got = append(got, folder.Name)
	}
	if want := []string{"/first", "/with space"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
