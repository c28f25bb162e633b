package trace

import "hash/maphash"

// nameTable numbers the names that a writer has stored. Unlike a map it holds no
// pointers, so it is cheap to grow and keeps none of the caller's memory alive.
type nameTable struct {
	seed    maphash.Seed
	bytes   []byte
	ends    []uint32 // of each name in bytes, after a leading zero
	buckets []bucket // open addressing; the length is a power of two
}

type bucket struct {
	hash uint32
	id   uint32 // a name's index+1; zero when free
}

func newNameTable() nameTable {
	return nameTable{seed: maphash.MakeSeed(), ends: []uint32{0}, buckets: make([]bucket, 1024)}
}

// is reports whether id, which may be stale or zero, stands for name.
func (t *nameTable) is(id uint32, name string) bool {
	return id != 0 && int(id) < len(t.ends) && string(t.bytes[t.ends[id-1]:t.ends[id]]) == name
}

// intern gives a name's index+1, and whether the name was there already.
func (t *nameTable) intern(name string) (id uint32, old bool) {
	hash := uint32(maphash.String(t.seed, name))
	mask := uint32(len(t.buckets) - 1)
	for i := hash & mask; t.buckets[i].id != 0; i = (i + 1) & mask {
		if b := t.buckets[i]; b.hash == hash && t.is(b.id, name) {
			return b.id, true
		}
	}
	if len(t.ends) > maxNames || len(t.bytes) >= maxNameBytes {
		t.bytes, t.ends = t.bytes[:0], t.ends[:1]
		clear(t.buckets)
	}
	if len(t.ends) > len(t.buckets)*3/4 {
		t.grow()
	}
	id = uint32(len(t.ends))
	if len(t.bytes) > blockSize && cap(t.bytes) < maxNameBytes {
		// Pages cost nothing until they are written, while growing copies them.
		t.bytes = append(make([]byte, 0, maxNameBytes+blockSize), t.bytes...)
	}
	t.bytes = append(roomFor(t.bytes, len(name)), name...)
	t.ends = append(roomFor(t.ends, 1), uint32(len(t.bytes)))
	t.place(bucket{hash, id})
	return id, false
}

func (t *nameTable) place(b bucket) {
	mask := uint32(len(t.buckets) - 1)
	i := b.hash & mask
	for t.buckets[i].id != 0 {
		i = (i + 1) & mask
	}
	t.buckets[i] = b
}

func (t *nameTable) grow() {
	old := t.buckets
	t.buckets = make([]bucket, min(4*len(old), 2*maxNames)) // each step costs fresh pages
	for _, b := range old {
		if b.id != 0 {
			t.place(b)
		}
	}
}

// roomFor makes room for n more items by doubling. Append grows a large slice by
// only a quarter, which copies it and faults in its pages several times as often.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+n), s...)
}
