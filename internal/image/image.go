// Package image reads container images: OCI layouts, what docker save writes, and archives of
// either. It gives the file system that a container would start with, and the command that it would run.
package image

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/filetree"
)

// An Image is one platform's file system and settings.
type Image struct {
	Tree *filetree.Unpacked
	// Name is the path of the image, and what tells it from the others that are kept there.
	Name     string
	Platform Platform
	Config   Config
	layers   []Layer
	packages func() packageFiles
}

// Config is the part of an image's configuration that decides whether its command starts.
type Config struct {
	Entrypoint, Cmd, Env []string
	WorkingDir, User     string
}

// A Layer is one step of an image's history.
type Layer struct {
	// Number counts from 1.
	Number, Of int
	Digest     string
	// CreatedBy is the command that made it, where the image records one.
	CreatedBy string
}

func (l Layer) String() string {
	const shownDigits, shownCommand = 12, 80
	algorithm, digits, _ := strings.Cut(l.Digest, ":")
	text := fmt.Sprintf("layer %d of %d (%s:%.*s", l.Number, l.Of, algorithm, shownDigits, digits)
	command := []rune(strings.Join(strings.Fields(strings.TrimSuffix(l.CreatedBy, "# buildkit")), " "))
	if len(command) > shownCommand {
		command = append(command[:shownCommand], []rune("...")...)
	}
	if len(command) > 0 {
		text += ", " + string(command)
	}
	return text + ")"
}

// IsFolder reports whether a folder is an image.
func IsFolder(folder filetree.Path) bool { return formatOf(folder) != nil }

// A Source is where images are kept.
type Source struct {
	// Top is a folder for which IsFolder is true, and Name what the user calls it.
	Top  filetree.Path
	Name string
	// Blobs are further files that may be blobs of a layout. Each is named by its digest.
	Blobs []filetree.Path
	// Choose, if set, picks the one platform to read.
	Choose func([]Platform) int
}

// Read returns each Linux image of a source.
func Read(reader *archive.Reader, source Source) (images []*Image, err error) {
	source.Name = strings.TrimRight(source.Name, "/")
	err = filetree.Guard(func() error {
		images, err = (&repository{reader: reader, Source: source}).read()
		return err
	})
	return images, err
}

func (r *repository) read() ([]*Image, error) {
	plans, err := formatOf(r.Top)(r)
	if err != nil {
		return nil, archive.Damaged("image", err)
	}
	var platforms []Platform
	for _, plan := range plans {
		platforms = append(platforms, plan.Platform)
	}
	switch {
	case len(plans) == 0:
		return nil, errors.New("it holds no image for Linux")
	case r.Choose != nil:
		plans = plans[r.Choose(platforms):][:1]
	}
	members, err := r.readLayers(plans)
	if err != nil {
		return nil, archive.Damaged("image", err)
	}
	var images []*Image
	var files int
	for i, plan := range plans {
		image, err := plan.apply(r.Name+label(plans, i), members)
		if err != nil {
			return nil, archive.Damaged("image", err)
		}
		if files += image.Tree.Len(); files > archive.MaxMembers {
			return nil, archive.TooManyMembers(archive.MaxMembers)
		}
		images = append(images, image)
	}
	return images, nil
}

// label tells an image from the others of its source, by as little as will do.
func label(plans []*plan, index int) string {
	var parts []string
	own := plans[index]
	if own.tag != "" && slices.ContainsFunc(plans, func(p *plan) bool { return p.tag != own.tag }) {
		parts = append(parts, own.tag)
	}
	if slices.ContainsFunc(plans, func(p *plan) bool { return p.Platform != own.Platform }) {
		parts = append(parts, own.Platform.String())
	}
	if slices.ContainsFunc(plans, func(p *plan) bool { return p != own && p.tag == own.tag && p.Platform == own.Platform }) {
		parts = append(parts, fmt.Sprint(index+1))
	}
	if parts == nil {
		return ""
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// apply follows "Applying Changesets" of the OCI image specification.
func (p *plan) apply(name string, members map[blob][]*filetree.Member) (*Image, error) {
	image := &Image{Name: name, Platform: p.Platform, Config: p.Config}
	image.Tree = filetree.NewUnpacked(nil, func(file string) string {
		if file == "/" {
			return name
		}
		return name + ":" + file
	})
	image.packages = sync.OnceValue(image.readPackages)
	history := slices.DeleteFunc(slices.Clone(p.History), func(step step) bool { return step.EmptyLayer })
	var applied int
	for i, content := range p.layers {
		layer := Layer{Number: i + 1, Of: len(p.layers), Digest: string(content.digest)}
		if len(history) == len(p.layers) {
			layer.CreatedBy = history[i].CreatedBy
		}
		if image.layers = append(image.layers, layer); i > 0 {
			image.Tree.NextLayer()
		}
		if applied += len(members[content]); applied > archive.MaxMembers {
			return nil, archive.TooManyMembers(archive.MaxMembers)
		}
		for _, member := range members[content] {
			if err := archive.Apply(image.Tree, member); err != nil {
				return nil, fmt.Errorf("layer %d: %w", layer.Number, err)
			}
		}
	}
	// The runtime makes the working folder. Where it cannot, Start tells.
	if _, err := image.Tree.Stat(image.WorkingFolder().Name); errors.Is(err, fs.ErrNotExist) {
		image.Tree.MakeFolder(image.WorkingFolder().Name)
	}
	return image, nil
}

// LayerOf returns the layer that brought the file that a name leads to.
func (i *Image) LayerOf(name string) (Layer, bool) {
	number, _ := i.Tree.AddedBy(name)
	if number == 0 || number > len(i.layers) {
		return Layer{}, false
	}
	return i.layers[number-1], true
}

// Removal says which layer made a name lead nowhere, and how. It takes the first of the names that
// once led to a file, and is empty where none did.
func (i *Image) Removal(names ...string) string {
	for _, name := range names {
		removal, ok := i.Tree.RemovedBy(name)
		if !ok {
			continue
		}
		switch layer := i.layers[removal.Layer-1]; {
		case !removal.IsReplaced:
			return fmt.Sprintf("%s deleted %s", layer, removal.Name)
		case removal.Was == removal.Now:
			return fmt.Sprintf("%s made the symlink %s lead elsewhere", layer, removal.Name)
		default:
			return fmt.Sprintf("%s replaced the %s %s with a %s", layer, describeType(removal.Was), removal.Name, describeType(removal.Now))
		}
	}
	return ""
}

func describeType(kind fs.FileMode) string {
	switch kind {
	case fs.ModeDir:
		return "folder"
	case fs.ModeSymlink:
		return "symlink"
	}
	return "file"
}
