//go:build !linux

package filetree

// HasCapability implements Tree. Only Linux has file capabilities.
func (HostFS) HasCapability(string) bool { return false }
