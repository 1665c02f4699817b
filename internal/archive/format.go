// Package archive reads tar, zip and deb archives, wheels and the layers of images. It writes
// nothing but one unlinked temporary file, and what is not compressed is read in place.
package archive

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// HeadSize is how much of a file Recognizes needs.
const HeadSize = blockSize

var (
	tarSuffixes = []string{".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst", ".tar.xz", ".txz", ".tar.bz2", ".tbz2"}
	jarSuffixes = []string{".jar", ".war", ".ear"}
	suffixes    = slices.Concat(tarSuffixes, jarSuffixes, []string{".zip", ".whl", ".deb"})
)

func hasSuffix(name string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool {
		return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
	})
}

// HasName reports whether a file is named like an archive.
func HasName(name string) bool { return hasSuffix(name, suffixes) }

// IsJar reports whether a file is named like an archive of Java's.
func IsJar(name string) bool { return hasSuffix(name, jarSuffixes) }

// IsWheel reports whether a file is named like a wheel.
func IsWheel(name string) bool { return strings.HasSuffix(name, ".whl") }

// Recognizes reports whether a file begins like an archive, or like one that is compressed.
func Recognizes(head []byte) bool {
	return isZip(head) || isDeb(head) || isTar(head) || compressionOf(head) != nil
}

func hasPrefix(content []byte, prefix string) bool {
	return len(content) >= len(prefix) && string(content[:len(prefix)]) == prefix
}

// A compression opens a stream. The stream checks its own checksums as it ends.
type compression func(compressed *bytes.Reader) (io.ReadCloser, error)

func compressionOf(head []byte) compression {
	switch {
	case hasPrefix(head, "\x1f\x8b\x08"):
		return openGzip
	// A zstd stream may begin with a frame that is to be skipped.
	case hasPrefix(head, "\x28\xb5\x2f\xfd"), len(head) >= 4 && head[0]&0xf0 == 0x50 && hasPrefix(head[1:], "\x2a\x4d\x18"):
		return openZstd
	case hasPrefix(head, "\xfd7zXZ\x00"):
		return openXz
	case len(head) >= 10 && hasPrefix(head, "BZh") && hasPrefix(head[4:], "1AY&SY"):
		return openBzip2
	}
	return nil
}

func openGzip(compressed *bytes.Reader) (io.ReadCloser, error) {
	stream, err := gzip.NewReader(compressed)
	return paddedGzip{stream, compressed}, err
}

// A paddedGzip accepts zeros after the stream, which bsdtar adds when it writes to a pipe.
type paddedGzip struct {
	*gzip.Reader
	compressed *bytes.Reader
}

func (p paddedGzip) Read(buffer []byte) (int, error) {
	p.Multistream(false)
	n, err := p.Reader.Read(buffer)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for {
		next, err := p.compressed.ReadByte()
		if err != nil {
			return n, err
		}
		if next != 0 {
			_ = p.compressed.UnreadByte() // A byte has just been read.
			return n, p.Reset(p.compressed)
		}
	}
}

func openZstd(compressed *bytes.Reader) (io.ReadCloser, error) {
	stream, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return stream.IOReadCloser(), nil
}

func openXz(compressed *bytes.Reader) (io.ReadCloser, error) {
	// The library takes a stream that is cut between two blocks for whole, so its footer is looked for here.
	tail := make([]byte, min(compressed.Size(), 4096))
	if _, err := compressed.ReadAt(tail, compressed.Size()-int64(len(tail))); err != nil {
		return nil, err
	}
	if tail = bytes.TrimRight(tail, "\x00"); len(tail) > 0 && !bytes.HasSuffix(tail, []byte("YZ")) {
		return nil, errTruncated
	}
	stream, err := xz.ReaderConfig{DictCap: maxWindow}.NewReader(compressed)
	return io.NopCloser(stream), err
}

func openBzip2(compressed *bytes.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(compressed)), nil
}
