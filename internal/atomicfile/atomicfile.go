// Package atomicfile replaces a user's file so that an interruption leaves it whole.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives an existing file the content. It keeps the file's mode and any symlink to it.
func Write(path string, content []byte) error {
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Replace is Write for content that write produces piece by piece.
func Replace(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		// The user knows nothing of the temporary file that such an error names.
		if pathError := new(fs.PathError); errors.As(err, &pathError) {
			err = pathError.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

var errNotRegular = errors.New("not a regular file")

func replace(path string, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errNotRegular
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(path), ".elfcheck-")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	if err := errors.Join(write(next), next.Chmod(info.Mode().Perm()), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
