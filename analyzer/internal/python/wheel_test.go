package python

import "testing"

func TestWheelTag(t *testing.T) {
	const suffix = ".cpython-311-x86_64-linux-gnu.so"
	for tags, want := range map[string]struct{ glibc, excludes string }{
		"cp311-cp311-manylinux_2_28_x86_64":                      {glibc: "2.28"},
		"7-cp39-abi3-manylinux_2_17_x86_64.manylinux1_x86_64":    {glibc: "2.5"},
		"cp311-cp311-manylinux2014_aarch64":                      {"2.17", "manylinux2014_aarch64"},
		"cp312-cp312-win_amd64":                                  {},
		"cp311-cp311-musllinux_1_2_x86_64":                       {},
		"cp312-cp312-linux_x86_64":                               {excludes: "cp312"},
		"py3-none-manylinux2010_i686.manylinux2010_x86_64":       {glibc: "2.12"},
		"cp311-cp311d-manylinux_2_31_x86_64.macosx_11_0_x86_64":  {glibc: "2.31"},
		"cp311-cp311-manylinux_2_39_an_architecture_yet_to_come": {glibc: "2.39"},
	} {
		tag := ParseWheelTag("a_b-1.0-" + tags + ".whl")
		if glibc, _ := tag.OldestGlibc(); glibc != want.glibc || tag.excludes(suffix) != want.excludes {
			t.Errorf("%s: got %q and %q, want %+v", tags, glibc, tag.excludes(suffix), want)
		}
	}
	for _, name := range []string{"a.whl", "a-1-py3-none-any.whl"} {
		if tag := ParseWheelTag(name); tag != nil {
			t.Errorf("%s: got %+v, want no tag", name, tag)
		}
	}
}
