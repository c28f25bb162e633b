package trace

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// nameTable numbers the names and the shapes that a writer has stored. A map of strings
// would take a tenth of the time to record a large program.
type nameTable struct {
	chunks [][]byte       // hold the names' bytes
	pages  [][]storedName // which are never copied to grow
	count  int
	// buckets use open addressing, and their number is a power of two. Each is zero, or a
	// name's hash with its index+1 in place of the bits that chose the bucket.
	buckets []uint32
	bytes   int
	tables  int // how many came before this one

	// These tell what is not in a block yet.
	stored, storedBytes int
	forgotten           bool // the table before this one
}

type storedName struct {
	hash, chunk, start, end uint32
	next                    uint32 // the name that last followed it in some field
}

const (
	chunkSize    = 64 << 10
	namesPerPage = 512
)

var nameSeed = maphash.MakeSeed()

func (t *nameTable) at(index int) *storedName {
	return &t.pages[index/namesPerPage][index%namesPerPage]
}

func (t *nameTable) name(index int) []byte {
	n := t.at(index)
	return t.chunks[n.chunk][n.start:n.end]
}

// intern gives a name's index, and whether it is new. A field mostly repeats its previous
// name, or goes on as it did before, which spares the hashing.
func (t *nameTable) intern(name string, previous int) (index int, isNew bool) {
	if previous >= t.count {
		return find(t, name, uint32(maphash.String(nameSeed, name)))
	}
	for _, guess := range [...]int{previous, int(t.at(previous).next)} {
		if string(t.name(guess)) == name {
			return guess, false
		}
	}
	index, isNew = find(t, name, uint32(maphash.String(nameSeed, name)))
	t.at(previous).next = uint32(index)
	return index, isNew
}

func (t *nameTable) internShape(shape []byte) int {
	index, _ := find(t, shape, uint32(maphash.Bytes(nameSeed, shape)))
	return index
}

// find adds a name unless it is there. It may lie in a mapped file, where any read can
// fault, so it is not counted until it has been copied.
func find[Text string | []byte](t *nameTable, name Text, hash uint32) (index int, isNew bool) {
	if t.count >= len(t.buckets)*3/4 {
		t.grow()
	}
	mask := uint32(len(t.buckets) - 1)
	i := hash & mask
	for ; t.buckets[i] != 0; i = (i + 1) & mask {
		index = int(t.buckets[i]&mask - 1)
		if t.buckets[i]&^mask == hash&^mask && string(t.name(index)) == string(name) {
			return index, false
		}
	}
	last := len(t.chunks) - 1
	if last < 0 || len(name) > cap(t.chunks[last])-len(t.chunks[last]) {
		t.chunks, last = append(t.chunks, make([]byte, 0, max(chunkSize, len(name)))), last+1
	}
	start := len(t.chunks[last])
	t.chunks[last] = append(t.chunks[last], name...)
	index = t.count
	if index%namesPerPage == 0 {
		t.pages = append(t.pages, make([]storedName, namesPerPage))
	}
	*t.at(index) = storedName{hash: hash, chunk: uint32(last), start: uint32(start), end: uint32(start + len(name))}
	t.count++
	t.buckets[i], t.bytes = hash&^mask|uint32(index+1), t.bytes+len(name)
	return index, true
}

func (t *nameTable) grow() {
	t.buckets = make([]uint32, max(1024, 2*len(t.buckets)))
	clear(t.buckets) // a fresh page that is read first faults a second time when it is written
	mask := uint32(len(t.buckets) - 1)
	for index := range t.count {
		hash := t.at(index).hash
		i := hash & mask
		for t.buckets[i] != 0 {
			i = (i + 1) & mask
		}
		t.buckets[i] = hash&^mask | uint32(index+1)
	}
}

func (t *nameTable) full() bool { return t.count >= maxNames || t.bytes >= maxNameBytes }

func (t *nameTable) forget() {
	*t = nameTable{tables: t.tables + 1, forgotten: true}
}

// waiting is about how much [nameTable.moveTo] would add.
func (t *nameTable) waiting() int { return t.bytes - t.storedBytes + 3*(t.count-t.stored) }

// moveTo appends the entries for the new names to a block.
func (t *nameTable) moveTo(block []byte) []byte {
	block = slices.Grow(block, t.waiting())
	if t.forgotten {
		block = append(block, entryForget)
	}
	for ; t.stored < t.count; t.stored++ {
		name := t.name(t.stored)
		block = append(binary.AppendUvarint(append(block, entryName), uint64(len(name))), name...)
	}
	t.storedBytes, t.forgotten = t.bytes, false
	return block
}
