package elf

import (
	"cmp"
	"math"
	"slices"
)

// PLT is the code through which a file calls the functions it imports.
type PLT struct {
	Header uint64  // PLT0, which enters the resolver; zero if there is none
	Ranges []Range // .plt, .plt.sec and .plt.got; one range without section headers
	Stubs  []Stub  // by slot
}

// Stub is a PLT entry that callers use.
type Stub struct {
	Slot uint64 // the GOT slot that it jumps through
	Addr uint64
}

// Stub returns the address of the entry that jumps through slot, or zero.
func (p *PLT) Stub(slot uint64) uint64 {
	// Most slots lie in one row, at either end of the table. Searching costs a twentieth of recording many first calls.
	if n := uint64(len(p.Stubs)); n > 0 {
		const size = 8
		for _, i := range [...]uint64{n - 1 - (p.Stubs[n-1].Slot-slot)/size, (slot - p.Stubs[0].Slot) / size} {
			if i < n && p.Stubs[i].Slot == slot && (i == 0 || p.Stubs[i-1].Slot != slot) {
				return p.Stubs[i].Addr
			}
		}
	}
	if i, found := slices.BinarySearchFunc(p.Stubs, slot, func(s Stub, slot uint64) int { return cmp.Compare(s.Slot, slot) }); found {
		return p.Stubs[i].Addr
	}
	return 0
}

// Contains reports whether addr is in the PLT's code.
func (p *PLT) Contains(addr uint64) bool {
	return slices.ContainsFunc(p.Ranges, func(r Range) bool { return r.Contains(addr) })
}

// pltDecoder knows the shapes of one machine's PLT.
type pltDecoder interface {
	// header reports whether code starts with PLT0.
	header(code []byte, addr uint64) bool
	// entry decodes the start of an entry. The size is zero if there is none,
	// and the slot is zero if it is not one that callers use.
	entry(code []byte, addr uint64) (slot uint64, size int)
	// alignment is the step between the places where an entry can start.
	alignment() int
}

// PLT decodes the file's PLT from its code, since no table describes it.
func (f *File) PLT() *PLT { return f.plt.get(f.readPLT) }

func (f *File) readPLT() PLT {
	var d pltDecoder
	switch got := f.Value(TagPLTGOT); f.Target.Machine {
	case AMD64, I386:
		d = &x86PLT{i386: f.Target.Machine == I386, got: got, ebx: got}
	case ARM64:
		d = arm64PLT{got}
	default:
		return PLT{}
	}

	p := PLT{Stubs: make([]Stub, 0, f.NumPLTRelocs()+f.NumPLTRelocs()/8+4)}
	for _, s := range f.Sections() {
		switch s.Name {
		case ".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt":
			if s.Exec && s.Size > 0 && len(p.Ranges) < maxPLTSections {
				p.Ranges = append(p.Ranges, Range{s.Addr, s.Addr + s.Size})
				if p.Header == 0 && d.header(f.at(s.Addr), s.Addr) {
					p.Header = s.Addr
				}
			}
		}
	}
	for _, r := range p.Ranges {
		p.scan(d, f.Bytes(r.Start, r.Size()), r.Start, math.MaxInt)
	}
	if p.Ranges == nil {
		p.Header = f.findPLTHeader(d)
		if p.Header != 0 {
			p.Ranges = []Range{{p.Header, p.scan(d, f.at(p.Header), p.Header, maxPLTGap)}}
		}
	}
	slices.SortFunc(p.Stubs, func(a, b Stub) int { return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Addr, b.Addr)) })
	return p
}

const (
	maxPLTSections = 5
	// maxPLTGap is the longest stretch of a PLT in which no entry starts.
	maxPLTGap = 32
	// pltAlignment is that of PLT0, and the usual size of an entry.
	pltAlignment = 16
)

// scan collects stubs until more than maxGap bytes hold none. It returns the
// address at which the last one ends.
func (p *PLT) scan(d pltDecoder, code []byte, addr uint64, maxGap int) uint64 {
	step, end := d.alignment(), 0
	for at := 0; at < len(code) && at-end <= maxGap; {
		slot, size := d.entry(code[at:], addr+uint64(at))
		if size == 0 {
			at += step
			continue
		}
		if slot != 0 {
			p.Stubs = append(p.Stubs, Stub{slot, addr + uint64(at)})
		}
		at += (size + step - 1) &^ (step - 1)
		end = at
	}
	return addr + uint64(end)
}

// findPLTHeader looks for PLT0 without section headers. An unbound slot points
// at it or to an entry after it; failing that, it may follow _init.
func (f *File) findPLTHeader(d pltDecoder) uint64 {
	const initSize = 64
	start, steps := f.Value(TagInit)+initSize, initSize/pltAlignment
	for i := range f.NumPLTRelocs() {
		if r, _ := f.PLTReloc(i); r.Class == ClassJumpSlot {
			start, steps = f.Word(r.Offset), 2*f.NumPLTRelocs()+4
			break
		}
	}
	for addr := start &^ (pltAlignment - 1); steps >= 0; addr, steps = addr-pltAlignment, steps-1 {
		if d.header(f.at(addr), addr) {
			return addr
		}
	}
	return 0
}
