package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_elfcheck/tests/internal/harness"
)

// runWithinLimits wants a summary from a run with few open files, whose heap never passes 256 MiB.
func runWithinLimits(t *testing.T, folder, input, summary string) {
	command := exec.Command("prlimit", "--nofile=64", program("elfcheck"), input)
	command.Dir, command.Env = folder, append(os.Environ(), "GODEBUG=gctrace=1")
	output, _ := harness.Run(command)
	if !strings.Contains(output, summary) {
		t.Errorf("want %q, got ...%s", summary, output[max(len(output)-500, 0):])
	}
	for _, collection := range regexp.MustCompile(`->(\d+)->\d+ MB`).FindAllStringSubmatch(output, -1) {
		if size, _ := strconv.Atoi(collection[1]); size > 256 {
			t.Fatalf("the heap grew to %d MiB", size)
		}
	}
}

func TestHalfAMillionFindings(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := harness.Shell(folder, `seq 100000 599999 | sed 's/.*/.quad _ZN3foo7f&Ev/; 1i .data' | gcc -xassembler - -shared -nostdlib -fuse-ld=lld -o many.so`); err != nil {
		t.Fatal(err)
	}
	runWithinLimits(t, folder, "many.so", "(500000 errors)")
}

// Linux allows a process 65,530 mappings.
func TestMoreLibrariesThanMappings(t *testing.T) {
	t.Parallel()
	const plugins, each = 1100, 60
	folder := t.TempDir()
	if err := harness.Shell(folder, `mkdir lib plugins; link() { gcc -xc /dev/null -xnone -shared -nostdlib -s -Wl,-z,noseparate-code,-z,norelro "$@"; }
		link -o leaf.so; for i in $(seq 60); do cp leaf.so libXXXX-$i.so; done
		link -o plugin.so -L. -Wl,--no-as-needed,-rpath,'$ORIGIN/../lib' $(seq -f -lXXXX-%g 60)`); err != nil {
		t.Fatal(err)
	}
	leaf, _ := os.ReadFile(filepath.Join(folder, "leaf.so"))
	plugin, _ := os.ReadFile(filepath.Join(folder, "plugin.so"))
	write := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for i := range plugins {
		number := fmt.Sprintf("%04d", i)
		write("plugins/"+number+".so", bytes.ReplaceAll(plugin, []byte("XXXX"), []byte(number)))
		for j := 1; j <= each; j++ {
			write(fmt.Sprintf("lib/lib%s-%d.so", number, j), leaf)
		}
	}
	runWithinLimits(t, folder, "plugins", "checked 1100 files: no findings")
}
