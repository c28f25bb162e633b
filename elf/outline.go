package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"sync"

	"golang.org/x/sys/unix"
)

// OpenOutline reads only what the loader does before it looks at any symbol: the headers,
// the dynamic table with its names, and the versions. The result has no other table. A
// few small reads cost far less than a mapping, which shows over a folder of files.
//
// The file must be a regular one, of the given size.
func OpenOutline(path string, size int64) (*File, error) {
	fd, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	r := readers.Get().(*chunkReader)
	defer readers.Put(r)
	r.fd, r.size, r.used, r.chunks, r.failed = fd, uint64(size), 0, r.chunks[:0], false

	head := r.read(0, sniffLength)
	if !r.failed && !bytes.HasPrefix(head, []byte(magic)) {
		return nil, identify(head)
	}
	if f := r.outline(head); f != nil && !r.failed {
		return f, nil
	}
	return OpenFD(fd) // it is damaged, or laid out unusually
}

// outline returns nil if it cannot be sure to agree with [Parse] of the whole file.
func (r *chunkReader) outline(head []byte) *File {
	f, err := Parse(head)
	if err != nil {
		return nil
	}
	f.size = r.size
	interpreter, _ := f.prog(elf.PT_INTERP)
	dynamic, _ := f.prog(elf.PT_DYNAMIC)
	keep := max(uint64(f.pick(52, 64)), interpreter.Offset+interpreter.FileSize)
	if keep > uint64(len(head)) || f.Missing() > 0 {
		return nil
	}
	f.data, f.dynamic = bytes.Clone(head[:keep]), nil
	if dynamic.FileSize > 0 {
		table := r.at(f, dynamic.Addr, dynamic.FileSize)
		f.dynamic = bytes.Clone(f.upToNull(table))
		if len(f.dynamic) == len(table) {
			return nil
		}
	}

	// The names that it needs go into a string table of their own.
	names, strtab := make([]byte, 0, 256), f.Value(elf.DT_STRTAB)
	move := func(offset uint64) uint64 {
		const longestName = 512
		name, _, whole := bytes.Cut(r.at(f, strtab+offset, longestName), []byte{0})
		r.failed = r.failed || !whole || !f.Has(elf.DT_STRTAB)
		names = append(append(names, name...), 0)
		return uint64(len(names) - len(name) - 1)
	}
	for b, size := f.dynamic, f.wordSize(); len(b) > 0; b = b[2*size:] {
		switch Tag(f.word(b)) {
		case elf.DT_NEEDED, elf.DT_SONAME, elf.DT_RPATH, elf.DT_RUNPATH, elf.DT_FILTER, elf.DT_AUXILIARY:
			offset := move(f.word(b[size:]))
			clear(b[size : 2*size])
			binary.LittleEndian.PutUint32(b[size:], uint32(offset))
		default:
		}
	}
	versionTable := func(tag Tag, room uint64) []byte {
		if !f.Has(tag) {
			return nil
		}
		return window(r.at(f, f.Value(tag), room), 0, room)
	}
	const roomForDefinition, roomForNeeds = 64, 2 << 10 // the latter holds over 100 versions
	definitions := versionTable(elf.DT_VERDEF, roomForDefinition*min(f.Value(elf.DT_VERDEFNUM), maxVersions))
	versions := f.versions.get(func() versionTables {
		return readVersions(definitions, versionTable(elf.DT_VERNEED, roomForNeeds), func(offset uint64) string {
			offset = move(offset)
			return cString(names, offset)
		})
	})
	if versions.cut {
		return nil
	}
	f.tables.get(func() dynamicTables { return dynamicTables{symbols: symbolTable{names: names}, flags: f.readFlags()} })
	return f
}

// chunkReader reads the parts of a file into one buffer, each part once.
type chunkReader struct {
	fd     int
	size   uint64
	buffer [128 << 10]byte
	used   uint64
	chunks []chunk
	failed bool
}

type chunk struct {
	offset uint64
	data   []byte
}

var readers = sync.Pool{New: func() any { return new(chunkReader) }}

// at is [File.Bytes] for a file that is not in memory. It may return more than size.
func (r *chunkReader) at(f *File, addr, size uint64) []byte {
	offset, rest := f.place(addr)
	return window(r.read(offset, min(size, rest)), 0, rest)
}

// read returns the bytes from offset on: at least size of them, if the file has them.
func (r *chunkReader) read(offset, size uint64) []byte {
	const block = 1 << 10
	if offset >= r.size || r.failed {
		return nil
	}
	end := offset + min(size, r.size-offset)
	for _, c := range r.chunks {
		if c.offset <= offset && end <= c.offset+uint64(len(c.data)) {
			return c.data[offset-c.offset:]
		}
	}
	start := offset &^ (block - 1)
	length := min(alignUp(end, block), r.size) - start
	data := window(r.buffer[:], r.used, length)
	if n, _ := unix.Pread(r.fd, data, int64(start)); uint64(n) != length {
		r.failed = true
		return nil
	}
	r.used, r.chunks = r.used+length, append(r.chunks, chunk{start, data})
	return data[offset-start:]
}
