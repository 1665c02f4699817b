package archive

import (
	"errors"
	"strconv"
	"strings"
)

const (
	arMagic      = "!<arch>\n"
	arHeaderSize = 60
)

func isDeb(head []byte) bool { return hasPrefix(head, arMagic+"debian-binary") }

// debData returns the tar archive that holds a Debian package's files.
func debData(content []byte) ([]byte, error) {
	for rest := content[len(arMagic):]; len(rest) > 0; {
		if len(rest) < arHeaderSize {
			return nil, errTruncated
		}
		header, body := rest[:arHeaderSize], rest[arHeaderSize:]
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
		switch {
		case err != nil || !hasPrefix(header[58:], "`\n"):
			return nil, errors.New("an ar header is not valid")
		case size > uint64(len(body)):
			return nil, errTruncated
		case hasPrefix(header, "data.tar"):
			return body[:size], nil
		}
		rest = body[min(size+size%2, uint64(len(body))):]
	}
	return nil, errors.New("it has no data.tar")
}
