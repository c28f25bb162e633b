package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// ErrNotELF is all that [OpenOutline] says of another format. [Open] takes the time to name it.
var ErrNotELF = errors.New("it is not an ELF file")

// OpenOutline reads only what the loader does before it looks at any symbol: the segments,
// the interpreter, the names and flags of the dynamic table, and the versions. The result has
// nothing else. A few small reads cost far less than a mapping, which shows over a folder of files.
//
// The file must be a regular one, of the given size.
func OpenOutline(path string, size int64) (*File, error) {
	r, err := openChunks(path, size)
	if err != nil {
		return nil, err
	}
	defer r.close()
	head := r.read(0, headLength)
	if len(head) >= len(magic) && !bytes.HasPrefix(head, []byte(magic)) {
		return nil, ErrNotELF
	}
	if f := r.outline(head); f != nil && !r.failed {
		return f, nil
	}
	return OpenFD(r.fd) // it is damaged, or laid out unusually
}

// outline returns nil if it cannot be sure to agree with [Parse] of the whole file.
func (r *chunkReader) outline(head []byte) *File {
	f, err := parseHeaders(head, r.others[:0])
	if err != nil {
		return nil
	}
	f.size = r.size
	if f.Missing() > 0 {
		return nil
	}
	interpreter, _ := f.prog(elf.PT_INTERP)
	dynamic, _ := f.prog(elf.PT_DYNAMIC)
	if dynamic.FileSize > 0 {
		table := r.at(f, dynamic.Addr, dynamic.FileSize)
		f.dynamic = f.upToNull(table)
		if len(f.dynamic)+2*f.wordSize() > len(table) || !f.Has(elf.DT_STRTAB) {
			return nil
		}
		r.strtab = f.Value(elf.DT_STRTAB)
	}
	header := head[:f.pick(52, 64)]
	f.data = slices.Concat(header, window(r.read(interpreter.Offset, interpreter.FileSize), 0, interpreter.FileSize))
	interpreter.Offset = uint64(len(header))
	f.others = []progHeader{{interpreter, elf.PT_INTERP}, {dynamic, elf.PT_DYNAMIC}}
	f.flags = f.readFlags()
	f.versions.value.Store(new(r.versions(f)))
	f.dynamic, f.strtab = r.namedEntries(f)
	return f
}

// ReadUserOf names [File.UserOf] for an outline, by a few more reads of its file. It is empty if
// it would take more, as when that symbol is no import.
func (f *File) ReadUserOf(path string, version uint16) string {
	r, err := openChunks(path, int64(f.size))
	if err != nil {
		return ""
	}
	defer r.close()
	r.strtab = f.Value(elf.DT_STRTAB)
	hashHeader := r.table(f, elf.DT_GNU_HASH, 0, 8)
	if len(hashHeader) < 8 {
		return ""
	}
	imports := uint64(u32(hashHeader[4:])) // they come before all that is hashed
	versym := r.table(f, elf.DT_VERSYM, 0, 2*imports)
	for i := range min(imports, uint64(len(versym)/2)) {
		if u16(versym[2*i:])&versionMask == version {
			if symbol := r.table(f, elf.DT_SYMTAB, i*uint64(f.pick(16, 24)), 4); len(symbol) >= 4 {
				return string(r.name(f, uint64(u32(symbol))))
			}
		}
	}
	return ""
}

func (r *chunkReader) name(f *File, offset uint64) []byte {
	for _, room := range [...]uint64{64, 4 << 10} {
		if name, _, whole := bytes.Cut(r.at(f, r.strtab+offset, room), []byte{0}); whole {
			return name
		}
	}
	r.failed = true
	return nil
}

// table reads from an offset in the table that a dynamic entry points to, if there is one.
func (r *chunkReader) table(f *File, tag Tag, offset, size uint64) []byte {
	if !f.Has(tag) {
		return nil
	}
	table := r.at(f, f.Value(tag)+offset, size)
	r.failed = r.failed || table == nil
	return table
}

