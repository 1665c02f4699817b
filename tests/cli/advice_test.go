package cli_test

import (
	"cmp"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"rules_elfcheck/tests/internal/harness"
)

// adviceSources make an app that exits 0 only if it gets 42 from its library.
const adviceSources = `
echo 'int answer(void) { return 42; }' > lib.c
echo 'int answer(void); int main(void) { return answer() != 42; }' > app.c
echo 'int main(void) { return 0; }' > plain.c
`

// adviceTools starts each script.
const adviceTools = `
so() { mkdir -p "$(dirname "$1")"; ${CC:-gcc} -shared -fPIC lib.c -o "$@"; }
one() { so "${1:-lib}/libone.so.1" -Wl,-soname,libone.so.1; }
app() { ${CC:-gcc} app.c -o app "$@"; }
root() {
  mkdir -p root/{etc/ld.so.conf.d,lib64,lib/x86_64-linux-gnu}
  cp -L /lib64/ld-linux-x86-64.so.2 root/lib64; cp -L /lib/x86_64-linux-gnu/libc.so.6 root/lib/x86_64-linux-gnu
}
here='-Wl,-rpath,$ORIGIN/lib'
`

// A remedy is a failure, the advice that elfcheck must give for it, and what a user does on reading that.
type remedy struct {
	build string
	// advice is a pattern for the text. The script follow gets its first group as $ADVICE.
	advice, follow string
	// arguments are elfcheck's, and start is the real load. Both default to the file app.
	arguments, start string
}

const (
	inRoot      = "unshare -Ur chroot root /app"
	rpathAdvice = `(?s).*fix +link \S+ with (-Wl,-rpath,'[^']*')`
	relinkApp   = `eval "app lib/libone.so.1 $ADVICE"`
	goSource    = `printf 'package main\nimport "C"\n//export answer\nfunc answer() C.int { return 42 }\nfunc main() {}\n' > lib.go; `
	moveSegment = `python3 "$CASES/segment-off-its-page/phdr.py" `
)

