package loader

import (
	"debug/elf"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// runAsGlibc follows _dl_map_object of dl-load.c.
func (s *search) runAsGlibc() {
	if expanded := s.expandTokens(s.referrer, s.name); strings.Contains(expanded, "/") {
		location := s.place(s.referrer, s.name, expanded)
		_ = s.try(SearchStep{Source: ByPath, Place: location}, location)
		return
	}
	if s.tryRPaths() || s.tryFolders(ByLibraryPath, nil, s.libraryPath()) || s.tryRunPath() || s.tryCache() {
		return
	}
	if s.avoidsDefaults() {
		s.record(SearchStep{Source: BySystemFolder, Owner: s.referrer}, "skipped: the file was linked with -z nodefaultlib")
		return
	}
	s.trySystemFolders()
}

// libraryPath expands the tokens of LD_LIBRARY_PATH, where $ORIGIN is the program's.
func (s *search) libraryPath() []filetree.Path {
	folders := s.system.LibraryPath
	if !slices.ContainsFunc(folders, func(folder filetree.Path) bool { return strings.Contains(folder.Name, "$") }) {
		return folders
	}
	folders = slices.Clone(folders)
	for i, folder := range folders {
		if folders[i].Name = s.expandTokens(s.Program, folder.Name); s.Program != nil && startsWithOrigin(folder.Name) {
			folders[i].Tree = s.Program.Path.Tree
		}
	}
	return folders
}

func (s *search) avoidsDefaults() bool {
	return s.referrer != nil && s.referrer.Flags1&elf.DF_1_NODEFLIB != 0
}

// ancestors returns the referrer, the files above it, and last the program.
func (s *search) ancestors() []*Object {
	var chain []*Object
	for object := s.referrer; object != nil && object != s.Program; object = object.Parent {
		chain = append(chain, object)
	}
	if s.Program != nil {
		chain = append(chain, s.Program)
	}
	return chain
}

func (s *search) tryRPaths() bool {
	for _, owner := range s.ancestors() {
		switch {
		case owner.RPath == "":
		case owner.HasRunPath:
			s.record(SearchStep{Source: ByRPath, Owner: owner}, "skipped: its RUNPATH turns it off")
		case s.referrer != nil && s.referrer.HasRunPath:
			s.record(SearchStep{Source: ByRPath, Owner: owner}, "skipped: the file that needs the library has a RUNPATH")
		case s.tryFolders(ByRPath, owner, s.splitAsGlibc(owner, owner.RPath)):
			return true
		}
	}
	return false
}

func (s *search) tryRunPath() bool {
	if s.referrer != nil && s.referrer.RunPath != "" && s.tryFolders(ByRunPath, s.referrer, s.splitAsGlibc(s.referrer, s.referrer.RunPath)) {
		return true
	}
	if s.recording {
		for _, owner := range s.ancestors() {
			if owner != s.referrer && owner.RunPath != "" {
				s.record(SearchStep{Source: ByRunPath, Owner: owner}, "skipped: a RUNPATH serves only its own file's needs")
			}
		}
	}
	return false
}

func (s *search) tryCache() bool {
	system, libc := s.system, s.Libc
	name := libc.cached.Get(s.name, func(name string) string {
		cache, err := system.Files.Open(system.locate(cachePath))
		if err != nil {
			return ""
		}
		return searchCache(cache.Bytes, libc.File.Encoding, libc.Machine.cacheFlags, name)
	})
	isBelow := func(folder string) bool { return strings.HasPrefix(name, folder+"/") }
	switch {
	case name == "":
		s.record(SearchStep{Source: ByCache}, "no entry")
	case s.avoidsDefaults() && slices.ContainsFunc(s.Libc.systemFolders(), isBelow):
		s.record(SearchStep{Source: ByCache}, "skipped: the file was linked with -z nodefaultlib")
	default:
		location := s.system.locate(name)
		_ = s.try(SearchStep{Source: ByCache, Place: location}, location)
	}
	return s.file != nil
}

func (s *search) splitAsGlibc(owner *Object, list string) []filetree.Path {
	var folders []filetree.Path
	for raw := range strings.SplitSeq(list, ":") {
		folders = append(folders, s.place(owner, raw, s.expandTokens(owner, raw)))
	}
	return folders
}

// expandTokens follows _dl_dst_substitute.
func (s *search) expandTokens(owner *Object, text string) string {
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if !found && expanded.Len() == 0 {
			return text
		}
		expanded.WriteString(before)
		if !found {
			return expanded.String()
		}
		token, rest := cutToken(after)
		switch {
		case token == "ORIGIN" && owner != nil:
			expanded.WriteString(owner.Origin().Name)
		case token == "PLATFORM":
			expanded.WriteString(s.Libc.Machine.Name)
		case token == "LIB":
			first := s.Libc.systemFolders()[0]
			expanded.WriteString(choose(s.Libc.isMultiarch(), first[1:], path.Base(first)))
		default:
			expanded.WriteByte('$')
			rest = after
		}
		text = rest
	}
}

// cutToken splits NAME or {NAME} off the text after a dollar sign.
func cutToken(text string) (token, rest string) {
	inside, isBraced := strings.CutPrefix(text, "{")
	rest = strings.TrimLeftFunc(inside, func(r rune) bool {
		return r == '_' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
	})
	token = inside[:len(inside)-len(rest)]
	if !isBraced {
		return token, rest
	}
	rest, isClosed := strings.CutPrefix(rest, "}")
	return choose(isClosed, token, ""), rest
}
