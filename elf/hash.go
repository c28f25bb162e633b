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
	bloom   fileBytes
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
	return gnuTable{fileBytes{b[headerSize:bloomEnd], f.wide}, b[bloomEnd:bucketsEnd], b[bucketsEnd:], u32(b[4:]), u32(b[12:])}
}

// askBloom asks the Bloom filter, whose length is a power of two.
func (t *gnuTable) askBloom(p *Probe) {
	size := uint32(t.bloom.wordSize())
	log2 := uint32(t.bloom.pick(5, 6)) // of the bits in a word
	p.BloomWord = p.Hash >> log2 & (uint32(len(t.bloom.data))>>(log2-3) - 1)
	p.BloomBits = [2]uint8{uint8(p.Hash & (8*size - 1)), uint8(p.Hash >> (t.shift & 31) & (8*size - 1))}
	word := t.bloom.word(t.bloom.data[p.BloomWord*size:])
	p.Rejected = word>>p.BloomBits[0]&(word>>p.BloomBits[1])&1 == 0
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

// Probe is where a file's hash table leads for one name.
type Probe struct {
	SysV            bool   // DT_HASH, which has no Bloom filter, and is used only without DT_GNU_HASH
	Hash            uint32 // of the name, by the table's function
	BloomWord       uint32
	BloomBits       [2]uint8
	Rejected        bool   // by the Bloom filter, in whose word one of those bits is clear
	Bucket, Buckets uint32 // there are none in a file without a table

	first uint32
}

// Probe looks a name up as far as its bucket. It takes the name's [Hash].
func (f *File) Probe(name string, hash uint32) Probe {
	p, buckets := Probe{Hash: hash}, f.gnuTable().buckets
	if buckets != nil {
		f.gnuTable().askBloom(&p)
	} else if table := f.dyn().sysvHash; len(table) >= 8 {
		p.SysV, p.Hash, buckets = true, sysvHash(name), window(table, 8, 4*uint64(u32(table)))
	}
	p.Buckets = uint32(len(buckets) / 4)
	if p.Buckets > 0 && !p.Rejected {
		p.Bucket = p.Hash % p.Buckets
		p.first = u32(buckets[4*uint64(p.Bucket):])
	}
	return p
}

// Chain yields the index of each symbol in a probe's bucket, in the loader's order,
// and whether the loader goes on to read it. A GNU table rules most out by their hashes.
func (f *File) Chain(p Probe) iter.Seq2[uint32, bool] {
	return func(yield func(index uint32, sameHash bool) bool) {
		t, index := f.dyn(), p.first
		// A chain longer than the table is a loop.
		for steps := t.symbols.len(); steps > 0 && index != 0 && index < t.symbols.len(); steps-- {
			link := f.gnuTable().chain(index)
			if p.SysV {
				link = from(t.sysvHash, 8+4*(uint64(p.Buckets)+uint64(index)))
			}
			if len(link) < 4 || !yield(index, p.SysV || u32(link)|1 == p.Hash|1) {
				return
			}
			switch {
			case p.SysV:
				index = u32(link)
			case u32(link)&1 == 0:
				index++
			default:
				return
			}
		}
	}
}

// Definitions returns every version of a name that the file exports.
func (f *File) Definitions(name string) []Symbol {
	var all []Symbol
	for index, sameHash := range f.Chain(f.Probe(name, Hash(name))) {
		if !sameHash {
			continue
		}
		if s := f.Symbol(index); s.Name == name && s.Defined() && !s.Local() {
			all = append(all, s)
		}
	}
	return all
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
