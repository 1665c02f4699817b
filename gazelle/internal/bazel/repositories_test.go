package bazel

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestSourceOf(t *testing.T) {
	const marker = "hash\nFILE:@@other~//z.BUILD 1\nFILE:@@//third\\sparty/z.BUILD 2\n"
	for name, want := range map[string]string{
		"external/@z.marker":          "third party/z.BUILD",
		"cache/entry.recorded_inputs": "third party/z.BUILD",
		"external/@other.marker":      "",
	} {
		root := t.TempDir()
		for path, content := range map[string]string{name: marker, "cache/entry/BUILD": "text", "main/third party/z.BUILD": "text", "external/empty": ""} {
			path = filepath.Join(root, path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Symlink("../cache/entry", filepath.Join(root, "external/z")); err != nil {
			t.Fatal(err)
		}
		if got := SourceOf(filepath.Join(root, "external/z/BUILD"), "", filepath.Join(root, "main")); got != want {
			t.Errorf("with %s: got %q, want %q", name, got, want)
		}
	}
}
