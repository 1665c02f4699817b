package inputs

import (
	"path"

	"rules_elfcheck/internal/elffile"
)

// EachObject calls visit for a link input that is an ELF file, and for each member of one that is an archive.
func (l LinkInput) EachObject(visit func(name string, content []byte)) {
	_ = l.Path.Use(func(content []byte) { // One that cannot be read only makes the explanation shorter.
		archive, err := elffile.ParseArchive(content)
		if err != nil {
			visit(l.Path.Base(), content)
			return
		}
		for member := range archive.Members() {
			visit(path.Base(member.Name), member.Content)
		}
	})
}
