package loader

import (
	"bytes"
	"slices"

	"rules_elfcheck/internal/elffile"
)

const (
	cachePath       = "/etc/ld.so.cache"
	cacheMagic      = "glibc-ld.so.cache1.1"
	oldCacheMagic   = "ld.so-1.7.0"
	cacheHeaderSize = 48
	cacheEntrySize  = 24
)

// searchCache returns the path that an ld.so.cache gives for a name. Like glibc, it takes a
// damaged cache for an empty one.
func searchCache(cache []byte, encoding elffile.Encoding, flags []uint32, name string) string {
	cache = skipOldTable(cache, encoding)
	if len(cache) < cacheHeaderSize || !bytes.HasPrefix(cache, []byte(cacheMagic)) {
		return ""
	}
	size := cacheEntrySize * uint64(encoding.Uint32(cache[len(cacheMagic):]))
	if size > uint64(len(cache)-cacheHeaderSize) {
		return ""
	}
	from := func(field []byte) []byte { return cache[min(uint64(encoding.Uint32(field)), uint64(len(cache))):] }
	for entries := cache[cacheHeaderSize:][:size]; len(entries) > 0; entries = entries[cacheEntrySize:] {
		if key := from(entries[4:]); len(key) <= len(name) || key[len(name)] != 0 || string(key[:len(name)]) != name {
			continue
		}
		forAnyCPU := encoding.Uint32(entries[16:])|encoding.Uint32(entries[20:]) == 0
		if forAnyCPU && slices.Contains(flags, encoding.Uint32(entries)) {
			path, _, _ := bytes.Cut(from(entries[8:]), []byte{0})
			return string(path)
		}
	}
	return ""
}

func skipOldTable(cache []byte, encoding elffile.Encoding) []byte {
	const headerSize, entrySize = 16, 12
	if len(cache) < headerSize || !bytes.HasPrefix(cache, []byte(oldCacheMagic)) {
		return cache
	}
	end := headerSize + entrySize*uint64(encoding.Uint32(cache[12:]))
	rest := cache[min(end, uint64(len(cache))):]
	if !bytes.HasPrefix(rest, []byte(cacheMagic)) {
		rest = rest[min(4, len(rest)):] // The new table is aligned to eight bytes on most machines.
	}
	return rest
}
