package filetree

import "syscall"

// HasCapability implements Tree.
func (HostFS) HasCapability(name string) bool {
	size, err := syscall.Getxattr(name, "security.capability", nil)
	return err == nil && size > 0
}
