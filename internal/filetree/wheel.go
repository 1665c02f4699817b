package filetree

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Limits of a wheel. The largest published ones unpack to about 5 GiB, in 20,000 files.
const (
	MaxWheelBytes   = 16 << 30
	MaxWheelMembers = 500_000
	maxWheelDepth   = 256
)

// A member above this size is unpacked to an unlinked temporary file, and not to the heap.
const maxHeapMember = 256 << 10

// A wheel's packages lie as deep as in an installation, so a run path that leaves them does not come back.
const (
	wheelPrefix = "/prefix"
	wheelSite   = wheelPrefix + "/lib/python/site-packages"
)

// A Wheel is the tree that installing a .whl file would make, read in place.
type Wheel struct {
	*Manifest
	name    string
	archive *zip.ReadCloser
	// outsideSite has the names of the scripts and data, by where they are installed.
	outsideSite map[string]string
}

// A DamagedMemberError says that a wheel's member does not unpack.
type DamagedMemberError struct {
	Member string
	Cause  error
}

func (e *DamagedMemberError) Error() string {
	return fmt.Sprintf("damaged wheel: member %s: %v", e.Member, e.Cause)
}

// OpenWheel reads the directory of the wheel at a machine path.
func OpenWheel(name string) (*Wheel, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, fmt.Errorf("damaged wheel: %w", err)
	}
	wheel := &Wheel{name: name, archive: archive, outsideSite: map[string]string{}}
	wheel.Manifest = NewManifest(wheel.describe)
	if err := wheel.addMembers(); err != nil {
		wheel.Close()
		return nil, err
	}
	return wheel, nil
}

func (w *Wheel) describe(installed string) string {
	if member, ok := strings.CutPrefix(installed, wheelSite); ok {
		return w.name + member
	}
	if member, ok := w.outsideSite[installed]; ok {
		return w.name + "/" + member
	}
	return "(installation)" + strings.TrimPrefix(installed, wheelPrefix)
}

func (w *Wheel) addMembers() error {
	if len(w.archive.File) > MaxWheelMembers {
		return fmt.Errorf("wheel has more than the limit of %d members", MaxWheelMembers)
	}
	w.place(wheelSite).children = map[string]*member{}
	remaining := uint64(MaxWheelBytes)
	for _, file := range w.archive.File {
		if file.UncompressedSize64 > remaining {
			return fmt.Errorf("wheel unpacks to more than the limit of %d GiB", MaxWheelBytes>>30)
		}
		remaining -= file.UncompressedSize64
		name := strings.TrimPrefix(file.Name, "./")
		if name == "" || strings.HasSuffix(name, "/") {
			continue
		}
		if !fs.ValidPath(name) || strings.Count(name, "/") > maxWheelDepth {
			return fmt.Errorf("damaged wheel: member name %.200q leaves the wheel or is nested too deep", name)
		}
		installed := installedName(name)
		if !strings.HasPrefix(installed, wheelSite) {
			w.outsideSite[installed] = name
		}
		placed := w.place(installed)
		placed.content = zipped{file, placed}
	}
	return nil
}

// installedName moves NAME.data/SCHEME/... to where an installer puts it.
func installedName(name string) string {
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 && strings.HasSuffix(parts[0], ".data") {
		switch parts[1] {
		case "platlib", "purelib":
			return wheelSite + "/" + parts[2]
		case "scripts":
			return wheelPrefix + "/bin/" + parts[2]
		case "data":
			return wheelPrefix + "/" + parts[2]
		}
	}
	return wheelSite + "/" + name
}

// Top returns the folder that holds the wheel's packages, scripts and data.
func (w *Wheel) Top() Path { return Path{w.Manifest, wheelPrefix} }

// Close releases the archive.
func (w *Wheel) Close() { _ = w.archive.Close() }

type zipped struct {
	file   *zip.File
	member *member
}

func (z zipped) stat() (Info, error) {
	return Info{ID: ID{member: z.member}, Perm: z.file.Mode().Perm(), Size: int64(z.file.UncompressedSize64)}, nil
}

// unpack writes at most limit bytes. Package zip stops a member that outgrows its stated size.
func (z zipped) unpack(to io.Writer, limit int64) error {
	reader, err := z.file.Open()
	if err == nil {
		defer reader.Close()
		_, err = io.Copy(to, io.LimitReader(reader, limit))
	}
	if isWriteError := errors.As(err, new(*fs.PathError)); err == nil || isWriteError {
		return err
	}
	return &DamagedMemberError{z.file.Name, err}
}

func (z zipped) head(buffer []byte) ([]byte, error) {
	var start bytes.Buffer
	err := z.unpack(&start, int64(len(buffer)))
	return buffer[:copy(buffer, start.Bytes())], err
}

func (z zipped) mapAll() (Mapping, error) {
	size := int64(z.file.UncompressedSize64)
	if size <= maxHeapMember {
		var whole bytes.Buffer
		err := z.unpack(&whole, size+1)
		return Mapping{Bytes: whole.Bytes()}, err
	}
	spill, err := os.CreateTemp("", "elfcheck-")
	if err != nil {
		return Mapping{}, err
	}
	defer spill.Close()
	if err := os.Remove(spill.Name()); err != nil {
		return Mapping{}, err
	}
	if err := z.unpack(spill, size+1); err != nil {
		return Mapping{}, err
	}
	return mapDescriptor(int(spill.Fd()), size)
}
