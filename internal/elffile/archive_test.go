package elffile

import (
	"errors"
	"fmt"
	"maps"
	"testing"
)

func member(name, body string) string {
	return fmt.Sprintf("%-16s%-32s%-10d`\n%s%s", name, "0", len(body), body, "\n"[:len(body)%2])
}

// sampleArchive has an index, a long name, and a member of odd size.
func sampleArchive() []byte {
	const firstMember, secondMember = "\x00\x00\x00\xb2", "\x00\x00\x00\xf2"
	return []byte(EmptyArchive + member("/", "\x00\x00\x00\x02"+firstMember+secondMember+"one\x00two\x00") +
		member("//", "a_name_longer_than_sixteen.o/\n") + member("short.o/", "odd") + member("/0", "even"))
}

func TestArchiveIndexLeadsToMembers(t *testing.T) {
	archive, err := ParseArchive(sampleArchive())
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for symbol, offset := range archive.Index() {
		m, err := archive.MemberAt(offset)
		if err != nil {
			t.Fatal(err)
		}
		got[string(symbol)] = m.Name + ":" + string(m.Content)
	}
	if want := map[string]string{"one": "short.o:odd", "two": "a_name_longer_than_sixteen.o:even"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDamagedArchiveNamesTheField(t *testing.T) {
	for field, content := range map[string]string{
		"ar_fmag":             EmptyArchive + "cut",
		"ar_size":             EmptyArchive + member("a.o/", "body")[:62],
		"the archive's index": EmptyArchive + member("/", "\xff\xff\xff\xff"),
	} {
		var damage *FormatError
		if _, err := ParseArchive([]byte(content)); !errors.As(err, &damage) || damage.Field != field {
			t.Errorf("got %v, want an error in %s", err, field)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(sampleArchive())
	f.Add([]byte(EmptyArchive + member("/SYM64/", "\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x08x\x00")))
	f.Fuzz(func(t *testing.T, content []byte) {
		archive, err := ParseArchive(content)
		if err != nil {
			return
		}
		for _, offset := range archive.Index() {
			if m, err := archive.MemberAt(offset); err == nil && offset+uint64(len(m.Content)) > uint64(len(content)) {
				t.Errorf("the member at %d has %d bytes, in a file of %d", offset, len(m.Content), len(content))
			}
		}
		total := 0
		for m := range archive.Members() {
			total += memberHeaderSize + len(m.Content)
		}
		if total > len(content) {
			t.Errorf("the members have %d bytes, in a file of %d", total, len(content))
		}
	})
}
