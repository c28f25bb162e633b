package elf

import (
	"debug/elf"
	"encoding/hex"
	"math"
	"slices"
)

// Range is the addresses from Start up to but excluding End.
type Range struct{ Start, End uint64 }

// Contains reports whether addr lies in the range.
func (r Range) Contains(addr uint64) bool { return r.Start <= addr && addr < r.End }

// Size is the length of the range.
func (r Range) Size() uint64 { return r.End - r.Start }

// Segment is a part of the file that is mapped into memory.
type Segment struct {
	Addr, Size        uint64
	Offset, FileSize  uint64
	Align             uint64
	Read, Write, Exec bool
}

// Range is the addresses that the segment occupies.
func (s Segment) Range() Range { return Range{s.Addr, s.Addr + s.Size} }

type progHeader struct {
	Segment
	kind elf.ProgType
}

func (f *File) readProgHeaders(h header) error {
	size := f.pick(32, 56)
	if h.phnum == 0 || h.phentsize != size || h.phoff > math.MaxUint32 {
		return damaged("its program headers are malformed")
	}
	length := uint64(h.phnum * size)
	table := window(f.data, h.phoff, length)
	if uint64(len(table)) < length {
		return truncated(f.Size(), h.phoff+length)
	}
	f.Segments = make([]Segment, 0, 4)
	for ; len(table) > 0; table = table[size:] {
		if p := f.progHeader(table); p.kind == elf.PT_LOAD {
			f.Segments = append(f.Segments, p.Segment)
		} else {
			f.others = append(f.others, p)
		}
	}
	if len(f.Segments) == 0 {
		return damaged("it has no loadable segment")
	}
	return nil
}

func (m fileBytes) progHeader(b []byte) progHeader {
	flags := elf.ProgFlag(u32(b[m.pick(24, 4):]))
	return progHeader{kind: elf.ProgType(u32(b)), Segment: Segment{
		Offset:   m.word(b[m.pick(4, 8):]),
		Addr:     m.word(b[m.pick(8, 16):]),
		FileSize: m.word(b[m.pick(16, 32):]),
		Size:     m.word(b[m.pick(20, 40):]),
		Align:    m.word(b[m.pick(28, 48):]),
		Read:     flags&elf.PF_R != 0,
		Write:    flags&elf.PF_W != 0,
		Exec:     flags&elf.PF_X != 0,
	}}
}

// prog returns the last header of a kind, as the loader does.
func (f *File) prog(kind elf.ProgType) (Segment, bool) {
	for _, p := range slices.Backward(f.others) {
		if p.kind == kind {
			return p.Segment, true
		}
	}
	return Segment{}, false
}

// Extent is the addresses from the first segment to the end of the last.
func (f *File) Extent() Range {
	extent := f.Segments[0].Range()
	for _, s := range f.Segments[1:] {
		extent = Range{min(extent.Start, s.Addr), max(extent.End, s.Addr+s.Size)}
	}
	return extent
}

// Missing is how many bytes the segments reach past the end of the file. The
// loader maps such a file, and the process gets SIGBUS on touching them.
func (f *File) Missing() uint64 {
	end := f.Size()
	for _, s := range f.Segments {
		if s.FileSize > 0 {
			end = max(end, s.Offset+s.FileSize)
		}
	}
	return end - f.Size()
}

// place gives where addr lies in the file, and how much of its segment follows there.
func (f *File) place(addr uint64) (offset, rest uint64) {
	for i := range f.Segments {
		if s := &f.Segments[i]; addr >= s.Addr && addr-s.Addr < s.FileSize {
			return s.Offset + addr - s.Addr, s.FileSize - (addr - s.Addr)
		}
	}
	return 0, 0
}

// at returns the file's bytes from addr to the end of their segment.
func (f *File) at(addr uint64) []byte {
	offset, rest := f.place(addr)
	return window(f.data, offset, rest)
}

// Bytes returns up to size bytes at addr: fewer where the segment's part of the
// file ends.
func (f *File) Bytes(addr, size uint64) []byte { return window(f.at(addr), 0, size) }

// Word returns the address-sized value that the file holds at addr, which is
// what a slot holds before relocation. It is zero outside the file.
func (f *File) Word(addr uint64) uint64 {
	if b := f.at(addr); len(b) >= f.wordSize() {
		return f.word(b)
	}
	return 0
}

// Interpreter is the path of the program's loader, if it names one.
func (f *File) Interpreter() string {
	p, _ := f.prog(elf.PT_INTERP)
	return cString(window(f.data, p.Offset, p.FileSize), 0)
}

// Relro is the range made read-only after relocation, before rounding to pages.
// It is empty if there is none.
func (f *File) Relro() Range {
	p, _ := f.prog(elf.PT_GNU_RELRO)
	return p.Range()
}

// TLS is the template of the thread-local data. Its Size is zero if there is none.
func (f *File) TLS() Segment {
	p, _ := f.prog(elf.PT_TLS)
	return p
}

// ExecutableStack reports whether the file asks for an executable stack. On
// x86 it does so by having no PT_GNU_STACK, too.
func (f *File) ExecutableStack() bool {
	if p, ok := f.prog(elf.PT_GNU_STACK); ok {
		return p.Exec
	}
	return f.Target.Machine == AMD64 || f.Target.Machine == I386
}

// BuildID is the GNU build ID in hex, or empty.
func (f *File) BuildID() string {
	const headerSize, buildIDType = 12, 3
	for _, p := range f.others {
		if p.kind != elf.PT_NOTE {
			continue
		}
		align := uint64(4)
		if p.Align == 8 {
			align = 8
		}
		for notes := window(f.data, p.Offset, p.FileSize); len(notes) >= headerSize; {
			nameSize, size := uint64(u32(notes)), uint64(u32(notes[4:]))
			start := alignUp(headerSize+nameSize, align)
			if u32(notes[8:]) == buildIDType && string(window(notes, headerSize, nameSize)) == "GNU\x00" {
				return hex.EncodeToString(window(notes, start, size))
			}
			notes = from(notes, alignUp(start+size, align))
		}
	}
	return ""
}

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
