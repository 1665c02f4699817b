package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"

	"rules_elfcheck/internal/filetree"
)

// A watchedMachine is the machine's file system, less the files that machine.bzl does not list
// with their present digest. So a result depends only on what is in the action's cache key, even
// on a remote executor whose libraries differ.
type watchedMachine struct {
	filetree.HostFS
	inventories [][]byte
}

func newWatchedMachine(paths []string) (*watchedMachine, error) {
	m := &watchedMachine{}
	for _, path := range paths {
		mapping, err := m.HostFS.Map(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		m.inventories = append(m.inventories, mapping.Bytes)
	}
	return m, nil
}

// after returns the rest of the line that starts with prefix.
func (m *watchedMachine) after(prefix string) string {
	for _, inventory := range m.inventories {
		if _, rest, found := bytes.Cut(inventory, []byte("\n"+prefix+"\t")); found {
			value, _, _ := bytes.Cut(rest, []byte("\n"))
			return string(value)
		}
	}
	return ""
}

func (m *watchedMachine) digest(name string) (string, error) {
	resolved, err := m.Resolve(name)
	if err != nil {
		return "", err
	}
	if digest := m.after("file\t" + resolved); digest != "" {
		return digest, nil
	}
	return "", filetree.ErrUndeclared
}

func (m *watchedMachine) Stat(name string) (filetree.Info, error) {
	info, err := m.HostFS.Stat(name)
	if err == nil && !info.Type.IsDir() {
		_, err = m.digest(name)
	}
	return info, err
}

func (m *watchedMachine) Map(name string) (filetree.Mapping, error) {
	want, err := m.digest(name)
	if err != nil {
		return filetree.Mapping{}, err
	}
	mapping, err := m.HostFS.Map(name)
	if sum := sha256.Sum256(mapping.Bytes); err == nil && hex.EncodeToString(sum[:]) != want {
		mapping.Close()
		return filetree.Mapping{}, filetree.ErrUndeclared
	}
	return mapping, err
}

func (m *watchedMachine) Head(string, []byte) ([]byte, error)   { return nil, filetree.ErrUndeclared }
func (m *watchedMachine) List(string) ([]filetree.Entry, error) { return nil, filetree.ErrUndeclared }

// Display keeps this machine's paths out of reports. Only the folders of a failed search need theirs.
func (m *watchedMachine) Display(name string) string {
	if info, err := m.HostFS.Stat(name); err == nil && !info.Type.IsDir() {
		return path.Base(name)
	}
	return name
}
