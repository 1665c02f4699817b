package hosts

import (
	"testing"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
)

func at(name string) filetree.Path { return filetree.Path{Tree: filetree.HostFS{}, Name: name} }

func packaged(name string) *inputs.File {
	return &inputs.File{Path: at("/app/node_modules/" + name), Origin: inputs.Found, Top: at("/app")}
}

func TestVariantGroup(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"p/prebuilds/linux-x64/p.glibc.node", "p/prebuilds/darwin-x64+arm64/node.napi.node", true},
		{"p/prebuilds/linux-x64/p.node", "p/build/Release/p.node", true},
		{"@r/r-linux-x64-gnu/r.node", "@r/r-win32-x64-msvc/r.node", true},
		{".pnpm/r-linux-x64-gnu@4.1/node_modules/r-linux-x64-gnu/r.node", ".pnpm/r-darwin-arm64@4.1/node_modules/r-darwin-arm64/r.node", true},
		{"p/lib/napi-v6-linux-glibc-x64/p.node", "p/lib/napi-v6-darwin-unknown-arm64/p.node", true},
		{"p/linux/x64/tool", "p/linux/arm64/tool", true},
		{"p/linux/x64/liba.so", "p/linux/arm64/libb.so", false},
		{"p/prebuilds/linux-x64/p.node", "q/prebuilds/linux-arm64/p.node", false},
		{"p/prebuilds/linux-x64/p.node", "q/node_modules/p/prebuilds/linux-arm64/p.node", false},
		{"p/prebuilds/linux-x64/p.bare", "p/prebuilds/linux-arm64/p.node", false},
		{"p/lib/liba.so", "p/lib/liba.so", false},
	} {
		a, b := variantGroup(packaged(c.a)), variantGroup(packaged(c.b))
		if same := a != "" && a == b; same != c.same {
			t.Errorf("%s and %s: got the groups %q and %q", c.a, c.b, a, b)
		}
	}
}

func TestChoiceOfAddon(t *testing.T) {
	for name, want := range map[string]struct{ isChosen, isRequired bool }{
		"p/prebuilds/linux-x64/p.node":                      {true, true},
		"p/prebuilds/linux-x64/p.bare":                      {true, false},
		"@r/r-darwin-arm64/r.node":                          {true, true},
		"r-linux-x64-musl/r.node":                           {true, true},
		"win-ca/lib/crypt32-x64.node":                       {true, false},
		"p/binding/node-v93/p.node":                         {true, false},
		"sqlite3/build/Release/node_sqlite3.node":           {},
		".pnpm/p@1.2.3/node_modules/p/build/Release/p.node": {},
	} {
		if addon := packaged(name); isChosenByName(addon) != want.isChosen || isRequired(addon) != want.isRequired {
			t.Errorf("%s: got %v and %v, want %+v", name, isChosenByName(addon), isRequired(addon), want)
		}
	}
}

func TestNamesOtherSystem(t *testing.T) {
	for name, want := range map[string]bool{
		"p/darwin/liba.so": true, "p/Win64/a.node": true, "p/a.macosx.so": true, "p/machine/window.so": false, "p/linux/a.so": false,
	} {
		if got := NamesOtherSystem(packaged(name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
