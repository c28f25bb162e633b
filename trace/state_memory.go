package trace

import (
	"slices"
	"sort"
)

// pageSize is the smallest page of any supported machine.
const pageSize = 4096

// Mapping is a run of pages with one origin and one set of permissions.
type Mapping struct {
	Start, End uint64
	Prot       Prot
	Path       string
	Offset     uint64 // in the file, of Start
	Label      string
	Object     ObjectID
	Segment    int
	By         Mapper
	Relro      bool // locked after relocation
	Mapped     int  // seq of its Mmap
	Changed    int  // seq of the Mmap or Mprotect that set Prot
}

// span is an edit of the address space, or a piece of the result.
type span struct {
	start, end uint64
	mapped     int32 // seq of the Mmap, or unmapped, or untouched
	changed    int32 // seq of the event that set the permissions
}

const (
	unmapped  = -1
	untouched = -2 // by an mprotect
)

func indexMemory(e Event, space *addressSpace) {
	add := func(addr, size uint64, mapped int) {
		if end := (addr + size + pageSize - 1) &^ (pageSize - 1); size > 0 && end > addr {
			space.memory.add(e.Seq, span{addr, end, int32(mapped), int32(e.Seq)})
		}
	}
	switch d := e.Data.(type) {
	case *Mmap:
		if d.Errno == "" {
			add(d.Addr, d.Size, e.Seq)
		}
	case *Mprotect:
		if d.Errno == "" {
			add(d.Addr, d.Size, untouched)
		}
	case *Munmap:
		add(d.Addr, d.Size, unmapped)
	}
}

// settleSpans cuts the address space at every edge, and gives each cell to the
// last edit that covers it.
func settleSpans(edits []span) []span {
	edges := make([]uint64, 0, 2*len(edits))
	for _, e := range edits {
		edges = append(edges, e.start, e.end)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)

	mapped, changed := newCanvas(len(edges)), newCanvas(len(edges))
	for _, e := range slices.Backward(edits) {
		from, _ := slices.BinarySearch(edges, e.start)
		to, _ := slices.BinarySearch(edges, e.end)
		changed.paint(from, to, e.changed)
		if e.mapped != untouched {
			mapped.paint(from, to, e.mapped)
		}
	}

	set := edits[:0]
	for i := range len(edges) - 1 {
		cell := span{edges[i], edges[i+1], mapped[i].value, changed[i].value}
		if cell.mapped == unmapped {
			continue
		}
		if n := len(set) - 1; n >= 0 && set[n] == (span{set[n].start, cell.start, cell.mapped, cell.changed}) {
			set[n].end = cell.end
		} else {
			set = append(set, cell)
		}
	}
	return set
}

// canvas is a row of cells that each keep their first value. The last stays blank.
type canvas []struct {
	value int32
	next  int // leads to the first blank cell from here on
}

func newCanvas(n int) canvas {
	c := make(canvas, n)
	for i := range c {
		c[i].value, c[i].next = unmapped, i
	}
	return c
}

func (c canvas) paint(from, to int, value int32) {
	for i := c.blank(from); i < to; i = c.blank(i) {
		c[i].value, c[i].next = value, i+1
	}
}

func (c canvas) blank(i int) int {
	for c[i].next != i {
		c[i].next = c[c[i].next].next
		i = c[i].next
	}
	return i
}

// Maps gives what the kernel, the loader and ldtui have mapped, by address.
func (s State) Maps() []Mapping {
	spans := s.space.memory.at(s.limit)
	all := make([]Mapping, len(spans))
	for i, sp := range spans {
		all[i] = s.t.mapping(sp)
	}
	return all
}

// MappingAt gives the mapping that holds an address.
func (s State) MappingAt(addr uint64) (Mapping, bool) {
	spans := s.space.memory.at(s.limit)
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end > addr })
	if i == len(spans) || spans[i].start > addr {
		return Mapping{}, false
	}
	return s.t.mapping(spans[i]), true
}

func (t *Trace) mapping(sp span) Mapping {
	d := dataAt[*Mmap](t, int(sp.mapped))
	m := Mapping{
		Start: sp.start, End: sp.end, Prot: d.Prot, Path: d.Path, Label: d.Label,
		Object: d.Object, Segment: d.Segment, By: d.By,
		Mapped: int(sp.mapped), Changed: int(sp.changed),
	}
	if d.Path != "" {
		m.Offset = d.Offset + sp.start - d.Addr
	}
	if p := dataAt[*Mprotect](t, m.Changed); p != nil {
		m.Prot, m.Relro = p.Prot, p.Relro
	}
	return m
}