func (r *chunkReader) versions(f *File) versionTables {
	const roomForDefinition, roomForLibrary, roomForGlibc = 64, 128, 768 // each needed version takes 16 bytes
	definitions := r.table(f, elf.DT_VERDEF, 0, roomForDefinition*min(f.Value(elf.DT_VERDEFNUM), maxVersions))
	needs := r.table(f, elf.DT_VERNEED, 0, roomForGlibc+roomForLibrary*min(f.Value(elf.DT_VERNEEDNUM), maxVersions))
	versions := f.parseVersions(definitions, needs, func(offset uint64, _ uint16) string {
		name := r.name(f, offset)
		known, ok := r.versionNames[string(name)]
		if !ok {
			known = string(name)
			r.versionNames[known] = known
		}
		return known
	})
	r.failed = r.failed || versions.cut
	return versions
}

// namedEntries copies the entries of the dynamic table that an outline needs, and gives
// their names a string table of their own.
func (r *chunkReader) namedEntries(f *File) (entries, strtab []byte) {
	table, names := make([]byte, 0, 1<<10), make([]byte, 0, 1<<10)
	for b, size := f.dynamic, f.wordSize(); len(b) > 0; b = b[2*size:] {
		switch Tag(f.word(b)) {
		case elf.DT_NEEDED, elf.DT_SONAME, elf.DT_RPATH, elf.DT_RUNPATH, elf.DT_FILTER, elf.DT_AUXILIARY:
			table = binary.LittleEndian.AppendUint64(append(table, b[:size]...), uint64(len(names)))[:len(table)+2*size]
			names = append(append(names, r.name(f, f.word(b[size:]))...), 0)
		case elf.DT_STRTAB, elf.DT_SYMTAB, elf.DT_VERSYM, elf.DT_GNU_HASH: // for ReadUserOf
			table = append(table, b[:2*size]...)
		default:
		}
	}
	return bytes.Clone(table), bytes.Clone(names)
}

// chunkReader reads the parts of a file into one buffer, each part once.
type chunkReader struct {
	fd     int
	size   uint64
	buffer [128 << 10]byte
	used   uint64
	chunks []chunk
	others [16]progHeader
	strtab uint64 // its address

	versionNames map[string]string // most files have the same few
	failed       bool
}

type chunk struct {
	offset uint64
	data   []byte
}

const (
	headLength = 4 << 10 // holds all the tables of a small library
	// The names lie close together, and one longer read costs less than two.
	readBehind, leastRead = 256, 1 << 10
)

var readers = sync.Pool{New: func() any { return &chunkReader{versionNames: map[string]string{}} }}

func openChunks(path string, size int64) (*chunkReader, error) {
	fd, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	r := readers.Get().(*chunkReader)
	r.fd, r.size, r.used, r.chunks, r.failed = fd, uint64(size), 0, r.chunks[:0], false
	return r, nil
}

func (r *chunkReader) close() {
	unix.Close(r.fd)
	readers.Put(r)
}

// at is [File.Bytes] for a file that is not in memory. It may return more than size.
func (r *chunkReader) at(f *File, addr, size uint64) []byte {
	offset, rest := f.place(addr)
	return window(r.read(offset, min(size, rest)), 0, rest)
}

// read returns the bytes from offset on: at least size of them, if the file has them.
func (r *chunkReader) read(offset, size uint64) []byte {
	if offset >= r.size || r.failed {
		return nil
	}
	end := offset + min(size, r.size-offset)
	for _, c := range r.chunks {
		if c.offset <= offset && end <= c.offset+uint64(len(c.data)) {
			return c.data[offset-c.offset:]
		}
	}
	start := offset &^ (readBehind - 1)
	length := min(max(end, start+leastRead), r.size) - start
	data := window(r.buffer[:], r.used, length)
	if n, _ := unix.Pread(r.fd, data, int64(start)); uint64(n) != length {
		r.failed = true
		return nil
	}
	r.used, r.chunks = r.used+length, append(r.chunks, chunk{start, data})
	return data[offset-start:]
}
