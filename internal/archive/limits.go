package archive

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// Limits of one archive or image, with all that is nested in it. The largest images in use have
// about 20 GB in two million files, and the largest wheels 5 GiB in 20,000.
const (
	MaxBytes        = 64 << 30
	MaxMembers      = 3_000_000
	MaxNesting      = 8
	MaxWheelBytes   = 16 << 30
	MaxWheelMembers = 500_000
	// maxName is Linux's PATH_MAX.
	maxName = 4096
	// maxWindow is what the zstd and xz programs need at their highest ordinary levels.
	maxWindow = 128 << 20
)

// A LimitError refuses an input that is sound, but past a limit.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var errTooLarge = tooLarge(MaxBytes)

func tooLarge(limit int64) error {
	return LimitError(fmt.Sprintf("it unpacks to more than the limit of %d GiB", limit>>30))
}

// TooManyMembers is the error for an input that is past a limit on members.
func TooManyMembers(limit int64) error {
	return LimitError(fmt.Sprintf("it has more than the limit of %d members", limit))
}

// A Reader reads one archive or image, and holds all that is in it to one set of limits.
// It is safe for concurrent use.
type Reader struct {
	Store                *Store
	maxBytes, maxMembers int64
	bytes, members       atomic.Int64
	// outer is the reader of what a wheel lies in, since a wheel has limits of its own.
	outer  *Reader
	unread atomic.Pointer[error]
}

// Unread returns why a member that was asked for could not be unpacked, or nil if all could be.
func (r *Reader) Unread() error {
	if err := r.unread.Load(); err != nil {
		return *err
	}
	return nil
}

// NewReader returns a reader that unpacks into store.
func NewReader(store *Store) *Reader {
	return &Reader{Store: store, maxBytes: MaxBytes, maxMembers: MaxMembers}
}

// count is called with stated sizes, before anything is unpacked.
func (r *Reader) count(members, bytes uint64) error {
	if bytes > uint64(r.maxBytes) || r.bytes.Add(int64(bytes)) > r.maxBytes {
		return tooLarge(r.maxBytes)
	}
	if members > uint64(r.maxMembers) || r.members.Add(int64(members)) > r.maxMembers {
		return TooManyMembers(r.maxMembers)
	}
	return nil
}

var errTruncated = errors.New("it is cut short")

// Damaged blames an error on the input, unless it has a cause of another kind.
func Damaged(what string, err error) error { return At("damaged "+what, err) }

// At says where in the input an error is, unless it has a cause of another kind.
func At(place string, err error) error {
	switch {
	case err == nil, errors.As(err, new(LimitError)), errors.As(err, new(*TemporaryError)), errors.As(err, new(*MemberError)):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errTruncated
	}
	return fmt.Errorf("%s: %w", place, err)
}
