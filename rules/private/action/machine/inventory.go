// Package machine shows an action those files of the machine that are in its cache key.
package machine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// A Tree is the machine's file system, less the files that machine.bzl does not list
// with their present digest, or size and time. So a result depends only on what is in the action's cache key, even
// on a remote executor whose libraries differ.
type Tree struct {
	filetree.HostFS
	inventories [][]byte
}

// Open reads the inventories that machine.bzl wrote.
func Open(paths []string) (*Tree, error) {
	m := &Tree{}
	for _, path := range paths {
		mapping, err := m.HostFS.Map(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		m.inventories = append(m.inventories, mapping.Bytes)
	}
	return m, nil
}

// Python returns the interpreter that python3 on PATH runs, if an inventory has one.
func (m *Tree) Python() string { return m.after("python") }

// after returns the rest of the line that starts with prefix.
func (m *Tree) after(prefix string) string {
	for _, inventory := range m.inventories {
		if _, rest, found := bytes.Cut(inventory, []byte("\n"+prefix+"\t")); found {
			value, _, _ := bytes.Cut(rest, []byte("\n"))
			return string(value)
		}
	}
	return ""
}

// mark returns the digest or the stamp that an inventory has for a file.
func (m *Tree) mark(name string) (string, error) {
	resolved, err := m.Resolve(name)
	if err != nil {
		return "", err
	}
	if mark := m.after("file\t" + resolved); mark != "" {
		return mark, nil
	}
	return "", filetree.ErrUndeclared
}

// Stat implements filetree.Tree.
func (m *Tree) Stat(name string) (filetree.Info, error) {
	info, err := m.HostFS.Stat(name)
	if err == nil && !info.Type.IsDir() {
		_, err = m.mark(name)
	}
	return info, err
}

// Map implements filetree.Tree.
func (m *Tree) Map(name string) (filetree.Mapping, error) {
	want, err := m.mark(name)
	if err != nil {
		return filetree.Mapping{}, err
	}
	mapping, err := m.HostFS.Map(name)
	if err == nil && !hasMark(name, mapping.Bytes, want) {
		mapping.Close()
		return filetree.Mapping{}, filetree.ErrUndeclared
	}
	return mapping, err
}

func hasMark(name string, content []byte, mark string) bool {
	if !strings.Contains(mark, "@") {
		sum := sha256.Sum256(content)
		return hex.EncodeToString(sum[:]) == mark
	}
	info, err := os.Stat(name)
	return err == nil && fmt.Sprintf("%d@%d", len(content), info.ModTime().Unix()) == mark
}

// Head implements filetree.Tree.
func (m *Tree) Head(string, []byte) ([]byte, error) { return nil, filetree.ErrUndeclared }

// List implements filetree.Tree.
func (m *Tree) List(string) ([]filetree.Entry, error) { return nil, filetree.ErrUndeclared }

// Display keeps this machine's paths out of reports. Only the folders of a failed search need theirs.
func (m *Tree) Display(name string) string {
	if info, err := m.HostFS.Stat(name); err == nil && !info.Type.IsDir() {
		return path.Base(name)
	}
	return name
}
