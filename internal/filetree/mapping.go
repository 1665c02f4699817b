package filetree

import (
	"errors"
	"runtime/debug"
	"syscall"
)

// ErrShrank is what Guard makes of a fault in a mapped file.
var ErrShrank = errors.New("it, or a library of it, shrank while it was being read")

// A Mapping is the read-only content of a file.
type Mapping struct {
	Bytes  []byte
	mapped bool
}

func mapDescriptor(fd int, size int64) (Mapping, error) {
	if size == 0 {
		return Mapping{}, nil
	}
	content, err := syscall.Mmap(fd, 0, int(size), syscall.PROT_READ, syscall.MAP_PRIVATE)
	return Mapping{Bytes: content, mapped: err == nil}, err
}

// Close ends the life of Bytes.
func (m Mapping) Close() {
	if m.mapped {
		_ = syscall.Munmap(m.Bytes) // Fails only for an address that was never mapped.
	}
}

// Guard runs read, and turns the SIGBUS of a mapped file that another program cut short into an error.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, isFault := cause.(interface{ Addr() uintptr }); !isFault {
				panic(cause)
			}
			err = ErrShrank
		}
	}()
	return read()
}
