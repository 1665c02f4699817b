package filetree

import (
	"errors"
	"io/fs"
	"strings"
)

// DescribeError leaves out the system call and the path, for a message that names the file already.
func DescribeError(err error) string {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return strings.Replace(err.Error(), pathError.Error(), pathError.Err.Error(), 1)
	}
	return err.Error()
}
