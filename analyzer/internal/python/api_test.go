package python

import (
	"slices"
	"testing"
)

func TestIsAPI(t *testing.T) {
	if !slices.IsSorted(apiNames()) {
		t.Fatal("api.txt is not sorted")
	}
	const stable, future = ".abi3.so", ".cpython-399-x86_64-linux-gnu.so"
	for _, c := range []struct {
		symbol, suffix string
		want           bool
	}{
		{"PyLong_FromLong", stable, true}, {"PyUnicode_FromUnicode", stable, true}, {"PyABIInfo_Check", stable, true},
		{"_Py_RefTotal", stable, true}, {"_Py_DecRefShared", stable, true}, {"PyPyLong_FromLong", ".so", true},
		{"Pyramid_build", stable, false}, {"PyArray_API", stable, false}, {"PyLong_Invented", stable, false},
		{"PyLong_Invented", future, true}, {"_Py_Invented", future, true}, {"Pyramid_build", future, false}, {"P", future, false}, {"", future, false},
	} {
		if got := IsAPI(c.symbol, c.suffix); got != c.want {
			t.Errorf("%s in a module with %s: got %t", c.symbol, c.suffix, got)
		}
	}
}
