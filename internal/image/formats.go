package image

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/filetree"
)

// Limits of an image's description. Docker allows 127 layers, and registries a manifest of 4 MiB.
const (
	MaxLayers       = 1000
	MaxManifests    = 256
	maxDocumentSize = 8 << 20
)

// LayoutMarker is the file at the top of an OCI layout.
const LayoutMarker = "oci-layout"

// A repository is the reading of one source.
type repository struct {
	Source
	reader *archive.Reader
	plans  []*plan
	seen   map[digest]bool
	// isPartial allows an index to list platforms that were left out.
	isPartial bool
	absent    error
	// blobName gives the file of a digest.
	blobName func(digest) string
}

// A plan is an image whose layers are yet to be read.
type plan struct {
	Platform
	Config  Config
	History []step
	RootFS  struct {
		DiffIDs []digest `json:"diff_ids"`
	}
	tag    string
	layers []blob
}

type step struct {
	CreatedBy  string `json:"created_by"`
	EmptyLayer bool   `json:"empty_layer"`
}

type descriptor struct {
	MediaType   string
	Digest      digest
	Size        int64
	Platform    *Platform
	Annotations map[string]string
}

// A manifest is also an index, where it has Manifests.
type manifest struct {
	Manifests []descriptor
	Config    *descriptor
	Layers    []descriptor
}

// A savedImage is an entry of the manifest.json that docker save writes.
type savedImage struct {
	Config           string
	RepoTags, Layers []string
}

// formatOf returns the function that lists a folder's images, or nil.
func formatOf(top filetree.Path) func(*repository) ([]*plan, error) {
	if top.Join(LayoutMarker).Exists() {
		return (*repository).readLayout
	}
	var start string
	if file := top.Join("manifest.json"); file.Exists() {
		head, _ := file.Tree.Head(file.Name, make([]byte, 4096))
		start = strings.TrimSpace(string(head))
	}
	switch {
	case strings.HasPrefix(start, "[") && strings.Contains(start, `"Config"`):
		return (*repository).readSaved
	case strings.Contains(start, `"schemaVersion"`) && top.Join("version").Exists():
		return (*repository).readSkopeoFolder
	case top.Join("index.json").Exists() && top.Join("blobs/sha256").IsDir():
		return (*repository).readLayout
	// An image that has lost its manifest must not pass for an archive with nothing to check.
	case top.Join("repositories").Exists() && len(filetree.Glob(top, "*/layer.tar")) > 0:
		return (*repository).readSaved
	}
	return nil
}

func (r *repository) readJSON(name string, value any) error {
	content, err := r.open(name)
	if err != nil {
		return err
	}
	return decode(name, content, value)
}

func decode(name string, content []byte, value any) error {
	if len(content) > maxDocumentSize {
		return archive.LimitError(fmt.Sprintf("%s is larger than the limit of %d MiB", name, maxDocumentSize>>20))
	}
	if err := json.Unmarshal(content, value); err != nil {
		return fmt.Errorf("%s is not valid: %s", name, err.Error())
	}
	return nil
}

func (r *repository) readDocument(described descriptor, value any) error {
	document, err := r.blobOf(described)
	if err != nil {
		return err
	}
	content, err := r.openBlob(document)
	if err == nil {
		err = document.verify(content)
	}
	if err != nil {
		return err
	}
	return decode(document.name, content, value)
}

func (r *repository) readLayout() ([]*plan, error) {
	r.blobName = func(d digest) string { return "blobs/" + strings.Replace(string(d), ":", "/", 1) }
	// docker save writes the whole index of an image, but only the platforms that were pulled.
	r.isPartial = r.Top.Join("manifest.json").Exists()
	r.seen = map[digest]bool{}
	var index manifest
	if err := r.readJSON("index.json", &index); err != nil {
		return nil, err
	}
	if err := r.addIndex(index, "", 0); err != nil || len(r.plans) > 0 {
		return r.plans, err
	}
	return nil, r.absent
}

func (r *repository) readSkopeoFolder() ([]*plan, error) {
	r.blobName = func(d digest) string { return d.hex() }
	var top manifest
	if err := r.readJSON("manifest.json", &top); err != nil {
		return nil, err
	}
	err := r.addManifest(top, nil, "")
	return r.plans, err
}

