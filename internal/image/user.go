package image

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"rules_elfcheck/internal/execve"
	"rules_elfcheck/internal/filetree"
)

// An account is who a container's command runs as.
type account struct {
	uid    uint32
	groups []uint32
}

// records returns the lines of /etc/passwd or /etc/group, which both start with a name, a password and a number.
func (i *Image) records(file string) (records [][]string) {
	_ = i.Locate(file).Use(func(content []byte) {
		for line := range lines(content) {
			if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= 4 {
				records = append(records, fields)
			}
		}
	})
	return records
}

func parseID(text string) (uint32, bool) {
	id, err := strconv.ParseUint(text, 10, 32)
	return uint32(id), err == nil
}

// account follows the rules for "User" in the OCI image specification.
func (i *Image) account() (a account, ok bool) {
	user, group, hasGroup := strings.Cut(i.Config.User, ":")
	a.uid, ok = parseID(user)
	a.groups = []uint32{0}
	for _, record := range i.records("/etc/passwd") {
		if record[0] == user || record[2] == user {
			a.uid, ok = parseID(record[2])
			a.groups[0], _ = parseID(record[3])
			user = record[0]
			break
		}
	}
	if id, isNumber := parseID(group); isNumber {
		a.groups[0] = id
	}
	for _, record := range i.records("/etc/group") {
		id, _ := parseID(record[2])
		if hasGroup && record[0] == group {
			a.groups[0] = id
		} else if slices.Contains(strings.Split(record[3], ","), user) {
			a.groups = append(a.groups, id)
		}
	}
	return a, ok
}

// allows takes the permission as the bits for others.
func (a account) allows(member *filetree.Member, wanted fs.FileMode) bool {
	mode := member.Mode
	if member.UID == a.uid {
		mode >>= 6
	} else if slices.Contains(a.groups, member.GID) {
		mode >>= 3
	}
	return mode&wanted == wanted
}

// checkUser tells a command that root could start, and the image's user cannot.
func (i *Image) checkUser(command execve.Result) *execve.Failure {
	const read, execute = 0o4, 0o1
	user, _, _ := strings.Cut(i.Config.User, ":")
	if user == "" || user == "root" {
		return nil
	}
	a, ok := i.account()
	if !ok {
		reason := fmt.Sprintf("its user %q is not in %s", user, i.Locate("/etc/passwd"))
		return &execve.Failure{Cause: execve.NotFound, Reason: reason, Fix: "add that user, or give User as a number"}
	}
	if a.uid == 0 {
		return nil
	}
	for n, file := range slices.Concat(command.Scripts, command.Programs) {
		members := i.Tree.Members(file.Name)
		for depth, member := range members {
			wanted, verb := fs.FileMode(execute), "enter a folder on the way to"
			if depth == len(members)-1 {
				if verb = "execute"; n < len(command.Scripts) {
					wanted, verb = read|execute, "read and execute"
				}
			}
			if !a.allows(member, wanted) {
				reason := fmt.Sprintf("its user %s may not %s %s (mode %04o, owner %d:%d)", user, verb, file, member.Mode.Perm(), member.UID, member.GID)
				return &execve.Failure{Cause: execve.NotExecutable, File: file, Reason: reason, Fix: "give it mode 0755, or make that user its owner"}
			}
		}
	}
	return nil
}
