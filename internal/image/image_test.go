package image

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_elfcheck/internal/archive"
	. "rules_elfcheck/internal/archive/archivetest" //nolint:revive // The tables read better.
)

type object = map[string]any

// A layout collects the entries of an OCI archive.
type layout []string

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func encode(value any) []byte {
	content, _ := json.Marshal(value)
	return content
}

func (l *layout) blob(content []byte) object {
	*l = append(*l, "blobs/sha256/"+digestOf(content)[len("sha256:"):]+": "+string(content))
	return object{"digest": digestOf(content), "size": len(content)}
}

func (l *layout) manifest(config object, layers ...[]byte) object {
	var described []object
	for _, layer := range layers {
		described = append(described, l.blob(layer))
	}
	return l.blob(encode(object{"config": l.blob(encode(config)), "layers": described}))
}

func (l *layout) index(manifests ...object) []string {
	return append(*l, "oci-layout: {}", "index.json: "+string(encode(object{"manifests": manifests})))
}

func read(t testing.TB, entries []string) ([]*Image, error) {
	return readArchive(t, Gzip(Tar(entries...)))
}

func readArchive(t testing.TB, content []byte) ([]*Image, error) {
	store := &archive.Store{}
	t.Cleanup(store.Close)
	reader := archive.NewReader(store)
	opened, err := reader.Read("a.tar", content)
	if err != nil {
		return nil, err
	}
	top, ok := TopOf(opened)
	if !ok {
		t.Fatal("it is not taken for an image")
	}
	return Read(reader, Source{Top: top, Name: "a"})
}

func build(t testing.TB, config Config, layers ...[]byte) *Image {
	var l layout
	images, err := read(t, l.index(l.manifest(object{"os": "linux", "architecture": "amd64", "config": config}, layers...)))
	if err != nil {
		t.Fatal(err)
	}
	return images[0]
}

func TestLayersApplyAsSpecified(t *testing.T) {
	base := Gzip(Tar("lib -> usr/lib", "usr/lib/a: 1", "usr/lib/sub/b: 2"))
	const all = "lib -> usr/lib, usr/lib/a: 1, usr/lib/sub/b: 2"
	for _, c := range []struct{ layer, want, removal string }{
		{"usr/lib/.wh.a: ", "lib -> usr/lib, usr/lib/sub/b: 2", "deleted /usr/lib/a"},
		{"lib/.wh.a: ", "lib -> usr/lib, usr/lib/sub/b: 2", "deleted /usr/lib/a"},
		{".wh.lib: ", "usr/lib/a: 1, usr/lib/sub/b: 2", "deleted /lib"},
		{"usr/lib/a: new, usr/lib/.wh.a: ", "lib -> usr/lib, usr/lib/a: new, usr/lib/sub/b: 2", ""},
		{"usr/lib/.wh.a: , usr/lib/a: new", "lib -> usr/lib, usr/lib/a: new, usr/lib/sub/b: 2", ""},
		{"usr/lib/sub/c: 3, usr/lib/.wh..wh..opq: ", "lib -> usr/lib, usr/lib/sub/c: 3", "deleted /usr/lib/a"},
		{"usr/lib/.wh..wh..opq: , usr/lib/sub/c: 3", "lib -> usr/lib, usr/lib/sub/c: 3", "deleted /usr/lib/a"},
		{"usr/lib/c: 3, .wh.usr: ", "lib -> usr/lib, usr/lib/c: 3", "deleted /usr/lib/a"},
		{".wh..wh..opq: ", "", "deleted /lib"},
		{"lib/, lib/.wh..wh..opq: , lib/c: 3", "lib/c: 3, usr/lib/a: 1, usr/lib/sub/b: 2", "replaced the symlink /lib with a folder"},
		{"usr/lib -> /opt", "lib -> usr/lib, usr/lib -> /opt", "replaced the folder /usr/lib with a symlink"},
		{"lib -> opt", "lib -> opt, usr/lib/a: 1, usr/lib/sub/b: 2", "made the symlink /lib lead elsewhere"},
		{"usr/, usr/lib/, .wh.absent: , .wh.: , usr/.wh...: ", all, ""},
		{"z => usr/lib/a, usr/lib/a: new", "lib -> usr/lib, usr/lib/a: new, usr/lib/sub/b: 2, z: 1", ""},
		{"../../z: 3", all + ", z: 3", ""},
		{"up -> ../.., up/z: 3", "lib -> usr/lib, up -> ../.., usr/lib/a: 1, usr/lib/sub/b: 2, z: 3", ""},
	} {
		image := build(t, Config{}, base, Tar(strings.Split(c.layer, ", ")...), Tar())
		removal := image.Removal("/lib/a")
		if got := Describe(image.Tree); got != c.want || !strings.HasSuffix(removal, c.removal) || strings.HasPrefix(removal, "layer 2 of 3") != (c.removal != "") {
			t.Errorf("%q gives %q and %q", c.layer, got, removal)
		}
	}
}

