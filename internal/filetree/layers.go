package filetree

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// NextLayer begins a layer. Layers count from 1, and a new tree is at its first.
func (u *Unpacked) NextLayer() { u.layer++ }

// Len returns how many files and folders have been added, in all layers.
func (u *Unpacked) Len() int { return u.nodes }

// Add puts a member at name, making the folders on the way. It replaces what is there, unless both
// are folders. As with dpkg, a folder of the base stays, and so does its symlink to a folder.
func (u *Unpacked) Add(name string, member *Member) error {
	added := &node{Member: member, spelling: member.Name}
	if member.IsHardLink {
		t, err := u.resolve(member.Link, lookup{layer: u.layer, keepsLink: true})
		if err != nil || t.last() == nil || t.last().Mode.IsDir() {
			return fmt.Errorf("member %.200q is a hard link to %.200q, which is no earlier file", member.Name, member.Link)
		}
		added.Member = t.last().Member
	}
	folder, element := path.Split(name)
	if element == "" {
		return nil // The top is a folder, whatever a member says of it.
	}
	t, err := u.resolve(folder, lookup{layer: u.layer, makesFolders: true})
	if err != nil {
		return fmt.Errorf("the folder of member %.200q: %w", member.Name, err)
	}
	// The member's own name is kept anyway, and the one that it is added under need not be.
	if strings.HasSuffix(member.Name, element) {
		element = member.Name[len(member.Name)-len(element):]
	}
	parent := t.last()
	present := parent.child(element, u.layer)
	if parent.children[element] == nil && parent.isMerged && added.Mode&(fs.ModeDir|fs.ModeSymlink) != 0 &&
		(Path{u.base, string(t.name) + "/" + element}).IsDir() {
		return nil
	}
	if present != nil && present.Mode.IsDir() && added.Mode.IsDir() {
		present.Member, present.touched = member, u.layer
		return nil
	}
	u.put(parent, element, added)
	return nil
}

// MakeFolder makes the folders of a name, as far as it can.
func (u *Unpacked) MakeFolder(name string) {
	_, _ = u.resolve(name, lookup{layer: u.layer, makesFolders: true})
}

// folderAt returns the tree's own folder under parent, given what a lookup found there.
func (u *Unpacked) folderAt(parent *node, element string, found *node, isFolder bool) *node {
	if found == nil || !isFolder {
		found = &node{Member: &Member{Mode: fs.ModeDir | 0o755}, isMerged: isFolder}
		u.put(parent, element, found)
	}
	found.touched = u.layer
	return found
}

func (u *Unpacked) put(parent *node, element string, added *node) {
	added.added, added.touched, added.previous = u.layer, u.layer, parent.children[element]
	if replaced := added.previous; replaced != nil && replaced.added == u.layer {
		added.previous = replaced.previous
	}
	if parent.children == nil {
		parent.children = map[string]*node{}
	}
	parent.children[element] = added
	u.nodes++
}

// Remove takes away what lower layers, or the base, have at name. What this layer has put there stays.
func (u *Unpacked) Remove(name string) {
	t, err := u.resolve(name, lookup{layer: u.layer, keepsLink: true})
	switch {
	case err != nil || t.last() == u.top:
	case t.last() != nil:
		u.remove(t.last())
	default:
		folder, element := path.Split(t.String())
		if t, err := u.resolve(folder, lookup{layer: u.layer, makesFolders: true}); err == nil {
			u.put(t.last(), element, &node{Member: &Member{}, removed: u.layer})
		}
	}
}

// Empty takes away what lower layers, or the base, have in a folder.
func (u *Unpacked) Empty(name string) {
	t, err := u.resolve(name, lookup{layer: u.layer, keepsLink: true})
	if err == nil && t.last() == nil {
		t, err = u.resolve(name, lookup{layer: u.layer, makesFolders: true})
	}
	if err == nil {
		t.last().touched = u.layer
		u.empty(t.last())
	}
}

func (u *Unpacked) remove(n *node) {
	if n.touched == u.layer {
		u.empty(n)
	} else if n.removed == 0 {
		n.removed = u.layer
	}
}

func (u *Unpacked) empty(folder *node) {
	if folder.emptied != u.layer {
		folder.emptied, folder.isMerged = u.layer, false
		for _, child := range folder.children {
			u.remove(child)
		}
	}
}

// AddedBy returns the layer that brought the file that a name leads to, or 0, and whether the file
// took the place of a lower layer's.
func (u *Unpacked) AddedBy(name string) (layer int, replaces bool) {
	if t, err := u.resolve(name, lookup{layer: u.layer}); err == nil && t.last() != nil {
		return int(t.last().added), t.last().previous != nil
	}
	return 0, false
}

// A Removal tells how a name ceased to lead to a file.
type Removal struct {
	Layer int
	// Name is what the layer removed or replaced: the file, or a folder or symlink on the way to it.
	Name string
	// Was is the type of that. If it was replaced, Now is the type of what took its place.
	Was, Now   fs.FileMode
	IsReplaced bool
}

// RemovedBy explains a name that leads nowhere, if it led to a file in some lower layer.
func (u *Unpacked) RemovedBy(name string) (Removal, bool) {
	for layer := u.layer; layer > 0; layer-- {
		if _, err := u.resolve(name, lookup{layer: layer}); err != nil {
			continue
		}
		if layer == u.layer {
			break
		}
		removal := Removal{Layer: int(layer) + 1, Name: name}
		// The first file on the way that the next layer changed is the cause.
		isFound := false
		_, _ = u.resolve(name, lookup{layer: layer, visit: func(t *trail, element string, before *node) {
			after := t.last().child(element, layer+1)
			isSame := after != nil && after.Mode.Type() == before.Mode.Type() && after.Link == before.Link
			if !isFound && !isSame {
				isFound = true
				removal.Name, removal.Was = string(t.name)+"/"+element, before.Mode.Type()
				if after != nil {
					removal.Now, removal.IsReplaced = after.Mode.Type(), true
				}
			}
		}})
		return removal, true
	}
	return Removal{}, false
}

// Find returns every name that ends in the element, in any layer, and so also those that now lead nowhere.
func (u *Unpacked) Find(element string) []string {
	u.indexOnce.Do(func() {
		u.index = map[string][]*place{}
		u.indexFolder(u.top, nil)
	})
	var names []string
	for _, found := range u.index[element] {
		name := "/" + element
		for ; found != nil; found = found.parent {
			name = "/" + found.element + name
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A place is a folder, by the way to it. The top is nil.
type place struct {
	parent  *place
	element string
}

func (u *Unpacked) indexFolder(folder *node, at *place) {
	for element, child := range folder.children {
		for ; child != nil; child = child.previous {
			if child.Mode.IsDir() {
				u.indexFolder(child, &place{at, element})
			} else {
				u.index[element] = append(u.index[element], at)
			}
		}
	}
}
