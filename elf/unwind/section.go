package unwind

import (
	"bytes"
	stdelf "debug/elf"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"ldtui/elf"
)

// sectionTable is a file's sections. What dwz writes has nothing else, and so is no [elf.File].
type sectionTable struct {
	headers  []elf.Section
	bytes    func(elf.Section) []byte
	wordSize int
}

func sectionsOf(file *elf.File) sectionTable {
	return sectionTable{file.Sections(), file.SectionBytes, file.Target.WordSize()}
}

func (t sectionTable) find(name string) (elf.Section, []byte) {
	for _, header := range t.headers {
		if header.Name == name {
			return header, t.bytes(header)
		}
	}
	return elf.Section{}, nil
}

func (t sectionTable) hasDWARF() bool {
	_, plain := t.find(".debug_info")
	_, compressed := t.find(".zdebug_info")
	return len(plain)+len(compressed) > 0
}

// Bounds on a compressed section, far above what compilers' output reaches. They keep a small
// file from filling the memory.
const (
	maxExpansion = 1000
	maxSection   = 4 << 30
)

// read gives one of DWARF's sections, or as much of it as can be read.
func (t sectionTable) read(name string) []byte {
	header, stored := t.find(".debug_" + name)
	c, compression := cursor{data: stored}, stdelf.COMPRESS_ZLIB
	var size uint64
	switch {
	case header.Compressed: // Elf_Chdr is three words: the type, the size and the alignment
		word := uint64(t.wordSize)
		compression, size = stdelf.CompressionType(uint32(c.unsigned(word))), c.unsigned(word)
		c.bytes(word)
	case len(stored) > 0:
		return stored
	default: // GNU's older form begins with a name, and a big-endian size
		_, c.data = t.find(".zdebug_" + name)
		c.bytes(uint64(len("ZLIB")))
		size = bits.ReverseBytes64(c.unsigned(8))
	}
	stream := decompressor(compression, c.data)
	if stream == nil || size > min(maxSection, maxExpansion*uint64(len(c.data))) {
		return nil
	}
	data := make([]byte, size)
	n, _ := io.ReadFull(stream, data)
	return data[:n]
}

func decompressor(compression stdelf.CompressionType, data []byte) io.Reader {
	switch {
	case len(data) == 0:
	case compression == stdelf.COMPRESS_ZLIB:
		if r, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
			return r
		}
	case compression == stdelf.COMPRESS_ZSTD: // one decoder runs no goroutine, and so needs no Close
		if r, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1)); err == nil {
			return r
		}
	}
	return nil
}