func TestALayerMayLackPaddingAndEnd(t *testing.T) {
	for _, layer := range [][]byte{Tar("a: 1")[:513], Gzip(Tar("a: 1")[:513])} {
		if got := Describe(build(t, Config{}, layer).Tree); got != "a: 1" {
			t.Errorf("got %q", got)
		}
	}
}

func saved(layers []byte, diffID string) []string {
	config := encode(object{"os": "linux", "rootfs": object{"diff_ids": []string{diffID, diffID}}})
	name := digestOf(config)[len("sha256:"):] + ".json"
	return []string{
		"one/layer.tar: " + string(layers), "two/layer.tar -> ../one/layer.tar", name + ": " + string(config), "repositories: {}",
		"manifest.json: " + string(encode([]object{{"Config": name, "Layers": []string{"one/layer.tar", "two/layer.tar"}}})),
	}
}

func TestSources(t *testing.T) {
	layer := Tar("a: 1")
	on := func(l *layout, os, architecture string) object {
		return l.manifest(object{"os": os, "architecture": architecture}, layer)
	}
	absent := object{"digest": digestOf(nil)}
	edit := func(entries []string, index int, change func(string) string) []string {
		entries[index] = change(entries[index])
		return entries
	}
	for want, entries := range map[string]func(l *layout) []string{
		"a[linux/amd64] a[linux/arm64]": func(l *layout) []string {
			nested := l.blob(encode(object{"manifests": []object{on(l, "linux", "amd64"), on(l, "windows", "amd64"), on(l, "linux", "arm64")}}))
			return l.index(nested, nested, l.manifest(object{"os": "unknown"}, []byte("{}")))
		},
		"a": func(l *layout) []string {
			return append(l.index(l.blob(encode(object{"manifests": []object{absent, on(l, "linux", "amd64")}}))), "manifest.json: []")
		},
		"a ":                       func(*layout) []string { return saved(Gzip(layer), digestOf(layer)) },
		"layer.tar has the wrong":  func(*layout) []string { return saved(layer[:1024], digestOf(layer)) },
		"manifest.json is missing": func(*layout) []string { return saved(layer, digestOf(layer))[:4] },
		"leaves the image":         func(*layout) []string { return []string{`manifest.json: [{"Config": "../outside"}]`} },
		"no image for Linux":       func(l *layout) []string { return l.index(on(l, "windows", "amd64")) },
		"b855 is missing":          func(l *layout) []string { return l.index(on(l, "linux", "amd64"), absent) },
		" is missing":              func(l *layout) []string { return l.index(on(l, "linux", "amd64"))[1:] },
		"is not a digest":          func(l *layout) []string { return l.index(object{"digest": "sha256:../../outside"}) },
		"index.json is not valid":  func(*layout) []string { return []string{"oci-layout: {}", "index.json: {"} },
		"is cut short: it has 1024 bytes": func(l *layout) []string {
			return edit(l.index(on(l, "linux", "amd64")), 0, func(blob string) string { return blob[:len(blob)-1024] })
		},
		"has the wrong digest": func(l *layout) []string {
			return edit(l.index(on(l, "linux", "amd64")), 0, func(blob string) string { return strings.Replace(blob, "1\x00\x00\x00\x00", "2\x00\x00\x00\x00", 1) })
		},
		"limit of 1000 layers": func(l *layout) []string {
			return l.index(l.blob(encode(object{"config": absent, "layers": slices.Repeat([]object{absent}, MaxLayers+1)})))
		},
		"nest deeper than the limit": func(l *layout) []string {
			top := on(l, "linux", "amd64")
			for range archive.MaxNesting + 1 {
				top = l.blob(encode(object{"manifests": []object{top}}))
			}
			return l.index(top)
		},
	} {
		images, err := read(t, entries(&layout{}))
		var names []string
		for _, image := range images {
			if names = append(names, image.Name); Describe(image.Tree) != "a: 1" {
				t.Errorf("%s holds %s", image.Name, Describe(image.Tree))
			}
		}
		isName := strings.HasPrefix(want, "a")
		if isName && strings.Join(names, " ") != strings.TrimSpace(want) || !isName && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %q and %v, want %q", names, err, want)
		}
	}
}