var remedies = map[string]remedy{
	"another file name": {
		build: `so lib/libone-1.4.so -Wl,-soname,libone.so.1; app lib/libone-1.4.so $here`, advice: `(ln -s .*)`, follow: `eval "$ADVICE"`,
	},
	"another file name, in a folder of ld.so.conf": {
		build:  `root; so root/opt/libone.so.1.4 -Wl,-soname,libone.so.1; app root/opt/lib*; mv app root; echo /opt > root/etc/ld.so.conf`,
		advice: `(?s)libone\.so\.1\.4 has that SONAME.*run ldconfig`, follow: `unshare -Ur /sbin/ldconfig -r root`,
		arguments: "root/app --sysroot root", start: inRoot,
	},
	"another major version": {
		build:  `one old; app old/libone.so.1 $here; so lib/libone.so.2 -Wl,-soname,libone.so.2`,
		advice: `build app again against (libone\.so\.2)`, follow: `app "lib/$ADVICE" $here`,
	},
	"a dangling link": {
		build:  `one store; app store/libone.so.1 $here; mkdir lib; ln -s libone.so.1.4 lib/libone.so.1`,
		advice: `is a symlink to (\S+), which leads to no file`, follow: `cp store/libone.so.1 "lib/$ADVICE"`,
	},
	"a link that became text": {
		build:  `one; app lib/libone.so.1 $here; mv lib/libone.so.1{,.4}; printf libone.so.1.4 > lib/libone.so.1`,
		advice: `(ln -sf .*)`, follow: `eval "$ADVICE"`,
	},
	"ldconfig was not run": {
		build: `root; one root/opt/one; app root/opt/one/*; mv app root
			printf 'include ld.so.conf.d/*.conf\n' > root/etc/ld.so.conf; printf '# one\n/opt/one/\r\n' > root/etc/ld.so.conf.d/one.conf`,
		advice: `(?s)/opt/one, a folder of ld.so.conf.*run ldconfig`, follow: `unshare -Ur /sbin/ldconfig -r root`,
		arguments: "root/app --sysroot root", start: inRoot,
	},
	"a folder that ld.so.conf lacks": {
		build:  `root; one root/usr/local/lib; app root/usr/local/lib/*; mv app root`,
		advice: `add (\S+) to /etc/ld.so.conf, and run ldconfig`, follow: `echo "$ADVICE" > root/etc/ld.so.conf; unshare -Ur /sbin/ldconfig -r root`,
		arguments: "root/app --sysroot root", start: inRoot,
	},
	"installed for the other C library": {
		build:  `CC=musl-gcc; so lib/libz.so.1 -Wl,-soname,libz.so.1; app lib/libz.so.1 $here; rm -r lib`,
		advice: `(?s)libz.so.1 is for glibc, and the process uses musl.*a build of it for musl`, follow: `CC=musl-gcc so lib/libz.so.1`,
	},
	"built for the other C library": {
		build:  `one; app lib/libone.so.1 $here; CC=musl-gcc so lib/libone.so.1 -Wl,--no-as-needed`,
		advice: `build libone.so.1 for glibc`, follow: `one`,
	},
	"built for another machine": {
		build: `one; app lib/libone.so.1 $here; CC=aarch64-linux-gnu-gcc one`, advice: `(?s)is for aarch64.*its build for x86_64`, follow: `one`,
	},
	"make ate $O":            {build: `one; app lib/libone.so.1 -Wl,-rpath,RIGIN/lib`, advice: `"RIGIN/lib"` + rpathAdvice, follow: relinkApp},
	"the shell ate $ORIGIN":  {build: `one; app lib/libone.so.1 -Wl,-rpath,/lib`, advice: `the shell has probably` + rpathAdvice, follow: relinkApp},
	"the shell expanded $$":  {build: `one; app lib/libone.so.1 -Wl,-rpath,$$ORIGIN/lib`, advice: `what make or the shell left` + rpathAdvice, follow: relinkApp},
	"a backslash":            {build: `one; app lib/libone.so.1 '-Wl,-rpath,\$ORIGIN/lib'`, advice: `backslash` + rpathAdvice, follow: relinkApp},
	"quotes in the run path": {build: `one; app lib/libone.so.1 -Wl,-rpath,\''$ORIGIN/lib'\'`, advice: `the shell left` + rpathAdvice, follow: relinkApp},
	"no run path":            {build: `one; app lib/libone.so.1`, advice: `where no run path leads` + rpathAdvice, follow: relinkApp},
	"nothing left of $ORIGIN": {
		build:  `one bin; app bin/libone.so.1 -Wl,-rpath,:/opt; mv app bin`,
		advice: `the shell has probably` + rpathAdvice, follow: `eval "app bin/libone.so.1 $ADVICE"; mv app bin`, arguments: "bin/app", start: "bin/app",
	},
	"a relative run path": {
		build:  `one bin/lib; app bin/lib/libone.so.1 -Wl,-rpath,./lib; mv app bin`,
		advice: `relative to the working folder` + rpathAdvice, follow: `eval "app bin/lib/libone.so.1 $ADVICE"; mv app bin`, arguments: "bin/app", start: "bin/app",
	},
	"a RUNPATH that is not inherited": {
		build:  `one; so lib/libtop.so -Wl,--no-as-needed lib/libone.so.1; app -Llib -ltop $here`,
		advice: `does not serve libtop.so` + rpathAdvice, follow: `eval "so lib/libtop.so -Wl,--no-as-needed lib/libone.so.1 $ADVICE"`,
	},
	"a needed name with a slash": {
		build: `so sandbox/libone.so; app sandbox/libone.so $here; mv sandbox lib`, advice: `(patchelf --replace-needed .*)`, follow: `eval "$ADVICE"`,
	},
	"a bundled part of glibc": {
		build:  `mkdir lib; so app -Wl,--no-as-needed -l:librt.so.1 $here; cp -L "$OLD_GLIBC/lib64/librt.so.1" lib`,
		advice: `: (rm .*)`, follow: `eval "$ADVICE"`, start: `"$LOAD" ./app`,
	},
	"a bundled libc.so.6": {
		build:  `mkdir lib; gcc plain.c $here -o app; cp -L "$OLD_GLIBC/lib64/libc.so.6" lib`,
		advice: `(?s)glibc 2\.28 and the loader.*remove that copy`, follow: `rm lib/libc.so.6`,
	},
	"a Go library on musl": {
		build:  goSource + `go build -buildmode=c-shared -o libgo.so lib.go; CC=musl-gcc app -L. -lgo -Wl,-rpath,'$ORIGIN',--allow-shlib-undefined`,
		advice: `(?s)is a Go library.*run it on glibc`, follow: `app -L. -lgo -Wl,-rpath,'$ORIGIN'`,
	},
	"a Go plugin on musl": {
		build:  goSource + `CC=musl-gcc go build -buildmode=c-shared -o libgo.so lib.go; ln -s "$LOAD_MUSL" host`,
		advice: `(?s)static TLS.*run it on glibc.*linking or preloading a Go library crashes`,
		follow: `go build -buildmode=c-shared -o libgo.so lib.go; ln -sf "$LOAD" host`, arguments: "libgo.so --host host", start: "./host ./libgo.so",
	},
	"a lazily bound function": {
		build:  `one; app lib/libone.so.1 $here -Wl,-z,lazy; so lib/libone.so.1 -Danswer=renamed`,
		advice: `(?s)app will start, and die at the first call: undefined symbol answer.*link the library`, follow: `one`,
	},
	"a function that is bound at the start": {
		build: `one; app lib/libone.so.1 $here -Wl,-z,now; so lib/libone.so.1 -Danswer=renamed`, advice: `app will not load: undefined`, follow: `one`,
	},
	"no execute bit": {build: `gcc plain.c -o app; chmod 644 app`, advice: `(chmod \+x)`, follow: `$ADVICE app`},
	"a script with CRLF": {
		build:  `mkdir tools; gcc plain.c -o tools/plain; printf '#!/usr/bin/env python3\r\npass\r\n' > tools/run.py; chmod +x tools/run.py`,
		advice: `convert its line ends to LF`, follow: `sed -i 's/\r$//' tools/run.py`, arguments: "tools", start: "tools/run.py",
	},
	"a missing loader": {
		build: `gcc plain.c -Wl,--dynamic-linker=/opt/absent/ld.so -o app`, advice: `(-Wl,--dynamic-linker=[^,]*),`, follow: `gcc plain.c $ADVICE -o app`,
	},
	"a static PIE with a run path": {
		build: `gcc -static-pie plain.c $here -o app`, advice: `link it without -rpath`, follow: `gcc -static-pie plain.c -o app`,
	},
	"a segment off its p_align": {
		build:  `one; app lib/libone.so.1 $here; ` + moveSegment + `lib/libone.so.1 align`,
		advice: `(?s)off its p_align, which glibc 2\.28 refuses.*link it again`, follow: `one`, arguments: "lib/libone.so.1 --max-glibc 2.28",
		start: `"$OLD_GLIBC/lib64/ld-linux-x86-64.so.2" --list lib/libone.so.1`,
	},
	"an AArch64 library for small pages": {
		build:  `CC=aarch64-linux-gnu-gcc; so lib/libone.so -Wl,-z,max-page-size=4096; app -Llib -lone $here`,
		advice: `link it with (\S+),`, follow: `CC=aarch64-linux-gnu-gcc so lib/libone.so $ADVICE`,
		arguments: "app --sysroot /usr/aarch64-linux-gnu", start: "qemu-aarch64 -p 65536 -L /usr/aarch64-linux-gnu ./app",
	},
	"a note for x86-64-v4": {
		build: `gcc plain.c -Wl,-z,x86-64-v4 -o app`, advice: `without -z x86-64-v4`, follow: `gcc plain.c -o app`, start: "qemu-x86_64 -cpu Haswell ./app",
	},
	"only from the working folder": {
		build:  `so lib/libone.so; app lib/libone.so`,
		advice: `link the library with (\S+),`, follow: `so lib/libone.so $ADVICE; app lib/libone.so $here`, start: `cd lib; ../app`,
	},
	"a file capability": {
		build:  `one; app lib/libone.so.1 $here; unshare -Ur /sbin/setcap cap_net_raw+ep app`,
		advice: `(?s)file capability turns off.*(-Wl,-rpath,\S+), or`, follow: relinkApp + `; unshare -Ur /sbin/setcap cap_net_raw+ep app`,
		start: `unshare -U --map-user=1 ./app`,
	},
	"pthread_exit without libgcc_s": {
		build:  `root; gcc "$CASES/pthread-exit-needs-libgcc-s/exit.c" -o root/app`,
		advice: `fix +install (\S+) where`, follow: `cp -L "/lib/x86_64-linux-gnu/$ADVICE" root/lib/x86_64-linux-gnu`,
		arguments: "root/app --sysroot root", start: inRoot,
	},
	"a library that is linked twice": {
		build: `cp "$CASES"/constructed-twice/*.{cc,h} .; mkdir lib
			g++ -shared -fPIC -DUSER=first user.cc counter.cc -o lib/libfirst.so; g++ main.cc counter.cc -Llib -lfirst $here -o app`,
		advice: `as one shared library, and have both link that`,
		follow: `g++ -shared -fPIC counter.cc -o lib/libcounter.so; g++ -shared -fPIC -DUSER=first user.cc -Llib -lcounter -o lib/libfirst.so
			g++ main.cc -Llib -lfirst -lcounter $here -o app`,
	},
	"a variable that has grown": {
		build: `cp "$CASES"/copy-relocation-too-small/*.c .; mkdir lib; gcc -shared -fPIC prices.c -DCOUNT=4 -o lib/libprices.so
			gcc main.c -Llib -lprices $here -o app; gcc -shared -fPIC prices.c -DCOUNT=8 -o lib/libprices.so`,
		advice: `compile it with (\S+),`, follow: `gcc $ADVICE main.c -Llib -lprices $here -o app`,
	},
	"two variables of one name": {
		build: `echo 'int table[64] = {[63] = 42}; int answer(void) { return table[63]; }' > lib.c; one
			echo 'int table[1] = {1}, after[64] = {1};' >> app.c; app lib/libone.so.1 $here`,
		advice: `(?s)table has 256 bytes in libone.so.1, and only 4 in app.*make it static`, follow: `sed -i 's/^int table/static &/' lib.c; one`,
	},
	"two versions of a library": {
		build:  `cp "$CASES"/two-sonames-of-one-library/*.c .; sed -n '1,/^)/p' "$CASES/two-sonames-of-one-library/build.sh" > tools; . ./tools; build bin`,
		advice: `symbol versions \((\S+)\)`, follow: `. ./tools; rm -r bin; build bin $ADVICE`, arguments: "bin/main", start: "bin/main",
	},
	"two OpenMP runtimes": {
		build:  `cp "$CASES"/two-openmp-runtimes/* .; bash -e build.sh; mv libgomp-first app`,
		advice: `link all of them against one runtime`, follow: `clang -shared -fPIC -fopenmp slot.c -o libslot.so`,
	},
}

