package archive

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/memo"
)

// Package archive/zip is not used, because it takes in the whole directory before a limit can be
// applied, and then holds several times as much for each member.

const (
	localSignature   = "PK\x03\x04"
	entrySignature   = "PK\x01\x02"
	endSignature     = "PK\x05\x06"
	end64Signature   = "PK\x06\x06"
	locatorSignature = "PK\x06\x07"

	localSize, entrySize, endSize, end64Size, locatorSize = 30, 46, 22, 56, 20
)

var errBadDirectory = errors.New("its zip directory is not valid")

func isZip(head []byte) bool { return hasPrefix(head, localSignature) || hasPrefix(head, endSignature) }

func uint16At(data []byte, at int) int    { return int(binary.LittleEndian.Uint16(data[at:])) }
func uint32At(data []byte, at int) uint64 { return uint64(binary.LittleEndian.Uint32(data[at:])) }
func uint64At(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at:]) }

// A zipArchive unpacks each member when it is first asked for.
type zipArchive struct {
	reader *Reader
	// kind is what messages call it.
	kind string
	// content starts where the offsets count from, which is after the script of an executable jar.
	content  []byte
	unpacked memo.Map[*zipMember, unpackedMember]
}

type unpackedMember struct {
	content []byte
	err     error
}

type zipMember struct {
	filetree.Member
	archive *zipArchive
	// entry starts at the member's entry in the directory.
	entry *[entrySize]byte
	// offset is that of the local header.
	offset, storedSize uint64
}

// findDirectory returns the directory, how many entries it claims, and the content that its offsets count in.
func findDirectory(content []byte) (directory []byte, count uint64, counted []byte, err error) {
	earliest := max(len(content)-endSize-math.MaxUint16, 0)
	end := bytes.LastIndex(content[earliest:max(len(content)-endSize+len(endSignature), 0)], []byte(endSignature))
	if end < 0 {
		return nil, 0, nil, errors.New("it is cut short, or is no zip archive")
	}
	end += earliest
	count, size, offset := uint64(uint16At(content, end+10)), uint32At(content, end+12), uint32At(content, end+16)
	if end64 := end - locatorSize - end64Size; end64 >= 0 &&
		hasPrefix(content[end-locatorSize:], locatorSignature) && hasPrefix(content[end64:], end64Signature) {
		end, count, size, offset = end64, uint64At(content, end64+32), uint64At(content, end64+40), uint64At(content, end64+48)
	}
	if size > uint64(end) || offset > uint64(end)-size {
		return nil, 0, nil, errBadDirectory
	}
	start := uint64(end) - size
	return content[start:end], count, content[start-offset:], nil
}

func (r *Reader) readZip(content []byte, kind string) ([]*filetree.Member, error) {
	directory, count, content, err := findDirectory(content)
	if err == nil {
		err = r.count(count, 0)
	}
	if err != nil {
		return nil, err
	}
	archive := &zipArchive{reader: cmp.Or(r.outer, r), kind: kind, content: content}
	members := make([]*filetree.Member, 0, min(count, uint64(len(directory)/entrySize)))
	for len(directory) > 0 {
		var member *zipMember
		if member, directory, err = archive.parseEntry(directory); err != nil {
			return nil, err
		}
		// Without the 64-bit records, some programs let the count wrap around.
		var unclaimed uint64
		if uint64(len(members)) >= count {
			unclaimed = 1
		}
		if err := r.count(unclaimed, uint64(member.Size)); err != nil {
			return nil, err
		}
		members = append(members, &member.Member)
	}
	if uint16(len(members)) != uint16(count) {
		return nil, errBadDirectory
	}
	return members, nil
}

func (a *zipArchive) parseEntry(directory []byte) (member *zipMember, rest []byte, err error) {
	if len(directory) < entrySize || !hasPrefix(directory, entrySignature) {
		return nil, nil, errBadDirectory
	}
	nameEnd := entrySize + uint16At(directory, 28)
	extraEnd := nameEnd + uint16At(directory, 30)
	end := extraEnd + uint16At(directory, 32)
	if end > len(directory) {
		return nil, nil, errBadDirectory
	}
	name := string(directory[entrySize:nameEnd])
	if len(name) > maxName {
		return nil, nil, longName(name)
	}
	member = &zipMember{archive: a, entry: (*[entrySize]byte)(directory), offset: uint32At(directory, 42), storedSize: uint32At(directory, 20)}
	size := uint32At(directory, 24)
	wide := extraField(directory[nameEnd:extraEnd], 1)
	for _, number := range []*uint64{&size, &member.storedSize, &member.offset} {
		if *number == math.MaxUint32 && len(wide) >= 8 {
			*number, wide = uint64At(wide, 0), wide[8:]
		}
	}
	member.Member = filetree.Member{Name: cleanName(name), Size: int64(size), Mode: zipMode(directory, name), Content: member}
	return member, directory[end:], nil
}

