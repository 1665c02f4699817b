package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	. "rules_elfcheck/internal/archive/archivetest" //nolint:revive // The tables read better.
	"rules_elfcheck/internal/filetree"
)

func unpack(t testing.TB, name string, content []byte, base filetree.Tree) (*filetree.Unpacked, error) {
	store := &Store{}
	t.Cleanup(store.Close)
	opened, err := NewReader(store).Read(name, content)
	if err != nil {
		return nil, err
	}
	return opened.Unpack(base, func(member string) string { return name + member })
}

func compress[W io.WriteCloser](t testing.TB, content []byte, open func(io.Writer) (W, error)) []byte {
	var buffer bytes.Buffer
	writer, err := open(&buffer)
	if err == nil {
		_, err = writer.Write(content)
	}
	if err = errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func deb(members ...string) []byte {
	content := arMagic
	for _, member := range members {
		name, body, _ := strings.Cut(member, ": ")
		content += fmt.Sprintf("%-48s%-10d`\n%s%s", name, len(body), body, "\n"[:len(body)%2])
	}
	return []byte(content)
}

var (
	sample    = []string{"./opt/", "./opt/lib.so.1: \x7fELF one", "/opt/lib.so -> lib.so.1", "empty: "}
	described = "empty: , opt/lib.so -> lib.so.1, opt/lib.so.1: \x7fELF one"
)

func samples(t testing.TB) map[string][]byte {
	plain := Tar(sample...)
	return map[string][]byte{
		"a.tar":        plain,
		"a.tar.gz":     Gzip(plain),
		"pieces.tgz":   slices.Concat(Gzip(plain[:700]), Gzip(plain[700:]), make([]byte, 300)),
		"a.tar.zst":    compress(t, plain, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }),
		"a.tar.xz":     compress(t, plain, xz.NewWriter),
		"a.zip":        Zip(sample...),
		"launcher.jar": append([]byte("#!/bin/sh\nexec java -jar $0\n"), Zip(sample...)...),
		"a.deb":        deb("debian-binary: 2.0\n", "control.tar: odd", "data.tar.gz: "+string(Gzip(plain))),
	}
}

