package loader

import (
	"bytes"
	"encoding/binary"
	"testing"

	"rules_elfcheck/internal/elffile"
)

type cacheEntry struct {
	flags      uint32
	name, path string
	hwcap      uint64
}

func makeCache(order binary.AppendByteOrder, entries ...cacheEntry) []byte {
	cache := order.AppendUint32([]byte(cacheMagic), uint32(len(entries)))
	cache = append(cache, make([]byte, cacheHeaderSize-len(cache))...)
	texts := ""
	for _, e := range entries {
		at := uint32(cacheHeaderSize + cacheEntrySize*len(entries) + len(texts))
		for _, field := range []uint32{e.flags, at, at + uint32(len(e.name)) + 1, 0} {
			cache = order.AppendUint32(cache, field)
		}
		cache = order.AppendUint64(cache, e.hwcap)
		texts += e.name + "\x00" + e.path + "\x00"
	}
	return append(cache, texts...)
}

var cacheEntries = []cacheEntry{
	{0x303, "libz.so.1.2", "/longer", 0},
	{0x303, "libz.so.1", "/for-a-newer-cpu", 1 << 62},
	{3, "libz.so.1", "/for-i386", 0},
	{0x303, "libz.so.1", "/first", 0},
	{0x303, "libz.so.1", "/second", 0},
}

func TestCacheGivesTheFirstEntryThatFits(t *testing.T) {
	little := makeCache(binary.LittleEndian, cacheEntries...)
	oldTable := oldCacheMagic + "\x00\x01\x00\x00\x00" + string(make([]byte, 12+4))
	for name, test := range map[string]struct {
		cache     []byte
		bigEndian bool
		want      string
	}{
		"little-endian":      {little, false, "/first"},
		"big-endian":         {makeCache(binary.BigEndian, cacheEntries...), true, "/first"},
		"after an old table": {append([]byte(oldTable), little...), false, "/first"},
		"cut short":          {little[:100], false, ""},
	} {
		if got := searchCache(test.cache, elffile.Encoding{BigEndian: test.bigEndian}, []uint32{0x303}, "libz.so.1"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func FuzzCache(f *testing.F) {
	f.Add(makeCache(binary.LittleEndian, cacheEntries...), "libz.so.1")
	f.Add([]byte(oldCacheMagic+"\x00\x00\x00\x00\x00"+cacheMagic), "")
	f.Fuzz(func(t *testing.T, cache []byte, name string) {
		if path := searchCache(cache, elffile.Encoding{}, []uint32{0x303}, name); !bytes.Contains(cache, []byte(path)) {
			t.Errorf("%q is not in the cache", path)
		}
	})
}
