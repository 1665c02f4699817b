package labels

import "testing"

func withModules() *Repositories {
	mappings := map[string]map[string]string{
		"":       {"": "", "app": "", "z": "zlib~", "compiler_rt": "compiler_rt~"},
		"zlib~":  {"zlib": "zlib~", "rt": "compiler_rt~"},
		"other~": {},
	}
	return &Repositories{Mapping: func(canonical string) (map[string]string, error) { return mappings[canonical], nil }}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ text, from, want string }{
		{":a", "//p:x", "//p:a"},
		{"a", "//p:x", "//p:a"},
		{"//größe/mètre", "//p:x", "//größe/mètre:mètre"},
		{"@z", "//p:x", "@@zlib~//:z"},
		{"@z//:lib", "//p:x", "@@zlib~//:lib"},
		{"@app//q:a", "//p:x", "//q:a"},
		{"@@zlib~//:lib", "//p:x", "@@zlib~//:lib"},
		{"//q:a", "@@zlib~//p:x", "@@zlib~//q:a"},
		{"@//q:a", "@@zlib~//p:x", "//q:a"},
		{"@rt//:lib", "@@zlib~//p:x", "@@compiler_rt~//:lib"},
	} {
		if got := withModules().Resolve(c.text, Parse(c.from)).String(); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.text, c.from, got, c.want)
		}
	}
}

func TestRespell(t *testing.T) {
	for _, c := range []struct{ text, from, want string }{
		{"//p:a", "//p:x", ":a"},
		{"//q:a", "//p:x", "//q:a"},
		{"@compiler_rt//:lib", "//p:x", "@compiler_rt//:lib"},
		{"@compiler_rt//:lib", "@@zlib~//:x", "@rt//:lib"},
		{"@compiler_rt//:lib", "@@other~//:x", "@@compiler_rt~//:lib"},
		{"//cc:builtins", "@@zlib~//:x", "@@//cc:builtins"},
		{"//cc:builtins", "@no_bzlmod//:x", "@//cc:builtins"},
	} {
		if got := withModules().Respell(c.text, Parse(c.from)); got != c.want {
			t.Errorf("%s for %s: got %s, want %s", c.text, c.from, got, c.want)
		}
	}
}

func TestMeansAsksBazelOnlyAboutLookalikes(t *testing.T) {
	repositories := &Repositories{Mapping: func(string) (map[string]string, error) {
		t.Error("asked for a mapping")
		return nil, nil
	}}
	if repositories.Means("@z//:lib", Label{}, Parse("@@zlib~//:other")) || !repositories.Means("//p", Label{}, Parse("//p:p")) {
		t.Error("wrong answer")
	}
}
