package directives

import (
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/rule"
)

func inherit(t *testing.T, parent Hints, pkg string, lines ...string) (Hints, error) {
	t.Helper()
	file, err := rule.LoadData("BUILD", pkg, []byte("# gazelle:"+strings.Join(lines, "\r\n# gazelle:")+"\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	return parent.Inherit(file)
}

func TestProviders(t *testing.T) {
	top, _ := inherit(t, Hints{}, "", "elfcheck_providers lib/...")
	for value, want := range map[string]string{
		"@z//...  # zlib": "//lib/...\n@z//...",
		"-old/...":        "//lib/...\n-//app/old/...",
		":all":            "//lib/...\n//app:all",
		"":                "",
	} {
		if got, err := inherit(t, top, "app", "elfcheck_providers "+value); err != nil || got.Providers != want {
			t.Errorf("%q: got %q and %v, want %q", value, got.Providers, err, want)
		}
	}
	if _, err := inherit(t, top, "app", "elfcheck_providers //a //b"); err == nil {
		t.Error("two patterns on a line gave no error")
	}
}

func TestResolve(t *testing.T) {
	top, _ := inherit(t, Hints{}, "", "resolve elfcheck now //clock:system", "resolve go other //go:other", "resolve_regexp elfcheck ^z_(.*)$ @z//:$1")
	demo, _ := inherit(t, top, "demo", "resolve elfcheck now :frozen", "resolve elfcheck geo::distance //geo:distance")
	for _, c := range []struct {
		hints Hints
		names []string
		want  string
	}{
		{top, []string{"now"}, "//clock:system"},
		{demo, []string{"now"}, "//demo:frozen"},
		{demo, []string{"z_crc"}, "@z//:crc"},
		{demo, []string{"_ZN3geo8distanceEl", "geo::distance"}, "//geo:distance"},
		{top, []string{"geo::distance", "other"}, ""},
		{Hints{}, []string{"now"}, ""},
	} {
		if got := c.hints.Resolve(c.names...); got != c.want {
			t.Errorf("%q: got %q, want %q", c.names, got, c.want)
		}
	}
}
