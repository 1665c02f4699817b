package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"

	"rules_elfcheck/internal/filetree"
)

const (
	// Small members stay on the heap until they add up to heapBudget, so that most wheels and jars
	// need no temporary file.
	heapBudget    = 16 << 20
	maxHeapMember = 256 << 10
	// regionSize keeps the mappings few, however many members there are.
	regionSize = 64 << 20
	bufferSize = 512 << 10
	// maxMappings leaves most of Linux's 65,530 to the libraries. Further archives are copied.
	maxMappings = 8192
)

// A Store holds what has been unpacked, in one unlinked temporary file that is mapped in large
// regions. The zero Store is ready to use, and is safe for concurrent use.
type Store struct {
	mutex    sync.Mutex
	file     *os.File
	end      int64
	onHeap   int64
	regions  [][]byte
	mappings []filetree.Mapping
	idle     []*spool
}

// A TemporaryError says that the temporary folder could not take what was unpacked.
type TemporaryError struct{ Cause error }

func (e *TemporaryError) Error() string {
	cause := e.Cause
	if pathError := new(*fs.PathError); errors.As(cause, pathError) {
		cause = (*pathError).Err
	}
	return fmt.Sprintf("cannot unpack it into the temporary folder %s (set TMPDIR to use another): %v", os.TempDir(), cause)
}

func createUnlinked() (*os.File, error) {
	file, err := os.CreateTemp("", "elfcheck-")
	if err != nil {
		return nil, &TemporaryError{err}
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, &TemporaryError{err}
	}
	return file, nil
}

// Map returns the content of a file, for as long as the store is open.
func (s *Store) Map(file filetree.Path) ([]byte, error) {
	mapping, err := file.Tree.Map(file.Name)
	if err != nil || s.holds(mapping) {
		return mapping.Bytes, err
	}
	defer mapping.Close()
	var content []byte
	err = s.spooling(func(spool *spool) error {
		content, err = spool.keep(bytes.NewReader(mapping.Bytes), int64(len(mapping.Bytes)))
		return err
	})
	return content, err
}

// holds takes a mapping, if there is room for one more.
func (s *Store) holds(mapping filetree.Mapping) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.mappings) == maxMappings {
		return false
	}
	s.mappings = append(s.mappings, mapping)
	return true
}

// Receive makes a file of a stream of unknown length, such as standard input.
func (s *Store) Receive(name string, stream io.Reader) (filetree.Path, error) {
	content, err := s.receive(stream)
	if err != nil {
		return filetree.Path{}, err
	}
	tree := filetree.NewUnpacked(nil, func(string) string { return name })
	member := &filetree.Member{Name: name, Mode: 0o755, Size: int64(len(content)), Content: held(content)}
	return filetree.Path{Tree: tree, Name: "/" + name}, tree.Add(name, member)
}

func (s *Store) receive(stream io.Reader) ([]byte, error) {
	file, err := createUnlinked()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := io.Copy(temporaryWriter{file}, io.LimitReader(stream, MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		return nil, errors.New("it is empty")
	case size > MaxBytes:
		return nil, errTooLarge
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.mapRegion(file, 0, size)
}

type temporaryWriter struct{ file *os.File }

func (w temporaryWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if err != nil {
		return n, &TemporaryError{err}
	}
	return n, nil
}

func (s *Store) mapRegion(file *os.File, offset, size int64) ([]byte, error) {
	region, err := syscall.Mmap(int(file.Fd()), offset, int(size), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return nil, &TemporaryError{err}
	}
	s.regions = append(s.regions, region)
	return region, nil
}

// reserve maps a new part of the file. Only what is later written to it takes room.
func (s *Store) reserve(size int64) (region []byte, offset int64, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if s.file, err = createUnlinked(); err != nil {
			return nil, 0, err
		}
	}
	size = (size + regionSize - 1) / regionSize * regionSize
	offset, s.end = s.end, s.end+size
	region, err = s.mapRegion(s.file, offset, size)
	return region, offset, err
}

func (s *Store) fitsHeap(size int64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if size > maxHeapMember || s.onHeap+size > heapBudget {
		return false
	}
	s.onHeap += size
	return true
}

// Close ends the life of all that the store has returned.
func (s *Store) Close() {
	for _, region := range s.regions {
		_ = syscall.Munmap(region) // Fails only for an address that was never mapped.
	}
	for _, mapping := range s.mappings {
		mapping.Close()
	}
	if s.file != nil {
		s.file.Close()
	}
	*s = Store{}
}

// A spool appends members to a region of its own, so that goroutines do not wait for each other.
type spool struct {
	store *Store
	// free is the unused end of the region.
	free []byte
	// pending is yet to be written, at offset. Spare is being written meanwhile, since decompressing
	// one layer cannot use a second core.
	pending, spare []byte
	offset         int64
	writing        sync.WaitGroup
	err            error
}

// spooling lends a spool. What it keeps can be read once spooling has returned.
func (s *Store) spooling(use func(*spool) error) error {
	lent := &spool{store: s}
	s.mutex.Lock()
	if last := len(s.idle) - 1; last >= 0 {
		lent, s.idle = s.idle[last], s.idle[:last]
	}
	s.mutex.Unlock()
	err := filetree.Guard(func() error { return use(lent) })
	if lent.writing.Wait(); err == nil && lent.err == nil {
		lent.write(lent.pending, lent.offset)
	}
	if err := cmp.Or(lent.err, err); err != nil {
		return err
	}
	lent.offset, lent.pending = lent.offset+int64(len(lent.pending)), lent.pending[:0]
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, lent)
	return nil
}

// keep takes the next size bytes of a stream.
func (s *spool) keep(stream io.Reader, size int64) ([]byte, error) {
	if size == 0 || s.store.fitsHeap(size) {
		content := make([]byte, size)
		_, err := io.ReadFull(stream, content)
		return content, err
	}
	if size > int64(len(s.free)) {
		err := s.flush()
		if err == nil {
			s.free, s.offset, err = s.store.reserve(size)
		}
		if err != nil {
			return nil, err
		}
	}
	if s.pending == nil {
		s.pending = make([]byte, 0, bufferSize)
	}
	content := s.free[:size:size]
	s.free = s.free[size:]
	for size > 0 {
		room := s.pending[len(s.pending):min(int64(len(s.pending))+size, bufferSize)]
		if _, err := io.ReadFull(stream, room); err != nil {
			return nil, err
		}
		size -= int64(len(room))
		if s.pending = s.pending[:len(s.pending)+len(room)]; len(s.pending) == bufferSize {
			if err := s.flush(); err != nil {
				return nil, err
			}
		}
	}
	return content, nil
}

// flush starts to write what is pending, and returns the error of the write before.
func (s *spool) flush() error {
	if s.writing.Wait(); s.err != nil || len(s.pending) == 0 {
		return s.err
	}
	full, offset := s.pending, s.offset
	s.pending, s.spare, s.offset = slices.Grow(s.spare[:0], bufferSize), full, offset+int64(len(full))
	s.writing.Go(func() {
		s.write(full, offset)
	})
	return nil
}

func (s *spool) write(data []byte, offset int64) {
	if len(data) == 0 {
		return
	}
	if _, err := s.store.file.WriteAt(data, offset); err != nil {
		s.err = &TemporaryError{err}
	}
}