func extraField(fields []byte, id int) []byte {
	for len(fields) >= 4 {
		end := min(4+uint16At(fields, 2), len(fields))
		if uint16At(fields, 0) == id {
			return fields[4:end]
		}
		fields = fields[end:]
	}
	return nil
}

// zipMode takes a member for executable where the archive has no Unix mode to deny it.
func zipMode(entry []byte, name string) fs.FileMode {
	const unix, macOS, typeMask, symlink = 3, 19, 0o170000, 0o120000
	mode := uint32(uint16At(entry, 40))
	if system := entry[5]; system != unix && system != macOS || mode == 0 {
		mode = 0o755
	}
	switch {
	case strings.HasSuffix(name, "/"):
		return fs.ModeDir | filetree.Permissions(mode)
	case mode&typeMask == symlink:
		return fs.ModeSymlink | filetree.Permissions(mode)
	}
	return filetree.Permissions(mode)
}

// readSymlinks gives each symlink its text, which a zip archive holds as the member's content.
func readSymlinks(members []*filetree.Member) error {
	buffer := make([]byte, maxName)
	for _, member := range members {
		if member.Mode.Type() != fs.ModeSymlink {
			continue
		}
		if member.Size > maxName {
			return longName(member.Name)
		}
		text, err := member.Content.Head(buffer)
		if err != nil {
			return err
		}
		member.Link = string(text)
	}
	return nil
}

// stored returns the member's bytes as they lie in the archive.
func (m *zipMember) stored() ([]byte, error) {
	content := m.archive.content
	if m.entry[8]&1 != 0 {
		return nil, errors.New("it is encrypted")
	}
	if m.offset > uint64(len(content)) || len(content[m.offset:]) < localSize || !hasPrefix(content[m.offset:], localSignature) {
		return nil, errors.New("its header is not valid")
	}
	content = content[m.offset:]
	start := localSize + uint16At(content, 26) + uint16At(content, 28)
	if start > len(content) || m.storedSize > uint64(len(content)-start) {
		return nil, errTruncated
	}
	return content[start:][:m.storedSize], nil
}

func (m *zipMember) method() int { return uint16At(m.entry[:], 10) }

func (m *zipMember) open() (io.ReadCloser, error) {
	stored, err := m.stored()
	if err != nil {
		return nil, err
	}
	switch compressed := bytes.NewReader(stored); m.method() {
	case 0:
		return io.NopCloser(compressed), nil
	case 8:
		stream := inflaters.Get().(io.ReadCloser)
		return inflater{stream}, stream.(flate.Resetter).Reset(compressed, nil)
	case 12:
		return openBzip2(compressed)
	case 93:
		return openZstd(compressed)
	case 95:
		return openXz(compressed)
	}
	return nil, fmt.Errorf("its compression method, %d, is not supported", m.method())
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(bytes.NewReader(nil)) }}

type inflater struct{ io.ReadCloser }

func (i inflater) Close() error {
	inflaters.Put(i.ReadCloser)
	return nil
}

// A MemberError says that a member of a zip archive does not unpack.
type MemberError struct{ error }

func (m *zipMember) blame(err error) error {
	if err == nil || errors.As(err, new(*TemporaryError)) {
		return err
	}
	return &MemberError{Damaged(fmt.Sprintf("%s: member %s", m.archive.kind, m.Name), err)}
}

// Head implements filetree.Content.
func (m *zipMember) Head(buffer []byte) (head []byte, err error) {
	err = filetree.Guard(func() error {
		head, err = m.head(buffer)
		return err
	})
	return head, err
}

func (m *zipMember) head(buffer []byte) ([]byte, error) {
	stream, err := m.open()
	if err != nil {
		return nil, m.blame(err)
	}
	defer stream.Close()
	n, err := io.ReadFull(stream, buffer[:min(int64(len(buffer)), m.Size)])
	if err == nil && int64(n) == m.Size {
		err = m.verify(buffer[:n])
	}
	return buffer[:n], m.blame(err)
}

// Bytes implements filetree.Content.
func (m *zipMember) Bytes() ([]byte, error) {
	result := m.archive.unpacked.Get(m, func(*zipMember) unpackedMember {
		content, err := m.unpack()
		if err == nil {
			err = m.verify(content)
		}
		if err != nil {
			err = m.blame(err)
			m.archive.reader.unread.CompareAndSwap(nil, &err)
			return unpackedMember{err: err}
		}
		return unpackedMember{content: content}
	})
	return result.content, result.err
}

func (m *zipMember) unpack() (content []byte, err error) {
	if m.method() == 0 {
		return m.stored()
	}
	stream, err := m.open()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	err = m.archive.reader.Store.spooling(func(spool *spool) error {
		content, err = spool.keep(stream, m.Size)
		return err
	})
	return content, err
}

func (m *zipMember) verify(content []byte) error {
	if int64(len(content)) != m.Size || uint64(crc32.ChecksumIEEE(content)) != uint32At(m.entry[:], 16) {
		return errors.New("its checksum is wrong")
	}
	return nil
}