// program is the least that passes for a static executable of a machine.
func program(machine byte) string {
	content := make([]byte, 64+56)
	copy(content, "\x7fELF\x02\x01\x01")
	content[16], content[18], content[20], content[32], content[52], content[54], content[56], content[64] = 2, machine, 1, 64, 64, 56, 1, 1
	return string(content)
}

func TestStart(t *testing.T) {
	const amd64, arm64 = 62, 183
	layer := TarWith(func(h *tar.Header) {
		if strings.Contains(h.Name, "private") {
			h.Mode, h.Uid, h.Gid = 0o750, 7, 8
		}
	}, "bin/sh: "+program(amd64), "sbin/tini: "+program(amd64), "srv/app: "+program(amd64), "srv/arm: "+program(arm64), "srv/cut: \x7fELF",
		"srv/entry: #!/bin/sh\n", "srv/bare: exit\n", "srv/private: "+program(amd64), "private/", "private/app: "+program(amd64), "srv/gone: "+program(amd64),
		"etc/passwd: ann:x:5:5::/:\nbob:x:6:6::/:\n", "etc/group: staff:x:8:bob\n")
	for _, c := range []struct {
		Config
		programs, failure string
		isScripted        bool
	}{
		{Config: Config{}},
		{Entrypoint: []string{""}, Cmd: []string{"./app"}, WorkingDir: "/srv", programs: "app"},
		{Cmd: []string{"app"}, Env: []string{"PATH=/bin", "PATH=/srv"}, WorkingDir: "/absent", programs: "app"},
		{Cmd: []string{"app"}, failure: "no folder of PATH"},
		{Cmd: []string{"/srv/gone"}, failure: "deleted /srv/gone"},
		{Cmd: []string{"/srv/app"}, WorkingDir: "/srv/app", failure: "is no folder"},
		{Cmd: []string{"/srv/arm"}, programs: "arm", failure: "is for aarch64"},
		{Cmd: []string{"/srv/cut"}, programs: "cut", failure: "damaged"},
		{Entrypoint: []string{"/srv/entry"}, Cmd: []string{"absent"}, programs: "sh", isScripted: true},
		{Entrypoint: []string{"tini", "--"}, Cmd: []string{"sh", "-c", "exec /srv/app -v"}, programs: "tini sh app"},
		{Cmd: []string{"sh", "-c", "/srv/absent"}, programs: "sh", failure: "there is no"},
		{Cmd: []string{"sh", "-c", "/srv/bare"}, programs: "sh", isScripted: true},
		{Cmd: []string{"sh", "-c", "exit 0"}, programs: "sh", isScripted: true},
		{Cmd: []string{"sh", "-c", "/srv/absent || true"}, programs: "sh", isScripted: true},
		{Cmd: []string{"/srv/private"}, User: "ann", programs: "private", failure: "may not execute"},
		{Cmd: []string{"/private/app"}, User: "9", programs: "app", failure: "may not enter"},
		{Cmd: []string{"/srv/private"}, User: "bob", programs: "private"},
		{Cmd: []string{"/srv/private"}, User: "9:staff", programs: "private"},
		{Cmd: []string{"/srv/private"}, User: "7", programs: "private"},
		{Cmd: []string{"/srv/app"}, User: "cid", programs: "app", failure: "is not in"},
	} {
		command := build(t, c.Config, layer, Tar("srv/.wh.gone: ")).Start()
		var programs []string
		for _, each := range command.Programs {
			programs = append(programs, each.Base())
		}
		failure := ""
		if command.Failure != nil {
			failure = command.Failure.Reason + command.Removal
		}
		if strings.Join(programs, " ") != c.programs || command.IsScripted != c.isScripted || !strings.Contains(failure, c.failure) || (failure == "") != (c.failure == "") {
			t.Errorf("%+v starts %q, scripted: %v, and fails with %q", c.Config, programs, command.IsScripted, failure)
		}
	}
}

