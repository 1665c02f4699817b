package elffile

import (
	"debug/elf"
	"testing"
)

func TestLayout(t *testing.T) {
	code := segment{flags: elf.PF_R | elf.PF_X, fileSize: 0x800, memSize: 0x800, align: 0x1000}
	data := func(offset, address, fileSize, align uint64) segment {
		return segment{flags: elf.PF_R | elf.PF_W, offset: offset, address: address, fileSize: fileSize, memSize: 0x100, align: align}
	}
	for name, c := range map[string]struct {
		data                                              segment
		offPage, wrongBytes, offAlignment, fitsLargePages bool
	}{
		"for large pages":               {data: data(0xe00, 0x10e00, 8, 0x10000), fitsLargePages: true},
		"for small pages":               {data: data(0xe00, 0x1e00, 8, 0x1000)},
		"takes the code's page":         {data: data(0x1e00, 0x1e00, 8, 0x1000)},
		"off its page":                  {data: data(0xe40, 0x10e00, 8, 0x1000), offPage: true, wrongBytes: true, offAlignment: true},
		"off its page, with only zeros": {data: data(0xe40, 0x10e00, 0, 0x1000), offPage: true, offAlignment: true, fitsLargePages: true},
		"off its alignment":             {data: data(0xe00, 0x10e00, 8, 0x200000), offAlignment: true, fitsLargePages: true},
		"aligned to less than a page":   {data: data(0xe00, 0x10e00, 8, 16), offAlignment: true, fitsLargePages: true},
	} {
		f := &File{loads: []segment{code, c.data}}
		got := [...]bool{f.IsOffPage(), f.MapsWrongBytes(), f.IsOffAlignment(), f.FitsPages(0x10000)}
		if want := [...]bool{c.offPage, c.wrongBytes, c.offAlignment, c.fitsLargePages}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
