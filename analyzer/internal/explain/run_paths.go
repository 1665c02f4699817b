package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/words"
)

// remainsOfOrigin matches what make or a shell leaves of $ORIGIN, where it leaves anything: RIGIN
// after make's $O, a process number for the shell's $$, or a backslash, quote or dollar too many.
var remainsOfOrigin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\\'"$0-9]*[{(]?(?:O?RIGIN|origin)[})'"]*(/.*)?$`) })

func runPathOf(object *loader.Object) []string {
	if list := cmp.Or(object.RunPath, object.RPath); list != "" || object.HasRunPath {
		return strings.Split(list, ":")
	}
	return nil
}

// fromOrigin returns the folder that an entry leads to, if it starts with a sound $ORIGIN.
func fromOrigin(owner *loader.Object, entry string) (filetree.Path, bool) {
	for _, token := range []string{"$ORIGIN", "${ORIGIN}"} {
		if rest, ok := strings.CutPrefix(entry, token); ok && (rest == "" || rest[0] == '/') {
			return owner.Origin().Join("." + rest), true
		}
	}
	return filetree.Path{}, false
}

func setRunPath(object *loader.Object, entry string) string {
	return fmt.Sprintf("link %s with -Wl,-rpath,%s", object.Path.Base(), words.ShellWord(entry))
}

// damagedOrigin finds an entry that would lead to the library if it started with a sound $ORIGIN.
func (s *failedSearch) damagedOrigin() diagnosis { return s.findDamagedOrigin(true) }

// damagedOriginAlone finds one that is damaged for certain, although the library is not where it was meant to lead.
func (s *failedSearch) damagedOriginAlone() diagnosis { return s.findDamagedOrigin(false) }

// repair returns what should follow $ORIGIN in an entry that lacks it, and what seems to have happened.
func repair(entry string) (rest, cause string, isCertain bool) {
	match := remainsOfOrigin().FindStringSubmatch(strings.TrimRight(entry, `'"`))
	switch {
	case strings.HasPrefix(entry, `\/`):
		return entry[1:], "is what the shell left of $ORIGIN after a backslash", true
	case match != nil && strings.Contains(entry, `\`):
		return match[1], "has a backslash that was meant to protect $ORIGIN from the shell", true
	case match != nil:
		return match[1], "is what make or the shell left of $ORIGIN", true
	case entry == "" || entry[0] == '/':
		return entry, "would lead to the library with $ORIGIN before it, so the shell has probably expanded that to nothing", false
	default:
		return strings.TrimSuffix("/"+strings.TrimPrefix(entry, "./"), "/."), "is relative to the working folder, not to the file", false
	}
}

func (s *failedSearch) findDamagedOrigin(mustLeadThere bool) diagnosis {
	for owner := s.referrer; owner != nil; owner = owner.Parent {
		for _, entry := range runPathOf(owner) {
			if _, isSound := fromOrigin(owner, entry); isSound {
				continue
			}
			rest, cause, isCertain := repair(entry)
			if (mustLeadThere || !isCertain) && !s.holds(owner.Origin().Join("."+rest)) {
				continue
			}
			return diagnosis{
				fmt.Sprintf("the entry \"%s\" in the run path of %s %s", entry, owner.Path.Base(), cause),
				setRunPath(owner, "$ORIGIN"+rest) + "; in a Makefile, keep the quotes and write $$ORIGIN",
			}
		}
	}
	return diagnosis{}
}

func (s *failedSearch) runPathNotInherited() diagnosis {
	for owner := s.referrer.Parent; owner != nil; owner = owner.Parent {
		for _, entry := range runPathOf(owner) {
			folder, isFromOrigin := fromOrigin(owner, entry)
			if !isFromOrigin {
				folder = filetree.Path{Tree: s.Root.Tree, Name: entry}
			}
			if (isFromOrigin || strings.HasPrefix(entry, "/")) && s.holds(folder) {
				return diagnosis{
					fmt.Sprintf("it is in %s, but the run path of %s that leads there does not serve %s", folder.Real(), owner.Path.Base(), s.referrer.Path.Base()),
					setRunPath(s.referrer, s.entryFor(folder)),
				}
			}
		}
	}
	return diagnosis{}
}

// nearby looks into the folders where a bundle usually keeps its libraries.
func (s *failedSearch) nearby() diagnosis {
	for _, relative := range []string{".", "lib", "../lib", "../lib64"} {
		if folder := s.referrer.Origin().Join(relative); s.holds(folder) {
			return diagnosis{fmt.Sprintf("it is in %s, where no run path leads", folder.Real()), setRunPath(s.referrer, s.entryFor(folder))}
		}
	}
	return diagnosis{}
}

// entryFor returns the entry of the referrer's run path that would lead to a folder.
func (s *failedSearch) entryFor(folder filetree.Path) string {
	origin, target := s.referrer.Origin().Real(), folder.Real()
	relative, err := filepath.Rel(origin.Name, target.Name)
	if err != nil || origin.Tree != target.Tree {
		return target.Name
	}
	return strings.TrimSuffix("$ORIGIN/"+relative, "/.")
}
