package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// Package archive/tar is not used, because it cannot give a member in place, and because it links
// os/user, which makes `go install` produce a dynamically linked program that starts slower.

const (
	blockSize = 512
	// maxExtension bounds a PAX header or a GNU long name.
	maxExtension = 1 << 20
)

var errBadHeader = errors.New("a tar header is not valid")

// isTar reports whether a file begins with a header whose checksum is right.
func isTar(head []byte) bool {
	if len(head) < blockSize {
		return false
	}
	stated, ok := parseNumber(head[148:156])
	var unsigned, high int64
	for i, b := range head[:blockSize] {
		if 148 <= i && i < 156 {
			b = ' '
		}
		unsigned += int64(b)
		high += int64(b >> 7)
	}
	// Some old programs summed signed bytes.
	return ok && (stated == unsigned || stated == unsigned-256*high)
}

// parseNumber reads octal, or GNU's base 256.
func parseNumber(field []byte) (int64, bool) {
	if field[0] == 0x80 {
		var wide [16]byte
		copy(wide[17-len(field):], field[1:])
		number := int64(binary.BigEndian.Uint64(wide[8:]))
		return number, binary.BigEndian.Uint64(wide[:8]) == 0 && number >= 0
	}
	digits := untilNUL(bytes.Trim(field, " \x00"))
	if len(digits) == 0 {
		return 0, true
	}
	number, err := strconv.ParseUint(string(digits), 8, 63)
	return int64(number), err == nil
}

func untilNUL(field []byte) []byte {
	before, _, _ := bytes.Cut(field, []byte{0})
	return before
}

func isZero(block []byte) bool { return len(bytes.TrimLeft(block, "\x00")) == 0 }

// A tarReader gives the members of a tar archive in order.
type tarReader struct {
	*Reader
	source source
	// hasEnd tells, after the last member, whether the block that ends an archive followed.
	hasEnd bool
}

// extensions are what earlier headers say of the next member.
type extensions struct {
	name, link          string
	size, uid, gid      int64
	hasCapability       bool
	sparse              sparseMap
	sparseName          string
	isSparse, hasMapped bool
}

// next returns nil after the last member.
func (t *tarReader) next() (*filetree.Member, error) {
	extended := extensions{size: -1, uid: -1, gid: -1}
	for mayEnd := true; ; {
		block, err := t.source.take(blockSize)
		if t.hasEnd = err == nil && isZero(block); mayEnd && (t.hasEnd || errors.Is(err, io.EOF)) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		size, ok := parseNumber(block[124:136])
		if !ok || !isTar(block) {
			return nil, errBadHeader
		}
		kind := block[156]
		if !strings.ContainsRune("xgLKV", rune(kind)) {
			return t.member(block, size, &extended)
		}
		if size > maxExtension {
			return nil, errBadHeader
		}
		if err := t.count(0, uint64(blockSize+size)); err != nil {
			return nil, err
		}
		data, err := t.source.take(int(size + padding(size)))
		if err != nil {
			return nil, err
		}
		switch data = data[:size]; kind {
		case 'L':
			extended.name = string(untilNUL(data))
		case 'K':
			extended.link = string(untilNUL(data))
		case 'x':
			if !extended.parsePAX(data) {
				return nil, errBadHeader
			}
		}
		// A global header and a volume's label promise no member.
		mayEnd = mayEnd && (kind == 'g' || kind == 'V')
	}
}

func padding(size int64) int64 { return -size & (blockSize - 1) }

// parsePAX reads records of the form "LENGTH KEY=VALUE\n".
func (e *extensions) parsePAX(data []byte) bool {
	for len(data) > 0 {
		digits, _, _ := bytes.Cut(data, []byte{' '})
		length, err := strconv.Atoi(string(digits))
		if err != nil || length < len(digits)+3 || length > len(data) || data[length-1] != '\n' {
			return false
		}
		key, value, ok := bytes.Cut(data[len(digits)+1:length-1], []byte{'='})
		if !ok || len(value) > 0 && !e.set(string(key), value) {
			return false
		}
		data = data[length:]
	}
	return true
}

