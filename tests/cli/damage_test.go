package cli_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_elfcheck/tests/internal/harness"
)

// TestMutatedFiles takes damaged files through the whole product, explanations included.
func TestMutatedFiles(t *testing.T) {
	const copies = 3000
	folder := t.TempDir()
	err := harness.Shell(folder, `mkdir many; echo 'int puts(const char *), _ZN1A1fEv(void); __thread int slot;
		long PyInit_x(__int128 a, long n) { return puts("") + _ZN1A1fEv() + slot + a / n; }' |
		gcc -xc - -shared -fPIC -nodefaultlibs -lc -ftls-model=initial-exec -Wl,-rpath,'$ORIGIN',-z,noseparate-code,-z,norelro -o whole.so`)
	whole, _ := os.ReadFile(filepath.Join(folder, "whole.so"))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range copies {
		content := bytes.Clone(whole)
		for range 1 + random.IntN(8) {
			content[4+random.IntN(min(len(content), 1500+random.IntN(3)*2000)-4)] = []byte{0, 0xff, 0x80, byte(random.Uint32())}[random.IntN(4)]
		}
		if err := os.WriteFile(filepath.Join(folder, "many", fmt.Sprintf("%d.so", i)), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, flags := range [][]string{nil, {"--host", program("load-musl")}, {"--host", "/usr/bin/python3", "--max-glibc", "2.0"}} {
		output, code := harness.Run(exec.Command(program("elfcheck"), append(flags, filepath.Join(folder, "many"))...))
		if code != 2 || strings.Contains(output, "goroutine ") || !strings.Contains(output, "\nchecked 2") && !strings.Contains(output, "\nchecked 3") {
			t.Errorf("%q: exit code %d: %s", flags, code, output[max(len(output)-2000, 0):])
		}
		if strings.ContainsAny(output, "\x1b\r\x00") {
			t.Errorf("%q: a name reached the terminal unescaped", flags)
		}
	}
}
