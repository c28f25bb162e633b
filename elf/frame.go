package elf

import (
	"debug/elf"
	"sort"
)

// frameTableHeader starts the only form of .eh_frame_hdr that linkers write:
// version 1, a 4-byte pointer, a 4-byte count, and pairs of 4-byte offsets.
const frameTableHeader = "\x01\x1b\x03\x3b"

// frameTable is the sorted table of functions that unwinders search.
type frameTable struct {
	file    *File
	base    uint64
	entries []byte
}

func (f *File) frameTable() *frameTable { return f.frames.get(f.readFrameTable) }

func (f *File) readFrameTable() frameTable {
	p, _ := f.prog(elf.PT_GNU_EH_FRAME)
	b := f.Bytes(p.Addr, p.FileSize)
	if len(b) < 12 || string(b[:4]) != frameTableHeader {
		return frameTable{}
	}
	return frameTable{f, p.Addr, window(b, 12, 8*uint64(u32(b[8:])))}
}

func (t frameTable) len() int { return len(t.entries) / 8 }

func (t frameTable) start(i int) uint64 { return t.base + s32(t.entries[8*i:]) }

func (t frameTable) fde(i int) uint64 { return t.base + s32(t.entries[8*i+4:]) }

// upTo counts the functions that start at or before addr.
func (t frameTable) upTo(addr uint64) int {
	return sort.Search(t.len(), func(i int) bool { return t.start(i) > addr })
}

// bounds reads the length of a function from its FDE. The table gives the start
// already, so the encoding is the one that yields it.
func (t frameTable) bounds(i int) Range {
	const startField = 8
	start, addr := t.start(i), t.fde(i)+startField
	switch b := t.file.at(addr); {
	case len(b) >= 16 && t.file.wide && (addr+u64(b) == start || u64(b) == start):
		return Range{start, start + u64(b[8:])}
	case len(b) >= 8 && (addr+s32(b) == start || uint64(u32(b)) == start):
		return Range{start, start + uint64(u32(b[4:]))}
	}
	return Range{}
}

// FuncBounds returns the extent of the function that holds addr, from the
// unwinding tables that even a stripped file keeps. A function's cold part
// counts as a function of its own.
func (f *File) FuncBounds(addr uint64) (Range, bool) {
	t := f.frameTable()
	after := t.upTo(addr)
	if after == 0 {
		return Range{}, false
	}
	bounds := t.bounds(after - 1)
	return bounds, bounds.Contains(addr)
}

// HasFDEIndex reports whether the file has a table for [File.NearestFDE] to search.
func (f *File) HasFDEIndex() bool { return f.frameTable().len() > 0 }

// NearestFDE gives the address of the entry in .eh_frame for the last function that
// starts at or before addr.
func (f *File) NearestFDE(addr uint64) (uint64, bool) {
	t := f.frameTable()
	if after := t.upTo(addr); after > 0 {
		return t.fde(after - 1), true
	}
	return 0, false
}
