package filetree

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestEveryTreeTellsModeAndSize(t *testing.T) {
	top := t.TempDir()
	name, mode := filepath.Join(top, "tool"), 0o750|fs.ModeSetuid
	if err := os.WriteFile(name, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(name, mode); err != nil {
		t.Fatal(err)
	}
	onHost := Path{HostFS{}, name}
	listed := NewManifest(filepath.Clean).Add("bin/tool", onHost)
	for _, file := range []Path{onHost, {NewSysroot(HostFS{}, top), "/tool"}, listed} {
		info, err := file.Tree.Stat(file.Name)
		if err != nil || info.Perm != mode || info.Size != 5 || file.Tree.HasCapability(file.Name) {
			t.Errorf("%T: got %+v, %v", file.Tree, info, err)
		}
	}
}
