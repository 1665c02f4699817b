package loader

import (
	"errors"
	"sync"
	"sync/atomic"

	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/memo"
)

// Files maps and parses each file once, under however many names and in however many processes.
// The zero value is ready to use.
type Files struct {
	byPath memo.Map[filetree.Path, opened]
	byID   memo.Map[filetree.ID, opened]

	mutex    sync.Mutex
	mappings []filetree.Mapping
	count    atomic.Int64
}

type opened struct {
	file *File
	err  error
}

// unreadable marks a file that is there, and that the checker cannot read, though the real loader might.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

func isUnreadable(err error) bool { return errors.As(err, new(unreadable)) }

// A File is the content of one file, and what is known of it in any process.
type File struct {
	// File is nil where Err says why the content is not a linked ELF file.
	*elffile.File
	Err error
	// Bytes is the content, whatever it is.
	Bytes []byte
	// ID stays valid after Close.
	ID filetree.ID

	references [libcKindCount]lazyReferences
	bound      [libcKindCount]atomic.Pointer[binding]
}

// Open fails where a loader's open() would. A folder or a text file opens, and has an Err.
func (f *Files) Open(path filetree.Path) (*File, error) {
	result := f.byPath.Get(path, f.open)
	return result.file, result.err
}

func (f *Files) open(path filetree.Path) opened {
	info, err := path.Tree.Stat(path.Name)
	if err != nil {
		return opened{err: err}
	}
	return f.openAs(path, info)
}

// Preopen opens a file that the caller has just called Stat on, which spares a second call.
func (f *Files) Preopen(path filetree.Path, info filetree.Info) {
	f.byPath.Get(path, func(path filetree.Path) opened { return f.openAs(path, info) })
}

func (f *Files) openAs(path filetree.Path, info filetree.Info) opened {
	switch {
	case info.Type.IsDir():
		return opened{file: &File{Err: errors.New("a folder")}}
	case !info.Type.IsRegular():
		return opened{file: &File{Err: errors.New("not a regular file")}}
	}
	return f.byID.Get(info.ID, func(filetree.ID) opened {
		mapping, err := path.Tree.Map(path.Name)
		if err != nil {
			return opened{err: choose[error](errors.Is(err, filetree.ErrUndeclared), err, unreadable{err})}
		}
		f.mutex.Lock()
		f.mappings = append(f.mappings, mapping)
		f.mutex.Unlock()
		f.count.Add(1)
		parsed, err := elffile.Parse(mapping.Bytes)
		if err != nil {
			parsed = nil
		}
		return opened{file: &File{File: parsed, Err: err, Bytes: mapping.Bytes, ID: info.ID}}
	})
}

// OpenELF is Open for a caller that has no use for anything but a readable ELF file.
func (f *Files) OpenELF(path filetree.Path) (*File, error) {
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	}
	return file, file.Err
}

// IsFull reports that it is time to start afresh, well before Linux's limit of 65,530 mappings.
func (f *Files) IsFull() bool { return f.count.Load() > 16384 }

// Close ends the life of every File.
func (f *Files) Close() {
	for _, mapping := range f.mappings {
		mapping.Close()
	}
}
