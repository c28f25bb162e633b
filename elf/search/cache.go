package search

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"sort"
	"strings"
	"unsafe"

	"ldtui/elf"
)

// Cache is an ld.so.cache, read in place.
type Cache struct {
	entries   []byte
	entrySize int
	strings   []byte
}

// CacheEntry is one library that ldconfig found.
type CacheEntry struct {
	Name, Path string
	Hwcaps     bool // only for processors with certain features

	flags uint32
}

// The two layouts. A cache in the old one may hold a new one as its strings.
const (
	oldMagic, oldHeaderSize, oldEntrySize = "ld.so-1.7.0\x00", 16, 12
	newMagic, newHeaderSize, newEntrySize = "glibc-ld.so.cache1.1", 48, 24
)

// ParseCache reads a cache, keeping data. Like the loader, it takes a damaged
// one for an empty one.
func ParseCache(data []byte) *Cache {
	if entries, ok := cacheTable(data, newMagic, newHeaderSize, newEntrySize); ok {
		return &Cache{entries, newEntrySize, data}
	}
	entries, ok := cacheTable(data, oldMagic, oldHeaderSize, oldEntrySize)
	if !ok {
		return &Cache{}
	}
	end := oldHeaderSize + len(entries)
	if inner := data[min((end+7)&^7, len(data)):]; bytes.HasPrefix(inner, []byte(newMagic)) {
		return ParseCache(inner)
	}
	return &Cache{entries, oldEntrySize, data[end:]}
}

func cacheTable(data []byte, magic string, headerSize, entrySize int) ([]byte, bool) {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, false
	}
	size := uint64(binary.LittleEndian.Uint32(data[len(magic):])) * uint64(entrySize)
	if size > uint64(len(data)-headerSize) {
		return nil, false
	}
	return data[headerSize:][:size], true
}

// Len is the number of entries.
func (c *Cache) Len() int { return len(c.entries) / max(c.entrySize, 1) }

// text returns the string that a field of an entry points to.
func (c *Cache) text(index, field int) string {
	offset := uint64(binary.LittleEndian.Uint32(c.entries[index*c.entrySize+field:]))
	s, _, _ := bytes.Cut(c.strings[min(offset, uint64(len(c.strings))):], []byte{0})
	return unsafe.String(unsafe.SliceData(s), len(s))
}

func (c *Cache) name(index int) string { return c.text(index, 4) }

func (c *Cache) entry(index int) CacheEntry {
	b := c.entries[index*c.entrySize:]
	return CacheEntry{
		Name:   c.name(index),
		Path:   c.text(index, 8),
		Hwcaps: c.entrySize == newEntrySize && binary.LittleEndian.Uint64(b[16:]) != 0,
		flags:  binary.LittleEndian.Uint32(b),
	}
}

// All yields every entry, for every machine.
func (c *Cache) All() iter.Seq[CacheEntry] {
	return func(yield func(CacheEntry) bool) {
		for i := range c.Len() {
			if !yield(c.entry(i)) {
				return
			}
		}
	}
}

// Lookup yields the entries for a name, for every machine.
func (c *Cache) Lookup(name string) iter.Seq[CacheEntry] {
	return func(yield func(CacheEntry) bool) {
		// The entries are in descending order.
		i := sort.Search(c.Len(), func(i int) bool { return compareNames(c.name(i), name) <= 0 })
		for ; i < c.Len() && compareNames(c.name(i), name) == 0; i++ {
			if !yield(c.entry(i)) {
				return
			}
		}
	}
}

// compareNames is ldconfig's order: runs of digits compare as numbers, and come
// after any other character.
func compareNames(a, b string) int {
	for a != "" && b != "" {
		var order int
		switch digitA, digitB := isDigit(a[0]), isDigit(b[0]); {
		case digitA && digitB:
			var x, y string
			x, a = cutNumber(a)
			y, b = cutNumber(b)
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		case digitA:
			return 1
		case digitB:
			return -1
		default:
			order, a, b = cmp.Compare(int8(a[0]), int8(b[0])), a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func cutNumber(s string) (number, rest string) {
	end := 0
	for end < len(s) && isDigit(s[end]) {
		end++
	}
	return strings.TrimLeft(s[:end], "0"), s[end:]
}

// Suits reports whether the entry is for a process of the target.
func (e CacheEntry) Suits(target elf.Target) bool {
	const plain, libc6, amd64, x32, arm64 = 0x001, 0x003, 0x303, 0x803, 0xa03
	switch {
	case target.Machine == elf.AMD64 && target.Bits == 32:
		return e.flags == x32
	case target.Machine == elf.AMD64:
		return e.flags == amd64
	case target.Machine == elf.ARM64:
		return e.flags == arm64
	case target.Machine == elf.I386:
		return e.flags == plain || e.flags == libc6
	}
	return true
}
