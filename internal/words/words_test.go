package words

import (
	"os/exec"
	"path"
	"testing"
)

var awkward = []string{
	"plain", "", "a b", "é", "it's", "a\t'; echo ran; '", "$(echo ran)", "`echo ran`", "a\nb", `back\slash`, "-\x1b[2J%s!",
	"\xff\"", "~", "#", "*", "operator[]", "[", "{a,b}", "\u202e",
}

func TestShellWordStaysOneWordWhenPrinted(t *testing.T) {
	for _, name := range awkward {
		command := Printable("printf '<%s>' " + ShellWord(name))
		if got, err := exec.Command("sh", "-c", command).Output(); err != nil || string(got) != "<"+name+">" {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
	}
}

func TestGlobFitsItsName(t *testing.T) {
	for _, name := range awkward {
		glob := Glob(name)
		fits, err := path.Match(glob, name)
		if fitsOther, _ := path.Match(glob, "other"); !fits || err != nil || fitsOther || Printable(glob) != glob {
			t.Errorf("%q: got %q, %v", name, glob, err)
		}
	}
}
