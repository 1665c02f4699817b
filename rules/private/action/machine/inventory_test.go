package machine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"rules_elfcheck/internal/filetree"
)

func TestOnlyListedContentIsRead(t *testing.T) {
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	library, inventory := filepath.Join(folder, "libz.so"), filepath.Join(folder, "inventory.txt")
	if err := errors.Join(os.WriteFile(library, []byte("code"), 0o644), os.Chtimes(library, time.Time{}, time.Unix(1000, 0))); err != nil {
		t.Fatal(err)
	}
	for mark, want := range map[string]error{
		"4@1000": nil, "4@1001": filetree.ErrUndeclared, "5@1000": filetree.ErrUndeclared, "": filetree.ErrUndeclared,
		fmt.Sprintf("%x", sha256.Sum256([]byte("code"))): nil, fmt.Sprintf("%x", sha256.Sum256([]byte("edoc"))): filetree.ErrUndeclared,
	} {
		if err := os.WriteFile(inventory, fmt.Appendf(nil, "\nfile\t%s\t%s\n", library, mark), 0o644); err != nil {
			t.Fatal(err)
		}
		tree, err := Open([]string{inventory})
		if err != nil {
			t.Fatal(err)
		}
		if err := (filetree.Path{Tree: tree, Name: library}).Use(func([]byte) {}); !errors.Is(err, want) {
			t.Errorf("with the mark %q: got %v, want %v", mark, err, want)
		}
	}
}
