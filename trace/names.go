package trace

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"
)

// nameTable numbers the names and the shapes that a writer has stored, and adds each new one
// to the writer's block. A map of strings would take a tenth of the time to record a large program.
type nameTable struct {
	block *[]byte

	// chunks hold the entries, each in one piece, since a look-up costs what it misses in the cache.
	chunks [][]byte
	// buckets use open addressing from the top bits of a hash, so that growing keeps their order.
	buckets []bucket
	filled  int // buckets

	count, bytes int                // of what a reader's table holds
	tables       int                // how many came before this one
	last         [maxFields]nameRef // what each field held last, which hints at the next
	hint         nameRef            // a name that is about to come, or zero
}

type bucket struct {
	hash  uint32
	entry nameRef
}

// nameRef is a chunk's number from 1, times chunkSize, plus an offset in it. Zero is none.
type nameRef uint32

// storedName is an index, the entry that last followed this one in some field, a length, and that many bytes.
type storedName []byte

const (
	storedNameHead = 3 * 4
	chunkSize      = 64 << 10
	firstBuckets   = 1 << 10
)

func (e storedName) index() int          { return int(binary.NativeEndian.Uint32(e)) }
func (e storedName) next() nameRef       { return nameRef(binary.NativeEndian.Uint32(e[4:])) }
func (e storedName) setNext(ref nameRef) { binary.NativeEndian.PutUint32(e[4:], uint32(ref)) }
func (e storedName) name() []byte        { return e[storedNameHead:][:binary.NativeEndian.Uint32(e[8:])] }

var nameSeed = maphash.MakeSeed()

func hashName(name string) uint32 { return uint32(maphash.String(nameSeed, name)) }

func (t *nameTable) at(ref nameRef) storedName { return t.chunks[ref/chunkSize-1][ref%chunkSize:] }

// intern gives the index of a field's name, and whether it is new. A field mostly repeats its
// previous name, or goes on as it did before, which spares the hashing.
func (t *nameTable) intern(name string, field byte) (index int, isNew bool) {
	last := &t.last[field]
	if *last == 0 {
		*last, isNew = t.find(name)
		return t.at(*last).index(), isNew
	}
	previous := t.at(*last)
	if string(previous.name()) == name {
		return previous.index(), false
	}
	next := t.hint
	if !t.holds(next, name) {
		next = previous.next()
		if !t.holds(next, name) {
			next, isNew = t.find(name)
			previous.setNext(next)
		}
	}
	*last = next
	return t.at(next).index(), isNew
}

func (t *nameTable) holds(ref nameRef, name string) bool {
	return ref != 0 && string(t.at(ref).name()) == name
}

// guessSymbols gives what is most likely each binding's symbol, or zero. Its loops are short, so
// that the processor waits for many buckets and entries at once, and not for each in turn.
func (t *nameTable) guessSymbols(binds []Bind) (guesses [MaxBatch]nameRef) {
	var hashes [MaxBatch]uint32
	var first [MaxBatch]bucket
	for i := range binds {
		if i > 0 && binds[i].Symbol == binds[i-1].Symbol {
			hashes[i] = hashes[i-1]
		} else {
			hashes[i] = hashName(binds[i].Symbol)
		}
	}
	for i, hash := range hashes[:len(binds)] {
		first[i] = t.buckets[t.home(hash)]
	}
	for i, hash := range hashes[:len(binds)] {
		b := first[i]
		for at := t.home(hash); b.entry != 0 && b.hash != hash; b = t.buckets[at] {
			at = t.after(at)
		}
		guesses[i] = b.entry
	}
	for i, ref := range guesses[:len(binds)] {
		if ref != 0 && len(t.at(ref).name()) != len(binds[i].Symbol) {
			guesses[i] = 0
		}
	}
	return guesses
}

func (t *nameTable) internShape(shape []byte) int {
	ref, _ := t.find(unsafe.String(unsafe.SliceData(shape), len(shape)))
	return t.at(ref).index()
}

// store adds bytes that will not be looked for again.
func (t *nameTable) store(name []byte) (index int) {
	*t.block = append(binary.AppendUvarint(append(*t.block, entryName), uint64(len(name))), name...)
	t.count, t.bytes = t.count+1, t.bytes+len(name)
	return t.count - 1
}

// find adds a name unless it is there. It may lie in a mapped file, where any read can
// fault, so it is not counted until it has been copied.
func (t *nameTable) find(name string) (ref nameRef, isNew bool) {
	if t.filled >= len(t.buckets)*3/4 {
		t.grow()
	}
	hash := hashName(name)
	i := t.home(hash)
	for ; t.buckets[i].entry != 0; i = t.after(i) {
		if b := t.buckets[i]; b.hash == hash && string(t.at(b.entry).name()) == name {
			return b.entry, false
		}
	}
	ref = t.newEntry(name)
	t.store(t.at(ref).name())
	t.buckets[i], t.filled = bucket{hash, ref}, t.filled+1
	return ref, true
}

func (t *nameTable) newEntry(name string) nameRef {
	size, n := storedNameHead+len(name), len(t.chunks)
	if n == 0 || len(t.chunks[n-1])+size > chunkSize {
		t.chunks, n = append(t.chunks, make([]byte, 0, max(chunkSize, size))), n+1
	}
	chunk := t.chunks[n-1]
	ref := nameRef(n*chunkSize + len(chunk))
	for _, word := range [...]int{t.count, 0, len(name)} {
		chunk = binary.NativeEndian.AppendUint32(chunk, uint32(word))
	}
	t.chunks[n-1] = append(chunk, name...)
	return ref
}

func (t *nameTable) home(hash uint32) int {
	return int(hash >> (32 - bits.TrailingZeros(uint(len(t.buckets)))))
}

func (t *nameTable) after(i int) int { return (i + 1) & (len(t.buckets) - 1) }

func (t *nameTable) grow() {
	old := t.buckets
	t.buckets = make([]bucket, max(firstBuckets, 2*len(old)))
	clear(t.buckets) // a fresh page that is read first faults a second time when it is written
	for _, b := range old {
		if b.entry == 0 {
			continue
		}
		i := t.home(b.hash)
		for t.buckets[i].entry != 0 {
			i = t.after(i)
		}
		t.buckets[i] = b
	}
}

func (t *nameTable) full() bool { return t.count >= maxNames || t.bytes >= maxNameBytes }

func (t *nameTable) forget() {
	*t = nameTable{block: t.block, tables: t.tables + 1}
	*t.block = append(*t.block, entryForget)
	t.grow()
}