func (r *repository) addIndex(index manifest, tag string, depth int) error {
	if depth > archive.MaxNesting {
		return archive.LimitError(fmt.Sprintf("its indexes nest deeper than the limit of %d", archive.MaxNesting))
	}
	for _, entry := range index.Manifests {
		if r.seen[entry.Digest] || entry.Platform != nil && !entry.Platform.isLinux() {
			continue
		}
		if r.seen[entry.Digest] = true; len(r.seen) > MaxManifests {
			return errTooManyManifests
		}
		tag := cmp.Or(tag, entry.Annotations["io.containerd.image.name"], entry.Annotations["org.opencontainers.image.ref.name"])
		var child manifest
		err := r.readDocument(entry, &child)
		switch {
		case errors.Is(err, fs.ErrNotExist) && r.isPartial && depth > 0:
			r.absent, err = err, nil
		case err != nil:
		case child.Manifests != nil:
			err = r.addIndex(child, tag, depth+1)
		default:
			err = r.addManifest(child, entry.Platform, tag)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	errTooManyManifests = archive.LimitError(fmt.Sprintf("it has more than the limit of %d manifests", MaxManifests))
	errTooManyLayers    = archive.LimitError(fmt.Sprintf("it has more than the limit of %d layers", MaxLayers))
)

var configTypes = []string{"", "application/vnd.oci.image.config.v1+json", "application/vnd.docker.container.image.v1+json"}

// addManifest passes over signatures, attestations and other artifacts.
func (r *repository) addManifest(m manifest, platform *Platform, tag string) error {
	switch {
	case m.Config == nil:
		return errors.New("a manifest names no configuration")
	case !slices.Contains(configTypes, m.Config.MediaType):
		return nil
	case len(m.Layers) > MaxLayers:
		return errTooManyLayers
	}
	p := &plan{tag: tag}
	if err := r.readDocument(*m.Config, p); err != nil {
		return err
	}
	// A runtime picks an image by what the index says of it.
	if platform != nil && platform.Architecture != "" {
		p.Platform = *platform
	}
	isTar := func(layer descriptor) bool { return layer.MediaType == "" || strings.Contains(layer.MediaType, "tar") }
	if !p.isLinux() || len(m.Layers) > 0 && !slices.ContainsFunc(m.Layers, isTar) {
		return nil
	}
	for _, described := range m.Layers {
		if strings.HasSuffix(described.MediaType, "+encrypted") {
			return fmt.Errorf("layer %s is encrypted", described.Digest)
		}
		layer, err := r.blobOf(described)
		if err != nil {
			return err
		}
		p.layers = append(p.layers, layer)
	}
	r.plans = append(r.plans, p)
	return nil
}

func (r *repository) readSaved() ([]*plan, error) {
	var saved []savedImage
	if err := r.readJSON("manifest.json", &saved); err != nil {
		return nil, err
	}
	if len(saved) > MaxManifests {
		return nil, errTooManyManifests
	}
	for _, entry := range saved {
		p, err := r.readSavedConfig(entry.Config)
		switch {
		case err != nil:
			return nil, err
		case !p.isLinux():
			continue
		case len(entry.Layers) > MaxLayers:
			return nil, errTooManyLayers
		case len(entry.Layers) != len(p.RootFS.DiffIDs):
			return nil, fmt.Errorf("manifest.json lists %d layers, and its configuration %d", len(entry.Layers), len(p.RootFS.DiffIDs))
		}
		if len(entry.RepoTags) > 0 {
			p.tag = entry.RepoTags[0]
		}
		for i, name := range entry.Layers {
			if err := p.RootFS.DiffIDs[i].check(); err != nil {
				return nil, err
			}
			// A layer that repeats is a symlink, and is read once under its real name.
			if file := r.Top.Join(name); r.Top.Name == "/" {
				name = strings.TrimPrefix(file.Real().Name, "/")
			}
			p.layers = append(p.layers, blob{name: name, digest: p.RootFS.DiffIDs[i], size: -1, isOfTar: true})
		}
		r.plans = append(r.plans, p)
	}
	return r.plans, nil
}

// readSavedConfig verifies a configuration by its name, which is its digest.
func (r *repository) readSavedConfig(name string) (*plan, error) {
	content, err := r.open(name)
	if err != nil {
		return nil, err
	}
	named := digest("sha256:" + strings.TrimPrefix(strings.TrimSuffix(path.Base(name), ".json"), "sha256:"))
	if named.check() == nil {
		if err := (blob{name: name, digest: named}).verify(content); err != nil {
			return nil, err
		}
	}
	p := &plan{}
	return p, decode(name, content, p)
}
