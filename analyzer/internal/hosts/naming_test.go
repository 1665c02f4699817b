package hosts

import (
	"slices"
	"strings"
	"testing"
)

func TestIsNear(t *testing.T) {
	for _, c := range []struct {
		program, plugin string
		want            bool
	}{
		{"/r/opt/editor/editor", "/r/opt/editor/plugins/a.so", true},
		{"/r/usr/sbin/nginx", "/r/usr/lib/nginx/modules/a.so", true},
		{"/r/usr/bin/php8.2", "/r/usr/lib/php/20220829/a.so", true},
		{"/r/usr/bin/Xorg", "/r/usr/lib/x86_64-linux-gnu/xorg/a.so", true},
		{"/r/usr/bin/node", "/r/usr/lib/nginx/modules/a.so", false},
		{"/r/usr/lib/tool", "/r/usr/lib/nginx/a.so", false},
		{"/r/usr/bin/gzip", "/r/usr/lib/gz/a.so", false},
		{"/r/opt/edit/run", "/r/opt/editor/plugins/a.so", false},
	} {
		if got := isNear(at(c.program), at(c.plugin)); got != c.want {
			t.Errorf("%s and %s: got %v", c.program, c.plugin, got)
		}
	}
}

func TestNearestReleases(t *testing.T) {
	const programs = "/pg/14/bin/postgres /pg/15/bin/postgres /pg/15/bin/initdb"
	for plugin, want := range map[string]string{
		"/pg/14/lib/a.so":    "/pg/14/bin/postgres /pg/15/bin/initdb",
		"/pg/15/lib/a.so":    "/pg/15/bin/postgres /pg/15/bin/initdb",
		"/pg/150/lib/a.so":   programs,
		"/usr/local/pg/a.so": programs,
	} {
		var candidates []*candidate
		for program := range strings.FieldsSeq(programs) {
			candidates = append(candidates, &candidate{known: &known{path: at(program)}, nearness: nearness(at(program), at(plugin))})
		}
		var got []string
		for _, c := range nearestReleases(candidates) {
			got = append(got, c.path.Name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %q", plugin, got, want)
		}
	}
}
