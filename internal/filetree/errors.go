package filetree

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
)

// DescribeError leaves out the system call and the path, for a message that names the file already.
func DescribeError(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return strings.Replace(err.Error(), pathError.Error(), pathError.Err.Error(), 1)
	}
	return err.Error()
}

// IsAbsent reports whether an error says that a name leads to no file.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENAMETOOLONG)
}
