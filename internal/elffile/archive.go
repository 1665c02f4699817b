package elffile

import (
	"bytes"
	"errors"
	"iter"
	"strconv"
)

// EmptyArchive is the content of an archive with no members, and the start of every other.
const EmptyArchive = "!<arch>\n"

const memberHeaderSize = 60

// ErrNotArchive says that a file does not start as an ar archive does.
var ErrNotArchive = errors.New("not an archive")

// An Archive is a static library in the System V format of GNU ar and llvm-ar.
type Archive struct {
	content, longNames []byte
	firstMember        uint64
	index              Encoding
	offsets, names     []byte
}

// A Member is one file of an archive.
type Member struct {
	Name    string
	Content []byte
}

// ParseArchive reads an archive's symbol index.
func ParseArchive(content []byte) (*Archive, error) {
	if !bytes.HasPrefix(content, []byte(EmptyArchive)) {
		return nil, ErrNotArchive
	}
	a := &Archive{content: content, firstMember: uint64(len(EmptyArchive))}
	for a.firstMember < uint64(len(content)) {
		name, body, next, err := a.rawMember(a.firstMember)
		if err != nil {
			return nil, err
		}
		switch string(name) {
		case "/", "/SYM64/":
			if err := a.readIndex(body, len(name) > 1); err != nil {
				return nil, err
			}
		case "//":
			a.longNames = body
		default:
			return a, nil
		}
		a.firstMember = next
	}
	return a, nil
}

func (a *Archive) readIndex(body []byte, is64 bool) error {
	a.index = Encoding{Is64: is64, BigEndian: true}
	size := uint64(a.index.wordSize())
	if uint64(len(body)) < size || a.index.word(body) > uint64(len(body))/size-1 {
		return damaged("the archive's index", "counts more symbols than it holds")
	}
	end := (a.index.word(body) + 1) * size
	a.offsets, a.names = body[size:end], body[end:]
	return nil
}

func (a *Archive) rawMember(offset uint64) (name, body []byte, next uint64, err error) {
	header, ok := slice(a.content, offset, memberHeaderSize)
	if !ok || string(header[58:]) != "`\n" {
		return nil, nil, 0, damaged("ar_fmag", "is missing at offset %d", offset)
	}
	size, err := strconv.ParseUint(string(bytes.TrimSpace(header[48:58])), 10, 64)
	if body, ok = slice(a.content, offset+memberHeaderSize, size); err != nil || !ok {
		return nil, nil, 0, damaged("ar_size", "at offset %d reaches past the end of the file", offset)
	}
	return bytes.TrimRight(header[:16], " "), body, offset + memberHeaderSize + size + size%2, nil
}

func (a *Archive) memberName(raw []byte) string {
	const maxName = 4096
	if digits, isLong := bytes.CutPrefix(raw, []byte("/")); isLong {
		if at, err := strconv.Atoi(string(digits)); err == nil && at >= 0 && at < len(a.longNames) {
			raw, _, _ = bytes.Cut(a.longNames[at:min(at+maxName, len(a.longNames))], []byte("\n"))
		}
	}
	return string(bytes.TrimSuffix(raw, []byte("/")))
}

// Index yields each symbol that the archive defines, and the offset of the member that does.
func (a *Archive) Index() iter.Seq2[[]byte, uint64] {
	return func(yield func([]byte, uint64) bool) {
		names := a.names
		for b := a.offsets; len(b) > 0; b = b[a.index.wordSize():] {
			name, rest, ok := bytes.Cut(names, []byte{0})
			if !ok || !yield(name, a.index.word(b)) {
				return
			}
			names = rest
		}
	}
}

// MemberAt returns the member at an offset from Index.
func (a *Archive) MemberAt(offset uint64) (Member, error) {
	name, body, _, err := a.rawMember(offset)
	return Member{a.memberName(name), body}, err
}

// Members yields the members up to the first damaged one.
func (a *Archive) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for offset := a.firstMember; ; {
			name, body, next, err := a.rawMember(offset)
			if err != nil || !yield(Member{a.memberName(name), body}) {
				return
			}
			offset = next
		}
	}
}