func (e *extensions) set(key string, value []byte) bool {
	number := func(to *int64) bool {
		parsed, err := strconv.ParseUint(string(value), 10, 63)
		*to = int64(parsed)
		return err == nil
	}
	switch key {
	case "path":
		e.name = string(value)
	case "linkpath":
		e.link = string(value)
	case "size":
		return number(&e.size)
	case "uid":
		return number(&e.uid)
	case "gid":
		return number(&e.gid)
	case "SCHILY.xattr.security.capability":
		e.hasCapability = true
	case "GNU.sparse.name":
		e.sparseName = string(value)
	case "GNU.sparse.size", "GNU.sparse.realsize":
		e.isSparse = true
		return number(&e.sparse.size)
	case "GNU.sparse.offset", "GNU.sparse.numbytes", "GNU.sparse.map":
		e.hasMapped = true
		return e.sparse.addDecimals(string(value), ",")
	}
	return true
}

func (t *tarReader) member(block []byte, size int64, extended *extensions) (*filetree.Member, error) {
	member, err := parseHeader(block, extended)
	if err != nil {
		return nil, err
	}
	if extended.size >= 0 {
		size = extended.size
	}
	if !member.Mode.IsRegular() || member.IsHardLink {
		return member, t.count(1, 0)
	}
	if err := t.count(1, uint64(size)); err != nil {
		return nil, err
	}
	var content []byte
	if block[156] == 'S' || extended.isSparse {
		content, err = t.sparseContent(block, size, extended)
		member.Size = extended.sparse.size
	} else {
		content, err = t.source.content(member.Name, size)
		member.Size = size
	}
	if err != nil {
		return nil, err
	}
	member.Content = held(content)
	// umoci leaves out the padding of the last member.
	if _, err := t.source.take(int(padding(size))); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	return member, nil
}

func parseHeader(block []byte, extended *extensions) (*filetree.Member, error) {
	name, link := extended.name, extended.link
	if extended.sparseName != "" {
		name = extended.sparseName
	}
	if name == "" {
		name = string(untilNUL(block[:100]))
		if prefix := untilNUL(block[345:500]); len(prefix) > 0 && hasPrefix(block[257:], "ustar\x00") {
			name = string(prefix) + "/" + name
		}
	}
	if link == "" {
		link = string(untilNUL(block[157:257]))
	}
	mode, ok := parseNumber(block[100:108])
	if !ok {
		return nil, errBadHeader
	}
	if len(name) > maxName || len(link) > maxName {
		return nil, longName(name)
	}
	member := &filetree.Member{
		Name: cleanName(name), Mode: filetree.Permissions(uint32(mode)), HasCapability: extended.hasCapability,
		UID: owner(extended.uid, block[108:116]), GID: owner(extended.gid, block[116:124]),
	}
	switch block[156] {
	case '1':
		member.Link, member.IsHardLink = cleanName(link), true
	case '2':
		member.Link, member.Mode = link, member.Mode|fs.ModeSymlink
	case '3', '4', '6':
		member.Mode |= fs.ModeIrregular
	case '5':
		member.Mode |= fs.ModeDir
	case 0:
		if strings.HasSuffix(name, "/") {
			member.Mode |= fs.ModeDir
		}
	}
	return member, nil
}

func owner(extended int64, field []byte) uint32 {
	if extended < 0 {
		extended, _ = parseNumber(field)
	}
	return uint32(min(extended, math.MaxUint32))
}

func longName(name string) error {
	return LimitError(fmt.Sprintf("member %.100q has a name or link longer than the limit of %d bytes", name, maxName))
}

// cleanName makes a name relative. One that climbs above the top still begins with "..".
func cleanName(name string) string {
	if name = path.Clean(strings.TrimLeft(name, "/")); name == "." {
		return ""
	}
	return name
}

// held is content that can be read as it is.
type held []byte

func (h held) Bytes() ([]byte, error) { return h, nil }

// Head is guarded, since a file's own Head, which is a system call, never faults either.
func (h held) Head(buffer []byte) (head []byte, err error) {
	err = filetree.Guard(func() error {
		head = buffer[:copy(buffer, h)]
		return nil
	})
	return head, err
}
