package evidence

// bloom is a Bloom filter of hashes. It grows by levels, so that none is ever rebuilt,
// and each level is wrong about one hash in two thousand at worst. The zero value is empty.
type bloom struct {
	levels [][]uint64
	room   int // in the last level
}

const firstLevelWords, hashesPerWord = 2048, 2

// bloomBits spreads a hash, since similar names have close ones. It gives a number whose
// low bits pick a word, and the bits to set there.
func bloomBits(hash uint32) (word, bits uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	h := uint64(hash) * goldenRatio
	h = (h ^ h>>32) * goldenRatio
	return h >> 38, 1<<(h>>8&63) | 1<<(h>>14&63) | 1<<(h>>20&63) | 1<<(h>>26&63) | 1<<(h>>32&63)
}

func (b *bloom) add(hash uint32) {
	if b.room == 0 {
		words := firstLevelWords << len(b.levels)
		b.levels, b.room = append(b.levels, make([]uint64, words)), words*hashesPerWord
	}
	level := b.levels[len(b.levels)-1]
	word, bits := bloomBits(hash)
	level[word&uint64(len(level)-1)] |= bits
	b.room--
}

func (b *bloom) mayHave(hash uint32) bool {
	word, bits := bloomBits(hash)
	for _, level := range b.levels {
		if level[word&uint64(len(level)-1)]&bits == bits {
			return true
		}
	}
	return false
}
