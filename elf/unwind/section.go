package unwind

import (
	"bytes"
	stdelf "debug/elf"
	"io"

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

// section is one of DWARF's sections.
type section struct {
	data []byte    // as much as is ready
	rest io.Reader // nil when that is all
}

// maxExpansion is far above what compilers' output reaches, and keeps a small file from
// filling the memory.
const maxExpansion = 1000

// open gives an empty section for one that is missing or cannot be read.
func (t sectionTable) open(name string) *section {
	header, stored := t.find(".debug_" + name)
	c, compression := cursor{data: stored}, stdelf.COMPRESS_ZLIB
	switch {
	case header.Compressed: // Elf_Chdr is three words, and begins with the type
		chdr := c.part(3 * uint64(t.wordSize))
		compression = stdelf.CompressionType(chdr.unsigned(4))
	case len(stored) > 0:
		return &section{data: stored}
	default: // GNU's older form begins with a name and a size
		_, c.data = t.find(".zdebug_" + name)
		c.bytes(uint64(len("ZLIB")) + 8)
	}
	if stream := decompressor(compression, c.data); stream != nil {
		return &section{rest: io.LimitReader(stream, maxExpansion*int64(len(c.data)))}
	}
	return new(section)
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

// inflate makes up to limit bytes ready, and reports whether any are new.
func (s *section) inflate(limit int64) bool {
	if s.rest == nil || int64(len(s.data)) >= limit {
		return false
	}
	ready := bytes.NewBuffer(s.data)
	n, err := io.CopyN(ready, s.rest, limit-int64(len(s.data)))
	if s.data = ready.Bytes(); err != nil {
		s.rest = nil
	}
	return n > 0
}
