package filetree

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestGuardSurvivesAFileThatShrinks(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lib.so")
	if err := os.WriteFile(name, make([]byte, 1<<20), 0o644); err != nil {
		t.Fatal(err)
	}
	err := Guard(func() error {
		return Path{HostFS{}, name}.Use(func(content []byte) {
			if err := os.Truncate(name, 1); err != nil {
				t.Fatal(err)
			}
			t.Errorf("read past the end, and found %d", bytes.IndexByte(content, 1))
		})
	})
	if !errors.Is(err, ErrShrank) {
		t.Errorf("got %v", err)
	}
}

func TestGuardHidesNoOtherPanic(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "a bug" {
			t.Errorf("got %v", cause)
		}
	}()
	_ = Guard(func() error { panic("a bug") })
}
