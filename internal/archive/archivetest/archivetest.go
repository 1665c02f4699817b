// Package archivetest makes small archives for tests, with the standard library's writers.
package archivetest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func write(to io.Writer, content string) {
	_, err := io.WriteString(to, content)
	must(err)
}

// parse reads "folder/", "symlink -> text", "hard link => name" or "file: content".
func parse(entry string) (header tar.Header, content string) {
	header = tar.Header{Mode: 0o755}
	var ok bool
	if header.Name, content, ok = strings.Cut(entry, ": "); ok {
		header.Size = int64(len(content))
	} else if header.Name, header.Linkname, ok = strings.Cut(entry, " -> "); ok {
		header.Typeflag = tar.TypeSymlink
	} else if header.Name, header.Linkname, ok = strings.Cut(entry, " => "); ok {
		header.Typeflag = tar.TypeLink
	}
	return header, content
}

// Tar takes entries such as "folder/", "file: content", "symlink -> text" and "hard link => name".
func Tar(entries ...string) []byte { return TarWith(func(*tar.Header) {}, entries...) }

// TarWith lets adjust change each header.
func TarWith(adjust func(*tar.Header), entries ...string) []byte {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, entry := range entries {
		header, content := parse(entry)
		adjust(&header)
		must(writer.WriteHeader(&header))
		write(writer, content)
	}
	must(writer.Close())
	return buffer.Bytes()
}

// Zip takes the entries of Tar, but for hard links.
func Zip(entries ...string) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, entry := range entries {
		parsed, content := parse(entry)
		header := &zip.FileHeader{Name: parsed.Name, Method: zip.Deflate}
		if header.SetMode(0o755); parsed.Linkname != "" {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		member, err := writer.CreateHeader(header)
		must(err)
		write(member, content+parsed.Linkname)
	}
	must(writer.Close())
	return buffer.Bytes()
}

// Gzip compresses content.
func Gzip(content []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	write(writer, string(content))
	must(writer.Close())
	return buffer.Bytes()
}

// Describe spells the files and symlinks among a tree's members as entries, joined by commas.
func Describe(tree *filetree.Unpacked) string {
	var entries []string
	filetree.Walker{
		List: tree.ListMembers,
		Link: func(link filetree.Path) {
			text, err := tree.Readlink(link.Name)
			must(err)
			entries = append(entries, path.Clean(link.Name)[1:]+" -> "+text)
		},
		Visit: func(file filetree.Path, _ bool) {
			if err := file.Use(func(content []byte) { entries = append(entries, file.Name[1:]+": "+string(content)) }); err != nil {
				entries = append(entries, err.Error())
			}
		},
	}.Walk(filetree.Path{Tree: tree, Name: "/"})
	return strings.Join(entries, ", ")
}
