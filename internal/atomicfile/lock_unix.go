//go:build unix

package atomicfile

import (
	"fmt"
	"os"
	"syscall"
)

// Lock waits until no other caller holds the file, so that a read and a Replace act as one step.
// With create, it makes an absent file, also at the end of a dangling symlink.
func Lock(path string, create bool) (unlock func(), err error) {
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE
	}
	for {
		// Opening a device may have effects, so it is refused first.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("cannot write %s: %w", path, errNotRegular)
		}
		file, err := os.OpenFile(path, flags, 0o666)
		if err != nil {
			return nil, err
		}
		isCurrent, err := lockCurrent(file)
		if isCurrent {
			return func() { file.Close() }, nil
		}
		if file.Close(); err != nil {
			return nil, fmt.Errorf("cannot lock %s: %w", path, err)
		}
	}
}

// lockCurrent reports whether the file still has its name, which the last holder may have given to a new one.
func lockCurrent(file *os.File) (bool, error) {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return false, err
	}
	held, err := file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(file.Name())
	return err == nil && os.SameFile(held, named), nil
}
