package image

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
)

// IsPacked reports whether a file is an archive, or a folder an image.
func IsPacked(file filetree.Path, info filetree.Info) bool {
	if info.Type.IsDir() {
		return IsFolder(file)
	}
	// Most files are libraries, and need not be opened for this.
	isNamedSo := archive.HasName(file.Name)
	if !info.Type.IsRegular() || !isNamedSo && strings.Contains(file.Base(), ".so") {
		return false
	}
	head, _ := file.Tree.Head(file.Name, make([]byte, archive.HeadSize))
	return !elffile.IsELF(head) && (isNamedSo || archive.Recognizes(head))
}

// TopOf returns the top of an archive that holds images.
func TopOf(a archive.Archive) (filetree.Path, bool) {
	markers := []string{LayoutMarker, "index.json", "manifest.json", "repositories"}
	if !slices.ContainsFunc(a.Members, func(member *filetree.Member) bool { return slices.Contains(markers, member.Name) }) {
		return filetree.Path{}, false
	}
	tree, err := a.Unpack(nil, func(name string) string { return name })
	top := filetree.Path{Tree: tree, Name: "/"}
	return top, err == nil && IsFolder(top)
}

// A Sysroot is an image or an archive that stands for "/".
type Sysroot struct {
	Tree *filetree.Unpacked
	// Image is nil for an archive, which may be a compiler's sysroot and not a whole system.
	Image *Image
}

// OpenSysroot reads source.Top, which is an image's folder or any archive. Of several platforms,
// it takes the one that a sample's header is for, or else this machine's.
func OpenSysroot(store *archive.Store, source Source, samples ...elffile.Header) (Sysroot, error) {
	reader := archive.NewReader(store)
	if !source.Top.IsDir() {
		content, err := store.Map(source.Top)
		if err != nil {
			return Sysroot{}, err
		}
		if !archive.Recognizes(content) && !archive.HasName(source.Top.Name) {
			return Sysroot{}, errors.New("it is no folder, image or archive")
		}
		opened, err := reader.Read(source.Top.Name, content)
		if err != nil {
			return Sysroot{}, err
		}
		opened.StripTopFolder()
		var isImage bool
		if source.Top, isImage = TopOf(opened); !isImage {
			tree, err := opened.Unpack(nil, func(name string) string { return source.Name + name })
			return Sysroot{Tree: tree}, err
		}
	}
	source.Choose = func(platforms []Platform) int { return choose(platforms, samples) }
	images, err := Read(reader, source)
	if err != nil {
		return Sysroot{}, err
	}
	return Sysroot{images[0].Tree, images[0]}, nil
}

func choose(platforms []Platform, samples []elffile.Header) int {
	for _, sample := range samples {
		if i := slices.IndexFunc(platforms, func(p Platform) bool { return p.IsNative(sample) }); i >= 0 {
			return i
		}
	}
	return max(slices.IndexFunc(platforms, func(p Platform) bool { return p.Architecture == runtime.GOARCH }), 0)
}
