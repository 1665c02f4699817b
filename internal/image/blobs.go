package image

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// A digest is an algorithm, a colon and hexadecimal digits.
type digest string

func (d digest) hex() string { return string(d[strings.IndexByte(string(d), ':')+1:]) }

func (d digest) newHash() hash.Hash {
	if strings.HasPrefix(string(d), "sha512:") {
		return sha512.New()
	}
	return sha256.New()
}

// check also keeps a digest from naming any file but a blob.
func (d digest) check() error {
	algorithm, digits, _ := strings.Cut(string(d), ":")
	if algorithm != "sha256" && algorithm != "sha512" || len(digits) != 2*d.newHash().Size() || strings.Trim(digits, "0123456789abcdef") != "" {
		return fmt.Errorf("%.200q is not a digest", d)
	}
	return nil
}

// A blob is a file of an image, and what it is said to hold.
type blob struct {
	name   string
	digest digest
	// size is negative where none is stated.
	size int64
	// isOfTar says that the digest is of the layer once it is uncompressed.
	isOfTar bool
}

func (r *repository) blobOf(described descriptor) (blob, error) {
	if err := described.Digest.check(); err != nil {
		return blob{}, err
	}
	return blob{name: r.blobName(described.Digest), digest: described.Digest, size: described.Size}, nil
}

// A MissingError names a file that an image lacks.
type MissingError struct{ Name string }

func (e *MissingError) Error() string { return e.Name + " is missing" }
func (e *MissingError) Unwrap() error { return fs.ErrNotExist }

func (r *repository) open(name string) ([]byte, error) {
	if !fs.ValidPath(path.Clean(name)) {
		return nil, fmt.Errorf("the name %.200q leaves the image", name)
	}
	file := r.Top.Join(path.Clean(name))
	if i := slices.IndexFunc(r.Blobs, func(other filetree.Path) bool { return other.Base() == file.Base() }); i >= 0 && !file.Exists() {
		file = r.Blobs[i]
	}
	content, err := r.reader.Store.Map(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &MissingError{name}
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}

func (r *repository) openBlob(b blob) ([]byte, error) {
	content, err := r.open(b.name)
	if err == nil && int64(len(content)) < b.size {
		return nil, fmt.Errorf("%s is cut short: it has %d bytes of %d", b.name, len(content), b.size)
	}
	return content, err
}

func (b blob) verify(content []byte) error {
	sum := b.digest.newHash()
	sum.Write(content)
	return b.compare(sum)
}

func (b blob) compare(sum hash.Hash) error {
	if found := hex.EncodeToString(sum.Sum(nil)); found != b.digest.hex() {
		return fmt.Errorf("%s has the wrong digest: %.12s and not %.12s", b.name, found, b.digest.hex())
	}
	return nil
}

// A reading is the work on one layer.
type reading struct {
	blob
	content          []byte
	members          []*filetree.Member
	err, digestError error
}

// readLayers reads each layer once, however often it is applied, and the largest first.
func (r *repository) readLayers(plans []*plan) (map[blob][]*filetree.Member, error) {
	members := map[blob][]*filetree.Member{}
	var readings []*reading
	for _, plan := range plans {
		for _, layer := range plan.layers {
			if _, seen := members[layer]; !seen {
				content, err := r.openBlob(layer)
				if err != nil {
					return nil, err
				}
				members[layer], readings = nil, append(readings, &reading{blob: layer, content: content})
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b *reading) int { return cmp.Compare(len(b.content), len(a.content)) })
	// A layer's digest is worked out beside its unpacking, while its pages are in memory. The largest
	// layer decides how long all takes, so there are no more workers than cores, and it has one to itself.
	var next atomic.Int64
	parallel.For(runtime.GOMAXPROCS(0), func(int) {
		for task := int(next.Add(1)) - 1; task < 2*len(readings); task = int(next.Add(1)) - 1 {
			if each := readings[task/2]; task%2 == 0 {
				each.err = filetree.Guard(func() error { return each.unpack(r.reader) })
			} else if !each.isOfTar {
				each.digestError = filetree.Guard(func() error { return each.verify(each.content) })
			}
		}
	})
	for _, each := range readings {
		if err := cmp.Or(each.digestError, each.err); err != nil {
			return nil, err
		}
		members[each.blob] = each.members
	}
	return members, nil
}

func (l *reading) unpack(reader *archive.Reader) (err error) {
	var sum hash.Hash
	if l.isOfTar {
		sum = l.digest.newHash()
	}
	if l.members, err = reader.ReadLayer(l.content, sum); err != nil {
		return archive.At(l.name, err)
	}
	if l.isOfTar {
		return l.compare(sum)
	}
	return nil
}
