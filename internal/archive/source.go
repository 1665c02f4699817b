package archive

import (
	"bufio"
	"bytes"
	"errors"
	"hash"
	"io"

	"rules_elfcheck/internal/filetree"
)

// A source is the bytes of a tar archive.
type source interface {
	io.Reader
	// take returns the next bytes, until the next call. At the very end, it fails with io.EOF.
	take(size int) ([]byte, error)
	// content returns the next bytes as the content of a member.
	content(name string, size int64) ([]byte, error)
	// expanded returns all of a stream as the content of a member.
	expanded(stream io.Reader, size int64) ([]byte, error)
}

// inPlace is an archive that is not compressed.
type inPlace struct {
	keeper
	rest []byte
}

func (p *inPlace) Read(buffer []byte) (int, error) {
	if len(p.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(buffer, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

func (p *inPlace) take(size int) ([]byte, error) {
	if size > 0 && len(p.rest) == 0 {
		return nil, io.EOF
	}
	return p.content("", int64(size))
}

func (p *inPlace) content(_ string, size int64) ([]byte, error) {
	if size > int64(len(p.rest)) {
		p.rest = nil
		return nil, io.ErrUnexpectedEOF
	}
	content := p.rest[:size:size]
	p.rest = p.rest[size:]
	return content, nil
}

// streamed is a compressed archive, which is read once from start to end.
type streamed struct {
	keeper
	*bufio.Reader
	taken []byte
}

func (s *streamed) take(size int) ([]byte, error) {
	if size > cap(s.taken) {
		s.taken = make([]byte, size)
	}
	_, err := io.ReadFull(s, s.taken[:size])
	return s.taken[:size], err
}

func (s *streamed) content(name string, size int64) ([]byte, error) {
	return s.keepUseful(name, s.Reader, size)
}

// A keeper decides how much of each member of a stream is worth the room.
type keeper struct {
	*spool
	keepsArchives bool
}

// maxText is above any script, and any list of a package manager.
const maxText = 64 << 20

// keepUseful keeps all that a check may read: native code, jars, the loader's cache, and text. Of other
// data, such as a model's weights, it keeps only the start, which shows that it is none of those.
func (k keeper) keepUseful(name string, stream *bufio.Reader, size int64) ([]byte, error) {
	head, err := stream.Peek(int(min(size, HeadSize)))
	if err != nil {
		return nil, err
	}
	kept, isEmptyTar := int64(len(head)), size <= 1<<20 && isZero(head)
	if hasPrefix(head, "\x7fELF") || hasPrefix(head, "glibc-ld.so.cache") || hasPrefix(head, "ld.so-1.7.0") ||
		hasPrefix(head, "!<arch>\n") || size <= maxText && bytes.IndexByte(head, 0) < 0 ||
		IsJar(name) || k.keepsArchives && (HasName(name) || Recognizes(head) || isEmptyTar) {
		kept = size
	}
	content, err := k.keep(stream, kept)
	if err == nil {
		_, err = stream.Discard(int(size - kept))
	}
	return content, err
}

func (k keeper) expanded(stream io.Reader, size int64) ([]byte, error) {
	return k.keepUseful("", bufio.NewReader(stream), size)
}

// A listing is what reading a tar archive gives.
type listing struct {
	members []*filetree.Member
	// isWhole says that the archive has an end block or a checksum, so that it was not cut between members.
	isWhole bool
}

// ReadLayer reads a layer of an image. If sum is set, it gets the bytes of the tar, uncompressed.
func (r *Reader) ReadLayer(content []byte, sum hash.Hash) ([]*filetree.Member, error) {
	tar, err := r.readTar(content, sum, false)
	return tar.members, err
}

// streams bounds the archives that are read at once, since each may hold a large window.
var streams = make(chan struct{}, 8)

func (r *Reader) readTar(content []byte, sum hash.Hash, keepsArchives bool) (result listing, err error) {
	streams <- struct{}{}
	defer func() { <-streams }()
	err = r.Store.spooling(func(spool *spool) error {
		keeper := keeper{spool, keepsArchives}
		open := compressionOf(content)
		if open == nil || isTar(content) {
			if sum != nil {
				sum.Write(content)
			}
			return r.readMembers(&inPlace{keeper, content}, &result)
		}
		decompressed, err := open(bytes.NewReader(content))
		if err != nil {
			return err
		}
		defer decompressed.Close()
		var plain io.Reader = stickyReader{decompressed, new(error)}
		if sum != nil {
			plain = io.TeeReader(plain, sum)
		}
		stream := &streamed{keeper: keeper, Reader: bufio.NewReaderSize(plain, 32<<10)}
		if err := r.readMembers(stream, &result); err != nil {
			return err
		}
		result.isWhole = result.isWhole || len(result.members) > 0
		return r.drain(stream.Reader)
	})
	return result, err
}

// A stickyReader repeats an error, so that a stream that was cut is not then taken to have ended.
type stickyReader struct {
	stream io.Reader
	err    *error
}

func (s stickyReader) Read(buffer []byte) (n int, err error) {
	if *s.err == nil {
		n, *s.err = s.stream.Read(buffer)
	}
	return n, *s.err
}

func (r *Reader) readMembers(from source, result *listing) error {
	tar := tarReader{Reader: r, source: from}
	for {
		member, err := tar.next()
		if member == nil || err != nil {
			result.isWhole = tar.hasEnd
			return err
		}
		result.members = append(result.members, member)
	}
}

// drain reads to the end of a stream, where its checksum is.
func (r *Reader) drain(stream *bufio.Reader) error {
	for {
		n, err := stream.Discard(1 << 20)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = r.count(0, uint64(n))
		}
		if err != nil {
			return err
		}
	}
}
