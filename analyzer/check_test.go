package analyzer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_elfcheck/internal/filetree"
)

func TestCheckReleasesWhatItMaps(t *testing.T) {
	name := filepath.Join(t.TempDir(), "mapped.so")
	if err := os.WriteFile(name, make([]byte, 1<<20), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, keep := range []bool{false, true} {
		Check(Request{Root: filetree.HostFS{}, Inputs: []Input{{Path: filetree.Path{Tree: filetree.HostFS{}, Name: name}}}, KeepMapped: keep})
		mappings, err := os.ReadFile("/proc/self/maps")
		if err != nil {
			t.Skip("this system does not list a process's mappings")
		}
		if isMapped := strings.Contains(string(mappings), name); isMapped != keep {
			t.Errorf("with KeepMapped %v, the file is still mapped: %v", keep, isMapped)
		}
	}
}
