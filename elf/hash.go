package elf

import "iter"

// Hash is the GNU hash of a symbol's name.
func Hash(name string) uint32 {
	h := uint32(5381)
	for i := range len(name) {
		h = h*33 + uint32(name[i])
	}
	return h
}

func sysvHash(name string) uint32 {
	var h uint32
	for i := range len(name) {
		h = h<<4 + uint32(name[i])
		h ^= h >> 24 & 0xf0
	}
	return h & 0x0fffffff
}

// gnuTable is DT_GNU_HASH. The zero value stands for none.
type gnuTable struct {
	bloom   image
	buckets []byte
	chains  []byte // a hash per symbol from first on; bit 0 ends a chain
	first   uint32
	shift   uint32
}

func (f *File) gnuTable() *gnuTable { return f.gnu.get(f.readGNUTable) }

func (f *File) readGNUTable() gnuTable {
	const headerSize = 16
	b := f.dyn().gnuHash
	if len(b) < headerSize {
		return gnuTable{}
	}
	bloomEnd := headerSize + uint64(u32(b[8:]))*uint64(f.wordSize())
	bucketsEnd := bloomEnd + 4*uint64(u32(b))
	if bloomEnd == headerSize || bucketsEnd == bloomEnd || bucketsEnd > uint64(len(b)) {
		return gnuTable{}
	}
	return gnuTable{image{b[headerSize:bloomEnd], f.wide}, b[bloomEnd:bucketsEnd], b[bucketsEnd:], u32(b[4:]), u32(b[12:])}
}

// mayHold asks the Bloom filter, whose length is a power of two.
func (t *gnuTable) mayHold(hash uint32) bool {
	words, second := t.bloom.data, hash>>(t.shift&31)
	if t.bloom.wide {
		word := u64(words[int(hash/64)&(len(words)/8-1)*8:])
		return word>>(hash%64)&(word>>(second%64))&1 != 0
	}
	word := u32(words[int(hash/32)&(len(words)/4-1)*4:])
	return word>>(hash%32)&(word>>(second%32))&1 != 0
}

// chain returns the hashes from a symbol's on.
func (t *gnuTable) chain(index uint32) []byte {
	if index == 0 || index < t.first {
		return nil
	}
	return from(t.chains, 4*uint64(index-t.first))
}

// symbolCount finds the end of the last chain, if there is any chain.
func (t *gnuTable) symbolCount() (uint32, bool) {
	var index uint32
	for b := t.buckets; len(b) > 0 && index == 0; b = b[:len(b)-4] {
		index = u32(b[len(b)-4:])
	}
	for b := t.chain(index); len(b) >= 4; b = b[4:] {
		index++
		if u32(b)&1 != 0 {
			return index, true
		}
	}
	return 0, false
}

// named yields the indices of the hashed symbols with a name, in the order in
// which the loader meets them.
func (f *File) named(name string, hash uint32, yield func(uint32) bool) {
	symbols, t := &f.dyn().symbols, f.gnuTable()
	if t.buckets == nil {
		f.namedSysV(name, yield)
		return
	}
	if !t.mayHold(hash) {
		return
	}
	index := u32(t.buckets[hash%uint32(len(t.buckets)/4)*4:])
	for b := t.chain(index); len(b) >= 4 && index < symbols.len(); b, index = b[4:], index+1 {
		entry := u32(b)
		if entry|1 == hash|1 && symbols.name(index) == name && !yield(index) || entry&1 != 0 {
			return
		}
	}
}

func (f *File) namedSysV(name string, yield func(uint32) bool) {
	t := f.dyn()
	if len(t.sysvHash) < 8 || u32(t.sysvHash) == 0 {
		return
	}
	buckets := u32(t.sysvHash)
	chains := from(t.sysvHash, 8+4*uint64(buckets))
	link := from(t.sysvHash, 8+4*uint64(sysvHash(name)%buckets))
	// A chain longer than the table is a loop.
	for steps := min(u32(t.sysvHash[4:]), t.symbols.len()); steps > 0 && len(link) >= 4; steps-- {
		index := u32(link)
		if index == 0 || index >= t.symbols.len() || t.symbols.name(index) == name && !yield(index) {
			return
		}
		link = from(chains, 4*uint64(index))
	}
}

// ExportHashes yields the index of every symbol that a look-up can find, with
// Hash(name)|1. From a GNU hash table it reads neither names nor symbols, so a
// few may turn out to be no definitions.
func (f *File) ExportHashes() iter.Seq2[uint32, uint32] {
	return func(yield func(index, hash uint32) bool) {
		t := f.gnuTable()
		if t.buckets == nil {
			for s := range f.Exports() {
				if !yield(s.Index, Hash(s.Name)|1) {
					return
				}
			}
			return
		}
		count, _ := t.symbolCount()
		for index, b := t.first, t.chains; index < count && len(b) >= 4; index, b = index+1, b[4:] {
			if !yield(index, u32(b)|1) {
				return
			}
		}
	}
}
