package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"rules_elfcheck/internal/archive/archivetest"
)

// smallReader keeps a fuzzer from spending its time on members that are only large.
func smallReader(t *testing.T) *Reader {
	store := &Store{}
	t.Cleanup(store.Close)
	return &Reader{Store: store, maxBytes: 1 << 20, maxMembers: 1000}
}

// withChecksums lets a mutated tar header past its checksum.
func withChecksums(content []byte) []byte {
	content = bytes.Clone(content)
	for rest := content; len(rest) >= blockSize; rest = rest[blockSize:] {
		if hasPrefix(rest[257:], "ustar") {
			sum := 0
			copy(rest[148:156], "        ")
			for _, b := range rest[:blockSize] {
				sum += int(b)
			}
			for i := 153; i >= 148; i, sum = i-1, sum>>3 {
				rest[i] = '0' + byte(sum&7)
			}
		}
	}
	return content
}

// FuzzTar compares the members with those of archive/tar, wherever both read an archive to its end.
func FuzzTar(f *testing.F) {
	long := strings.Repeat("folder/", 20) + "tool"
	for _, format := range []tar.Format{tar.FormatUSTAR, tar.FormatGNU, tar.FormatPAX} {
		f.Add(archivetest.TarWith(func(h *tar.Header) { h.Format = format }, "a/", long+": text", "b -> a", "c => b"))
	}
	// The writer refuses the records of a sparse member, so they are spelled otherwise and then renamed.
	for _, records := range []map[string]string{
		{"gnu.sparse.major": "0", "gnu.sparse.minor": "1", "gnu.sparse.size": "600", "gnu.sparse.numblocks": "1", "gnu.sparse.map": "9,515"},
		{"gnu.sparse.major": "1", "gnu.sparse.minor": "0", "gnu.sparse.realsize": "20", "gnu.sparse.name": "real"},
	} {
		content := archivetest.TarWith(func(h *tar.Header) { h.PAXRecords = records }, "a: 1\n9\n3\n"+strings.Repeat("\x00", 506)+"end")
		f.Add(bytes.ReplaceAll(content, []byte("gnu.sparse"), []byte("GNU.sparse")))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		content = withChecksums(content)
		members, err := smallReader(t).ReadLayer(content, nil)
		if err != nil || !isTar(content) {
			return
		}
		oracle := tar.NewReader(bytes.NewReader(content))
		for _, member := range members {
			header, err := oracle.Next()
			// The two differ by design on labels, and on sparse records that state no version.
			if err != nil || header.Typeflag == 'g' || header.Typeflag == 'V' || member.Content != nil && header.Size != member.Size && bytes.Contains(content, []byte("GNU.sparse")) {
				return
			}
			if member.Content == nil {
				continue
			}
			kept, _ := member.Content.Bytes()
			whole, err := io.ReadAll(oracle)
			if err == nil && header.Typeflag != tar.TypeDir && (int64(len(whole)) != member.Size || !bytes.HasPrefix(whole, kept)) {
				t.Fatalf("%q holds %q, want %q", member.Name, kept, whole)
			}
		}
	})
}

// FuzzZip compares the members with those of archive/zip, wherever both read them.
func FuzzZip(f *testing.F) {
	f.Add(archivetest.Zip(sample...))
	f.Add(zipClaiming(zip.FileHeader{Name: "wide", CompressedSize64: 1 << 33}))
	f.Fuzz(func(t *testing.T, content []byte) {
		members, err := smallReader(t).readZip(content, "archive")
		oracle, oracleError := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		for i, member := range members {
			got, unpackError := member.Content.Bytes()
			if err != nil || unpackError != nil || oracleError != nil || len(oracle.File) != len(members) {
				continue
			}
			if stream, err := oracle.File[i].Open(); err == nil {
				if want, err := io.ReadAll(stream); err == nil && !member.Mode.IsDir() && !bytes.Equal(got, want) {
					t.Fatalf("%q holds %q, want %q", member.Name, got, want)
				}
			}
		}
	})
}

// FuzzUnpack takes any format into a tree, and reads all of that.
func FuzzUnpack(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		// These two may ask for a window that takes longer to allocate than the rest takes to run.
		if bytes.Contains(content, []byte("7zXZ")) || bytes.Contains(content, []byte("\xb5\x2f\xfd")) {
			return
		}
		if opened, err := smallReader(t).Read("a.jar", withChecksums(content)); err == nil {
			if tree, err := opened.Unpack(nil, strings.Clone); err == nil {
				archivetest.Describe(tree)
			}
		}
		if tree, err := smallReader(t).ReadWheel("a.whl", content); err == nil {
			archivetest.Describe(tree)
		}
	})
}
