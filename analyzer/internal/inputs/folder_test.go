package inputs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/internal/filetree"
)

// lay makes files. An entry that is written NAME* is executable, and NAME>TARGET is a symlink.
func lay(t *testing.T, entries string) string {
	top := t.TempDir()
	for entry := range strings.FieldsSeq(entries) {
		name, target, isLink := strings.Cut(entry, ">")
		name = filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, name)
		} else if command, isCommand := strings.CutSuffix(name, "*"); err == nil && isCommand {
			err = os.WriteFile(command, nil, 0o755)
		} else if err == nil {
			err = os.WriteFile(name, nil, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func TestScan(t *testing.T) {
	const loader = "ld-linux-x86-64.so.2"
	for name, c := range map[string]struct {
		entries, exclude string
		// want has the files below scan/. One that cannot be followed ends in !, and one of a root in @ and its name there.
		want string
	}{
		"sources are not opened":       {"scan/a.c scan/a.so scan/tool", "", "a.so tool"},
		"an alias is not repeated":     {"scan/libz.so.1 scan/libz.so>libz.so.1", "", "libz.so.1"},
		"a link to another folder":     {"scan/a/libz.so scan/b/libz.so>../a/libz.so", "", "a/libz.so b/libz.so"},
		"a linked folder outside":      {"store/libz.so scan/lib>../store", "", "lib/libz.so"},
		"a linked folder inside":       {"scan/lib/libz.so scan/lib64>lib", "", "lib/libz.so"},
		"two links to one folder":      {"store/libz.so scan/a>../store scan/b>../store", "", "a/libz.so"},
		"a loop outside":               {"store/libz.so store/self>. store/back>../scan scan/lib>../store", "", "lib/libz.so"},
		"a link around the scan":       {"other.so scan/up>..", "", "up!"},
		"dangling links":               {"scan/libz.so>gone scan/bin/a.b>gone scan/plugins>gone scan/etc/mtab>gone scan/a.conf>gone", "", "bin/a.b! libz.so! plugins!"},
		"the kernel's folders":         {"scan/etc/a scan/proc/b scan/dev/c scan/src/dev/d", "", "etc/a src/dev/d"},
		"excluded by name":             {"scan/a/tests/x.so scan/a/y.so scan/z.node", "tests *.node", "a/y.so"},
		"excluded by path":             {"scan/a/b/x.so scan/b/y.so scan/c/d/z.so", "a/b/ **/d/*", "b/y.so"},
		"not by a folder above":        {"scan/x.so", "*scan*", "x.so"},
		"a root":                       {"scan/lib64/" + loader + " scan/bin/sh", "", "bin/sh@/bin/sh lib64/" + loader + "@/lib64/" + loader},
		"a root within":                {"scan/tool scan/r/lib/ld-musl-x86_64.so.1", "", "r/lib/ld-musl-x86_64.so.1@/lib/ld-musl-x86_64.so.1 tool"},
		"a root with merged usr":       {"scan/lib64>usr/lib64 scan/usr/lib64/" + loader, "", "usr/lib64/" + loader + "@/usr/lib64/" + loader},
		"a root's absolute link":       {"scan/lib/ld.so.1 scan/bin/a>/opt/a scan/opt/a", "", "bin/a@/bin/a lib/ld.so.1@/lib/ld.so.1 opt/a@/opt/a"},
		"a root without /lib64":        {"scan/etc/a.txt scan/usr/lib64/" + loader, "", "usr/lib64/" + loader + "@/usr/lib64/" + loader},
		"a loader with no link":        {"scan/etc/a.txt scan/usr/a scan/lib/" + loader, "", "lib/" + loader + "@/lib/" + loader + " usr/a@/usr/a"},
		"a loader in no system folder": {"scan/etc/a.txt scan/usr/a scan/opt/" + loader, "", "opt/" + loader + " usr/a"},
		"** for no folder":             {"scan/a/x.so scan/a/b/x.so scan/x.so", "a/**/x.so", "x.so"},
		"sources that may be run":      {"scan/a/run.py* scan/a/module.py scan/a/run.js* scan/node_modules/p/a.js* scan/node_modules/p/bin/b.js*", "", "a/run.js a/run.py node_modules/p/bin/b.js"},
		"archives further down":        {"scan/a/b.tar.gz scan/a/c-1-cp311-abi3-linux_x86_64.whl scan/a/d-1-py3-none-any.whl scan/share/e.deb", "", "a/b.tar.gz! a/c-1-cp311-abi3-linux_x86_64.whl! a/d-1-py3-none-any.whl share/e.deb"},
		"a loader that is bundled":     {"scan/lib/" + loader, "", "lib/" + loader},
	} {
		scan := filepath.Join(lay(t, c.entries), "scan")
		request := &Request{Root: filetree.HostFS{}, Exclude: strings.Fields(c.exclude), Inputs: []Input{{Path: filetree.Path{Tree: filetree.HostFS{}, Name: scan}}}}
		var got []string
		for _, file := range Expand(request).Files {
			described := strings.TrimPrefix(file.Path.String(), scan+"/")
			if file.Err != nil {
				described += "!"
			}
			if inRoot := file.PathInRoot(); inRoot != "" {
				described += "@" + inRoot
			}
			got = append(got, described)
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
