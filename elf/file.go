// Package elf reads an ELF file as the dynamic loader sees it: through its
// program headers and dynamic table, so that section headers are optional.
//
// Tables are read in place and on first use. Damage never causes a panic: a
// table that lies outside the file is empty. Addresses are the file's own,
// without a load bias. Strings and byte slices point into the file's bytes; see
// [Guard] before keeping one. A [File] is safe for concurrent use.
package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"sync/atomic"
	"unsafe"
)

// File is a program or a shared library.
type File struct {
	Target Target
	Entry  uint64
	Fixed  bool // linked for one address (ET_EXEC)

	// Segments are the PT_LOAD headers, in the file's order.
	Segments []Segment

	fileBytes
	size    uint64       // of the file, of which an outline holds little
	mapping *Mapping     // nil if the caller owns the bytes
	others  []progHeader // every header but PT_LOAD
	dynamic []byte       // up to DT_NULL
	strtab  []byte       // runs on past its end
	flags   []string

	tables   lazy[dynamicTables]
	versions lazy[versionTables]
	gnu      lazy[gnuTable]
	count    lazy[int]
	sections lazy[[]Section]
	plt      lazy[PLT]
	frames   lazy[frameTable]
	names    lazy[*addressIndex]
}

// Parse reads a program or library from its bytes, which it keeps. Anything
// else gives a [*FormatError].
func Parse(data []byte) (*File, error) {
	f, err := parseHeaders(data, make([]progHeader, 0, 10))
	if err == nil {
		f.dynamic = f.findDynamic()
		f.strtab, f.flags = f.table(elf.DT_STRTAB), f.readFlags()
	}
	return f, err
}

// parseHeaders appends the program headers that are not PT_LOAD to others.
func parseHeaders(data []byte, others []progHeader) (*File, error) {
	h, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	switch h.kind {
	case elf.ET_EXEC, elf.ET_DYN:
	case elf.ET_REL:
		return nil, &FormatError{KindObject, "a relocatable object (.o) that has not been linked"}
	case elf.ET_CORE:
		return nil, &FormatError{KindOther, "a core dump"}
	default:
		return nil, damaged("its type is unknown")
	}
	f := &File{Target: h.target, Entry: h.entry, Fixed: h.kind == elf.ET_EXEC, fileBytes: h.fileBytes, size: uint64(len(data))}
	f.others = others
	if err := f.readProgHeaders(h); err != nil {
		return nil, err
	}
	return f, nil
}

// Size is the length of the file.
func (f *File) Size() uint64 { return f.size }

// lazy is a value made on first use. Unlike [sync.OnceValue] it costs nothing
// until then, and tries again after a fault.
type lazy[T any] struct{ value atomic.Pointer[T] }

func (l *lazy[T]) get(build func() T) *T {
	if value := l.value.Load(); value != nil {
		return value
	}
	l.value.CompareAndSwap(nil, new(build())) // of two that race, both get the first
	return l.value.Load()
}

// fileBytes is all or part of a little-endian ELF file.
type fileBytes struct {
	data []byte
	wide bool // ELFCLASS64
}

// pick returns the argument for the file's class.
func (m fileBytes) pick(narrow, wide int) int {
	if m.wide {
		return wide
	}
	return narrow
}

func (m fileBytes) wordSize() int { return m.pick(4, 8) }

// word reads an address-sized value.
func (m fileBytes) word(b []byte) uint64 {
	if m.wide {
		return u64(b)
	}
	return uint64(u32(b))
}

func u16(b []byte) uint16 { return binary.LittleEndian.Uint16(b) }
func u32(b []byte) uint32 { return binary.LittleEndian.Uint32(b) }
func u64(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// s32 reads a 32-bit displacement, extended so that adding it wraps properly.
func s32(b []byte) uint64 { return uint64(int32(u32(b))) }

// from returns what b holds from offset on.
func from(b []byte, offset uint64) []byte { return b[min(offset, uint64(len(b))):] }

// window returns as much of b[offset:offset+size] as exists.
func window(b []byte, offset, size uint64) []byte {
	b = from(b, offset)
	return b[:min(size, uint64(len(b)))]
}

// cString returns the NUL-terminated string at offset, without copying it.
func cString(table []byte, offset uint64) string {
	b := from(table, offset)
	n := bytes.IndexByte(b, 0)
	if n <= 0 {
		return ""
	}
	return unsafe.String(&b[0], n)
}
