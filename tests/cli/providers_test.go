package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/tests/internal/harness"
)

// A family is code that needs one runtime. Its f(12) must be want, once the first provider is linked.
type family struct {
	compiler, flags, source, want, provider string
	// triple is set for another machine. setup may make a runtime, which is then passed as one.
	triple, setup string
}

const catches = `#include <string>
extern "C" long f(long n) { try { throw std::to_string(n); } catch (std::string &s) { return s.size(); } }`

const sums = `long f(long n) { long s = 0;
#pragma omp parallel for reduction(+:s)
for (long i = 1; i <= n; i++) s += i; return s; }`

const cleansUp = `static void done(long *p) { *(volatile long *)p = 0; } long labs(long); long (*volatile call)(long) = labs;
long f(long n) { __attribute__((cleanup(done))) long kept = n; return call(-kept); }`

var families = map[string]family{
	"integer":         {source: `long f(long n) { return ((unsigned __int128)1 << 64) / n; }`, want: "1537228672809129301", provider: "libgcc.a"},
	"half float, GCC": {source: `long f(long n) { volatile float x = n + 2037; volatile _Float16 h = x; return (float)h; }`, want: "2048", provider: "libgcc.a"},
	"half float, Clang": {
		compiler: "clang", source: `long f(long n) { volatile double x = n + 2037; volatile __fp16 h = x; return (float)h; }`,
		want: "2048", provider: "libclang_rt.builtins-x86_64.a",
	},
	"quad float": {source: `long f(long n) { volatile __float128 x = n; return x * x / 4; }`, want: "36", provider: "libgcc.a"},
	"overflow": {
		source: `__int128 __muloti4(__int128, __int128, int *); long f(long n) { int over; __muloti4((__int128)n << 100, 1L << 40, &over); return over; }`,
		want:   "1", provider: "libclang_rt.builtins-x86_64.a",
	},
	"CPU dispatch": {source: `long f(long n) { __builtin_cpu_init(); return n + !!__builtin_cpu_supports("sse2"); }`, want: "13", provider: "libgcc.a"},
	"a provider's own needs": {
		compiler: "clang", source: `long f(long n) { volatile _Complex long double a = n * n, b = n; return __real__(a / b); }`,
		want: "12", provider: "libclang_rt.builtins-x86_64.a",
	},
	"ARM EABI":        {triple: "arm-linux-gnueabihf", source: `long f(long n) { return (1ULL << 33) / n; }`, want: "715827882", provider: "libgcc.a"},
	"outline atomics": {triple: "aarch64-linux-gnu", source: `long t = 1; long f(long n) { return __atomic_add_fetch(&t, n, 5); }`, want: "13", provider: "libgcc.a"},
	"libatomic":       {source: `__int128 t = 1; long f(long n) { return __atomic_add_fetch(&t, n, 5); }`, want: "13", provider: "libatomic.so"},
	"libgcc_s":        {flags: "-fexceptions", source: cleansUp, want: "12", provider: "libgcc_s.so"},
	"LLVM's libunwind": {
		source: `int unw_getcontext(void *); long f(long n) { long context[1024]; return n + unw_getcontext(context); }`,
		want:   "12", provider: "libunwind.so",
	},
	"a patched unwinder": {
		setup:  `echo 'long __unw_depth(long n) { return n + 1; }' | gcc -xc -fPIC -c - -o own.o; ar rcs runtime.a own.o`,
		source: `long __unw_depth(long); long f(long n) { return __unw_depth(n); }`, want: "13", provider: "runtime.a",
	},
	"libstdc++":      {flags: "-xc++", source: catches, want: "2", provider: "libstdc++.so"},
	"libc++":         {compiler: "clang", flags: "-xc++ -stdlib=libc++", source: catches, want: "2", provider: "libc++.so"},
	"libm":           {source: `double cbrt(double); long f(long n) { return cbrt(n * n * n) + .5; }`, want: "12", provider: "libm.so"},
	"libmvec":        {flags: "-O3 -ffast-math", source: "#include <math.h>\nlong f(long n) { double s = 0; for (int i = 0; i < n; i++) s += exp(i); return s; }", want: "94718", provider: "libm.so"},
	"GNU OpenMP":     {flags: "-fopenmp", source: sums, want: "78", provider: "libgomp.so"},
	"LLVM OpenMP":    {compiler: "clang", flags: "-fopenmp", source: sums, want: "78", provider: "libomp.so.5"},
	"libc_nonshared": {source: `int atexit(void (*)(void)); static void done(void) {} long f(long n) { return n + atexit(done); }`, want: "12", provider: "libc_nonshared.a"},
	"Fortran": {
		flags: "-xf95 -ffree-form", want: "2", provider: "libgfortran.so",
		source: "integer(8) function f(n) bind(c)\ninteger(8), value :: n\ncharacter(9) :: s\nwrite(s, '(i0)') n\nf = len_trim(s)\nend function",
	},
}

func TestProvidersCompute(t *testing.T) {
	for name, f := range families {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			shell := func(format string, arguments ...any) {
				if err := harness.Shell(folder, fmt.Sprintf(format, arguments...)); err != nil {
					t.Fatal(err)
				}
			}
			compiler, load, arguments := cmp.Or(f.compiler, "gcc"), []string{program("load")}, []string{"f.so"}
			if f.triple != "" {
				machine, _, _ := strings.Cut(f.triple, "-")
				compiler, load = f.triple+"-gcc", []string{"qemu-" + machine, "-L", "/usr/" + f.triple, filepath.Join(folder, "load")}
				arguments = append(arguments, "--sysroot", "/usr/"+f.triple)
				shell("%s %s/tests/cli/testdata/load.c -o load", compiler, harness.Root())
			}
			if f.setup != "" {
				shell("%s", f.setup)
				arguments = append(arguments, "--runtime", "runtime.a")
			}
			if err := os.WriteFile(filepath.Join(folder, "f.c"), []byte(f.source+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			link := compiler + " -shared -nodefaultlibs f.o %s -l:libc.so.6 -o f.so"
			shell("%s -O1 -fPIC %s -c f.c -o f.o; "+link, compiler, f.flags, "")

			failures, _ := check(t, folder, arguments...)
			var providers []string
			for _, failure := range failures {
				for _, c := range append(failure.Providers[:1:1], failure.Providers[0].Needs...) {
					providers = append(providers, c.Library)
				}
			}
			if !slices.ContainsFunc(providers, func(library string) bool { return filepath.Base(library) == f.provider }) {
				t.Fatalf("the providers are %q, want %s", providers, f.provider)
			}
			shell(link, strings.Join(providers, " "))
			if failures, code := check(t, folder, arguments...); code != 0 {
				t.Errorf("with %q linked: %v", providers, failures)
			}
			if said, _ := harness.Run(exec.Command(load[0], append(load[1:], filepath.Join(folder, "f.so"), "f", "12")...)); said != f.want+"\n" {
				t.Errorf("with %q linked, f(12) is %q, want %s", providers, said, f.want)
			}
		})
	}
}