func TestEveryFormatGivesTheSameTree(t *testing.T) {
	for name, content := range samples(t) {
		if tree, err := unpack(t, name, content, nil); err != nil || Describe(tree) != described {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoCutArchivePassesForWhole(t *testing.T) {
	for name, content := range samples(t) {
		for length := range len(content) {
			if tree, err := unpack(t, name, content[:length], nil); err == nil && Describe(tree) != described && name != "pieces.tgz" {
				t.Errorf("%s cut to %d bytes gives %q", name, length, Describe(tree))
			}
		}
	}
}

func TestLongNamesAndAttributes(t *testing.T) {
	long := strings.Repeat("folder/", 30) + "tool"
	for _, format := range []tar.Format{tar.FormatGNU, tar.FormatPAX} {
		tree, err := unpack(t, "a.tar", TarWith(func(h *tar.Header) {
			if h.Format, h.Mode, h.Uid = format, 0o4750, 1<<22; format == tar.FormatPAX {
				h.PAXRecords = map[string]string{"SCHILY.xattr.security.capability": "\x01\x00\n"}
			}
		}, long+": text", "link -> "+long, "hard => "+long), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"link", "hard"} {
			info, err := tree.Stat(name)
			members := tree.Members(name)
			if err != nil || info.Perm != fs.ModeSetuid|0o750 || info.Size != 4 || members[len(members)-1].UID != 1<<22 ||
				tree.HasCapability(name) != (format == tar.FormatPAX) {
				t.Errorf("%v, %s: got %+v, %v", format, name, info, err)
			}
		}
	}
}

// claiming returns the header of a tar member, without the content that it promises.
func claiming(size int64) []byte {
	var buffer bytes.Buffer
	_ = tar.NewWriter(&buffer).WriteHeader(&tar.Header{Name: "big", Size: size})
	return buffer.Bytes()
}

func zipClaiming(header zip.FileHeader) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	_, _ = writer.CreateRaw(&header)
	_ = writer.Close()
	return buffer.Bytes()
}

func flipped(content []byte, at int) []byte {
	content = slices.Clone(content)
	content[(at+len(content))%len(content)] ^= 0xff
	return content
}

func TestRefusals(t *testing.T) {
	for want, content := range map[string][]byte{
		"it is empty":                             nil,
		"Git LFS pointer":                         []byte("version https://git-lfs.github.com/spec/v1\n"),
		"holds no tar, zip or deb":                Gzip(bytes.Repeat([]byte("text"), 200)),
		"a tar header is not valid":               flipped(Tar("a: 1", "b: 2"), 1030),
		"invalid checksum":                        flipped(Gzip(Tar(sample...)), -6),
		`"../up" leaves the archive`:              Tar("a/../../up: 1"),
		`"../out" leaves the archive`:             Zip("../out: 1"),
		"which is no earlier file":                Tar("shadow => /etc/passwd"),
		"too many levels of symbolic links":       Tar("a -> a", "a/b: 1"),
		"it has no data.tar":                      deb("debian-binary: 2.0\n"),
		"unpacks to more than the limit of 64 Gi": Gzip(claiming(MaxBytes + 1)),
		"more than the limit of 64 GiB":           zipClaiming(zip.FileHeader{Name: "big", UncompressedSize64: 1 << 63}),
		"longer than the limit of 4096":           Tar(strings.Repeat("a/", 3000) + "b: 1"),
	} {
		if _, err := unpack(t, "a", content, filetree.HostFS{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMembersAreCountedAcrossArchives(t *testing.T) {
	for _, content := range [][]byte{Tar("a: 1", "b: 2"), Zip("a: 1", "b: 2")} {
		reader := &Reader{Store: &Store{}, maxBytes: MaxBytes, maxMembers: 3}
		_, first := reader.Read("a", content)
		if _, second := reader.Read("a", content); first != nil || !errors.As(second, new(LimitError)) {
			t.Errorf("got %v, and then %v", first, second)
		}
	}
}

func TestAMemberThatDoesNotUnpackSaysWhy(t *testing.T) {
	for want, content := range map[string][]byte{
		"encrypted":                   zipClaiming(zip.FileHeader{Name: "a.so", Flags: 1}),
		"method, 9, is not supported": zipClaiming(zip.FileHeader{Name: "a.so", Method: 9}),
		"checksum":                    zipClaiming(zip.FileHeader{Name: "a.so", CRC32: 1}),
	} {
		tree, err := unpack(t, "a.zip", content, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, headError := tree.Head("a.so", make([]byte, 4))
		_, mapError := tree.Map("a.so")
		for _, err := range []error{headError, mapError} {
			if !errors.As(err, new(*MemberError)) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestUnpackingOverABase(t *testing.T) {
	base, err := unpack(t, "base", Tar("lib -> usr/lib", "lib64 -> usr/lib", "usr/lib/libc.so: c", "usr/lib/old.so: old", "etc/choice -> /opt/new.so"), nil)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := unpack(t, "a.tar", Tar("lib/", "lib/old.so: new", "lib64 -> elsewhere", "opt/new.so: mine", "opt/up -> ../../../lib/libc.so"), base)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, content, shown string }{
		{"/usr/lib/old.so", "new", "a.tar/lib/old.so"},
		{"/lib64/libc.so", "c", "base/lib64/libc.so"},
		{"/etc/choice", "mine", "base/etc/choice"},
		{"/opt/up", "c", "a.tar/opt/up"},
		{"/opt/absent", "", "a.tar/opt/absent"},
		{"/usr/lib/absent", "", "base/usr/lib/absent"},
	} {
		if mapping, _ := tree.Map(c.name); string(mapping.Bytes) != c.content || tree.Display(c.name) != c.shown {
			t.Errorf("%s holds %q and shows as %s", c.name, mapping.Bytes, tree.Display(c.name))
		}
	}
	if entries, _ := tree.List("/lib"); fmt.Sprint(entries) != fmt.Sprint([]filetree.Entry{{Name: "libc.so"}, {Name: "old.so"}}) {
		t.Errorf("/lib lists %v", entries)
	}
	if got := Describe(tree); got != "opt/new.so: mine, opt/up -> ../../../lib/libc.so, usr/lib/old.so: new" {
		t.Errorf("the members are %s", got)
	}
}

func TestALayersWhiteoutsHideTheBase(t *testing.T) {
	base, _ := unpack(t, "base", Tar("lib/a.so: 1", "lib/b.so: 2", "opt/c: 3", "srv/d: 4"), nil)
	tree, err := unpack(t, "layer.tar", Tar("lib/.wh.a.so: ", "opt/e: 5", "opt/.wh..wh..opq: ", ".wh.srv: ", "srv/"), base)
	if err != nil {
		t.Fatal(err)
	}
	var left []string
	for _, file := range filetree.Glob(filetree.Path{Tree: tree, Name: "/"}, "*/*") {
		left = append(left, file.Name)
	}
	if _, err := tree.Stat("/lib/a.so"); err == nil || fmt.Sprint(left) != "[/lib/b.so /opt/e]" || Describe(tree) != "opt/e: 5" {
		t.Errorf("%v are left, of which its own are %q", left, Describe(tree))
	}
}

func TestStripTopFolder(t *testing.T) {
	for entries, want := range map[string]string{
		"./, root/, root/lib/a: 1, root/b => root/lib/a": "b: 1, lib/a: 1",
		"usr/lib/a: 1":    "usr/lib/a: 1",
		"root/a: 1, b: 2": "b: 2, root/a: 1",
		"a: 1":            "a: 1",
	} {
		opened, _ := NewReader(&Store{}).Read("a.tar", Tar(strings.Split(entries, ", ")...))
		opened.StripTopFolder()
		if tree, err := opened.Unpack(nil, path.Clean); err != nil || Describe(tree) != want {
			t.Errorf("%q: %v", entries, err)
		}
	}
}

func TestOnlyWhatACheckReadsIsKept(t *testing.T) {
	rest := strings.Repeat("x", 1<<20)
	tree, err := unpack(t, "a.tgz", Gzip(Tar("program: \x7fELF\x00"+rest, "text: "+rest, "weights: \x00"+rest, "after: end")), nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"program": len(rest) + 5, "text": len(rest), "weights": HeadSize, "after": 3} {
		if mapping, _ := tree.Map(name); len(mapping.Bytes) != want || want > HeadSize && !bytes.HasSuffix(mapping.Bytes, []byte(rest)) {
			t.Errorf("%s has %d bytes, want %d", name, len(mapping.Bytes), want)
		}
	}
}

func TestManyMembersShareOneMappingAndLeaveNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var entries []string
	for i := range 200 {
		entries = append(entries, fmt.Sprintf("p/%d.so: %-200000d", i, i))
	}
	store := &Store{}
	defer store.Close()
	tree, err := NewReader(store).ReadWheel("a.whl", Zip(entries...))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name, want, _ := strings.Cut(entry, ": ")
		if mapping, err := tree.Map(path.Join(wheelSite, name)); string(mapping.Bytes) != want {
			t.Fatalf("%s differs: %v", name, err)
		}
	}
	if left, _ := os.ReadDir(folder); store.onHeap > heapBudget || len(store.regions) != 1 || len(left) > 0 {
		t.Errorf("%d bytes on the heap, %d mappings, and the files %v", store.onHeap, len(store.regions), left)
	}
}

func TestTheTemporaryFolderIsNamed(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("TMPDIR", absent)
	if _, err := unpack(t, "small.tgz", Gzip(Tar(sample...)), nil); err != nil {
		t.Errorf("a small archive needs no temporary file, but: %v", err)
	}
	_, err := unpack(t, "large.tgz", Gzip(Tar("a: "+strings.Repeat("x", 1<<20))), nil)
	if err == nil || !strings.Contains(err.Error(), "temporary folder "+absent) || strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}
