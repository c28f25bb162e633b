package trace

import (
	"hash/maphash"
	"slices"
	"unsafe"
)

// nameTable numbers the names that a writer has stored. It knows each by a seeded
// 64-bit hash alone, since a copy of every name would be most of a recorder's memory.
// The odds that two in a full table share one are below one in a billion.
type nameTable struct {
	seed   maphash.Seed
	hashes []uint64
	bytes  int // in all the names
	// buckets use open addressing. Each holds an index+1 under the top bits of its
	// hash, or zero. The length is a power of two.
	buckets []uint32
	lastIn  [maxFields]struct {
		name  string
		index uint32
	}
}

const indexMask = 2*maxNames - 1

func newNameTable() nameTable {
	return nameTable{seed: maphash.MakeSeed(), buckets: make([]uint32, 1024)}
}

func tagOf(hash uint64) uint32 { return uint32(hash>>32) &^ indexMask }

// intern gives a name's index, and whether the name was there already. A field often
// holds the very string that it held last time, which then is not read again.
func (t *nameTable) intern(name string, field byte) (index uint32, old bool) {
	last := &t.lastIn[field]
	if unsafe.StringData(last.name) == unsafe.StringData(name) && len(last.name) == len(name) {
		return last.index, true
	}
	index, old = t.find(name)
	last.name, last.index = name, index
	return index, old
}

func (t *nameTable) find(name string) (index uint32, old bool) {
	hash, mask := maphash.String(t.seed, name), uint64(len(t.buckets)-1)
	for i := hash & mask; t.buckets[i] != 0; i = (i + 1) & mask {
		if index = (t.buckets[i] ^ tagOf(hash)) - 1; index < indexMask && t.hashes[index] == hash {
			return index, true
		}
	}
	if len(t.hashes) >= maxNames || t.bytes >= maxNameBytes {
		t.hashes, t.bytes = t.hashes[:0], 0
		clear(t.buckets)
		clear(t.lastIn[:])
	}
	if len(t.hashes) >= len(t.buckets)*3/4 {
		t.buckets = make([]uint32, 4*len(t.buckets)) // each step costs fresh pages
		t.hashes = slices.Grow(t.hashes, min(len(t.buckets)*3/4, maxNames)-len(t.hashes))
		for i := range t.hashes {
			t.place(i)
		}
	}
	t.hashes, t.bytes = append(t.hashes, hash), t.bytes+len(name)
	t.place(len(t.hashes) - 1)
	return uint32(len(t.hashes) - 1), false
}

func (t *nameTable) place(index int) {
	hash, mask := t.hashes[index], uint64(len(t.buckets)-1)
	i := hash & mask
	for t.buckets[i] != 0 {
		i = (i + 1) & mask
	}
	t.buckets[i] = tagOf(hash) | uint32(index+1)
}

// roomFor makes room for n more items by doubling. Append grows a large slice by
// only a quarter, which copies it and faults in its pages several times as often.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+n), s...)
}
