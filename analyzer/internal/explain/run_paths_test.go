package explain

import "testing"

func TestRepair(t *testing.T) {
	for _, c := range []struct {
		entry, rest string
		isCertain   bool
	}{
		{"RIGIN", "", true},
		{"RIGIN/../lib", "/../lib", true},
		{`\$ORIGIN/lib`, "/lib", true},
		{`\/../lib`, "/../lib", true},
		{"$$ORIGIN/lib", "/lib", true},
		{"4242ORIGIN/lib", "/lib", true},
		{"'${ORIGIN}/lib'", "/lib", true},
		{"$(ORIGIN)/lib", "/lib", true},
		{"/../lib", "/../lib", false},
		{"", "", false},
		{".", "", false},
		{"original/lib", "/original/lib", false},
	} {
		if rest, _, isCertain := repair(c.entry); rest != c.rest || isCertain != c.isCertain {
			t.Errorf("%q gives %q and %v, want %q and %v", c.entry, rest, isCertain, c.rest, c.isCertain)
		}
	}
}