func TestOwner(t *testing.T) {
	image := build(t, Config{}, Tar(
		"bin -> usr/bin", "usr/bin/a: ", "usr/bin/b: ", "usr/bin/c: ", "usr/bin/d: ", "opt/a: ",
		"var/lib/dpkg/info/one:amd64.list: /bin\n/bin/a\n/bin/d\n", "var/lib/dpkg/status.d/two.md5sums: 0f  usr/bin/b\n",
		"lib/apk/db/installed: P:other\nF:etc\nR:c\n\nP:three\nF:usr/bin\nR:c\n",
	), Tar("usr/bin/d: mine"))
	for name, want := range map[string]string{"/usr/bin/a": "one", "/bin/b": "two", "/usr/bin/c": "three", "/usr/bin/d": "", "/opt/a": ""} {
		if got := image.Owner(name); got != want {
			t.Errorf("%s belongs to %q, want %q", name, got, want)
		}
	}
}

// FuzzImage gives any description and any entries the right digests, and reads all that comes of them.
func FuzzImage(f *testing.F) {
	f.Add(`{"config": {"Cmd": ["sh", "-c", "a"], "User": "a:b", "WorkingDir": "lib"}, "history": [{}, {}]}`, `{"manifests": [{}]}`,
		"lib -> usr/lib,usr/lib/a: 1,bin/sh: #!a,etc/passwd: a:x:1:1,lib/apk/db/installed: P:a\nF:lib\nR:a", "lib/,usr/.wh..wh..opq: ,b => bin/sh,.wh.etc: ")
	f.Fuzz(func(t *testing.T, config, manifest, first, second string) {
		read := func(t *testing.T, entries []string) ([]*Image, error) { return readArchive(t, Tar(entries...)) }
		var l layout
		var layers []object
		for _, entries := range []string{first, second} {
			func() {
				defer func() { _ = recover() }() // The writer refuses some names.
				layers = append(layers, l.blob(Tar(strings.Split(entries, ",")...)))
			}()
		}
		images, _ := read(t, l.index(l.blob(encode(object{"config": l.blob([]byte(config)), "layers": layers}))))
		for _, image := range images {
			Describe(image.Tree)
			image.Start()
			image.Owner("/lib/a")
			image.Removal(append(image.Tree.Find("a"), "/lib/a")...)
		}
		_, _ = read(t, l.index(l.blob([]byte(manifest))))
		_, _ = read(t, []string{`manifest.json: [{"Config": "c"}, ` + manifest + "]", "c: " + config})
	})
}
