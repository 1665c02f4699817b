package archive

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
)

var errBadSparseMap = errors.New("the map of a sparse member is not valid")

// A sparseMap tells which parts of a file an archive holds. The rest is zeros.
type sparseMap struct {
	size int64
	// numbers are an offset and a length for each part.
	numbers []int64
}

func (m *sparseMap) addDecimals(text, separator string) bool {
	for field := range strings.SplitSeq(text, separator) {
		number, err := strconv.ParseUint(field, 10, 63)
		if err != nil || len(m.numbers) > maxExtension {
			return false
		}
		m.numbers = append(m.numbers, int64(number))
	}
	return true
}

// readGNU takes the map from a header of type S, and from the blocks that continue it.
func (m *sparseMap) readGNU(header []byte, from source) error {
	var ok bool
	m.size, ok = parseNumber(header[483:495])
	for fields, continues := header[386:482], header[482] != 0; ok && len(m.numbers) <= maxExtension; {
		for ; len(fields) > 0 && fields[0] != 0 && ok; fields = fields[12:] {
			var number int64
			number, ok = parseNumber(fields[:12])
			m.numbers = append(m.numbers, number)
		}
		if ok && !continues {
			return nil
		}
		block, err := from.take(blockSize)
		if err != nil {
			return err
		}
		fields, continues = block[:504], block[504] != 0
	}
	return errBadSparseMap
}

// readPAX takes the map from the start of the content, where it is a count and then the numbers,
// one a line. It returns how many bytes that took.
func (m *sparseMap) readPAX(from source) (int64, error) {
	var text []byte
	for lines := 0; len(text) < maxExtension; {
		block, err := from.take(blockSize)
		if err != nil {
			return 0, err
		}
		text, lines = append(text, block...), lines+bytes.Count(block, []byte{'\n'})
		first, rest, _ := bytes.Cut(text, []byte{'\n'})
		count, err := strconv.ParseUint(string(first), 10, 20)
		if err != nil {
			break
		}
		if lines > 2*int(count) {
			if count > 0 && !m.addDecimals(string(rest[:bytes.LastIndexByte(rest, '\n')]), "\n") {
				break
			}
			return int64(len(text)), nil
		}
	}
	return 0, errBadSparseMap
}

// sparseContent expands a member of which the archive holds stored bytes.
func (t *tarReader) sparseContent(header []byte, stored int64, extended *extensions) ([]byte, error) {
	m := &extended.sparse
	var err error
	if header[156] == 'S' {
		err = m.readGNU(header, t.source)
	} else if !extended.hasMapped {
		var used int64
		used, err = m.readPAX(t.source)
		stored -= used
	}
	if err == nil {
		err = t.count(0, uint64(m.size))
	}
	if err != nil {
		return nil, err
	}
	var parts []io.Reader
	var end int64
	numbers := m.numbers
	for ; len(numbers) >= 2; numbers = numbers[2:] {
		offset, length := numbers[0], numbers[1]
		if offset < end || length > m.size-offset {
			return nil, errBadSparseMap
		}
		parts = append(parts, io.LimitReader(zeros{}, offset-end), io.LimitReader(t.source, length))
		end, stored = offset+length, stored-length
	}
	if len(numbers) != 0 || stored != 0 {
		return nil, errBadSparseMap
	}
	return t.source.expanded(io.MultiReader(append(parts, io.LimitReader(zeros{}, m.size-end))...), m.size)
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}
