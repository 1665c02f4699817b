package runfiles

import (
	"os"
	"path/filepath"
	"testing"

	"rules_elfcheck/rules/private/action/params"
)

func twoWheels(t *testing.T) (*Layout, []params.Artifact) {
	folder := t.TempDir()
	files := []params.Artifact{
		{Path: filepath.Join(folder, "torch.so"), ShortPath: "../rules_python++pip+torch/site-packages/torch/_C.so"},
		{Path: filepath.Join(folder, "cuda.so"), ShortPath: "../rules_python++pip+cuda/site-packages/nvidia/libcuda.so"},
	}
	for _, file := range files {
		if err := os.WriteFile(file.Path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return New("_main", files, nil), files
}

func TestWheelsReachEachOtherOnlyInVirtualenv(t *testing.T) {
	for isMerged, sites := range map[bool]int{false: 3, true: 2} {
		layout, files := twoWheels(t)
		if isMerged {
			layout.MergeSites()
		}
		if reaches := layout.InRunfiles(files[0].ShortPath).Dir().Join("../nvidia/libcuda.so").Exists(); reaches != isMerged || len(layout.Sites()) != sites {
			t.Errorf("merged: %v, reaches the sibling: %v, sites: %v", isMerged, reaches, layout.Sites())
		}
		if name := layout.NameOf(files[0]); name != "external/torch/site-packages/torch/_C.so" {
			t.Errorf("merged: %v, name: %s", isMerged, name)
		}
	}
}

func TestUnused(t *testing.T) {
	layout, files := twoWheels(t)
	if !layout.InRunfiles(files[0].ShortPath).Exists() || layout.Unused() != files[1].Path+"\n" || !layout.WasOpened("torch.so") || layout.WasOpened("cuda.so") {
		t.Errorf("unused: %q", layout.Unused())
	}
}