// TestAdviceWorks follows each piece of advice, and lets the real loader judge the file before and after.
func TestAdviceWorks(t *testing.T) {
	for name, r := range remedies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, variables := t.TempDir(), append(caseVariables(), "CASES="+harness.Root()+"/tests/cli/cases")
			arguments, start := strings.Fields(cmp.Or(r.arguments, "app")), cmp.Or(r.start, "./app")
			if err := harness.Shell(folder, adviceSources+adviceTools+r.build, variables...); err != nil {
				t.Fatal(err)
			}
			if harness.Shell(folder, start, variables...) == nil {
				t.Fatal("it works before the fix")
			}
			command := exec.Command(program("elfcheck"), arguments...)
			command.Dir = folder
			text, _ := harness.Run(command)
			advice := regexp.MustCompile(r.advice).FindStringSubmatch(text)
			if advice == nil {
				t.Fatalf("the text does not match %s:\n%s", r.advice, text)
			}
			t.Log(text)
			follow := adviceTools + r.follow + "\n" + start
			if err := harness.Shell(folder, follow, append(variables, "ADVICE="+advice[len(advice)-1])...); err != nil {
				t.Fatal(err)
			}
			if v := run(t, folder, arguments...); v.code != 0 || len(v.warnings) > 0 {
				t.Errorf("after the fix, elfcheck exits %d with %v %v", v.code, v.errors, v.warnings)
			}
		})
	}
}
