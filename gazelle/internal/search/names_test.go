package search

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for symbol, want := range map[string]string{
		"clock_now":                     "clock_now, clock_now, ",
		"_ZN6screen9to_pixelsEl":        "screen::to_pixels, to_pixels, screen",
		"_ZNK4GridIlE4snapEl":           "Grid::snap, snap, Grid",
		"_ZTVN6shapes6CircleE":          "vtable for shapes::Circle, Circle, shapes",
		"_ZN3FooD1Ev":                   "Foo::~Foo, Foo, Foo",
		"_ZN3FooclEi":                   "Foo::operator(), operator, Foo",
		"_ZThn8_N3Foo3barEv":            "non-virtual thunk to Foo::bar(), bar, Foo",
		"_ZN2ns4nameB5cxx11Ev":          "ns::name, name, ns",
		strings.Repeat("x", 70) + "end": "..." + strings.Repeat("x", 57) + "end, " + strings.Repeat("x", 70) + "end, ",
	} {
		name, qualifier := spelling(symbol)
		if got := strings.Join([]string{shortName(symbol), name, qualifier}, ", "); got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]mention{
		"int f(void) { return 1; }":                               prominent,
		"namespace a {\r\nint\r\nB::f (int) const\r\n{ }\r\n}":    prominent,
		`extern "C" { struct s *f(void) { } }`:                    prominent,
		"const int f = 1;":                                        prominent,
		"DEFINE_FLAG(f, 1);":                                      prominent,
		"template int f(long);":                                   prominent,
		"int g(void) { char c = '{'; /* { */ } // {\nint f() { }": prominent,
		"BEGIN() namespace a { int f() { } }":                     prominent,
		"int f(void);":                                            inPassing,
		"extern int f;":                                           inPassing,
		"int g(void) { if (1) { } return f(); }":                  inPassing,
		`int ff; const char *s = "f"; /* f`:                       absent,
	} {
		if got := scanMentions([]byte(text), set{"f": true})["f"]; got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
