package elf

import (
	"cmp"
	"debug/elf"
	"iter"
	"math"
	"math/bits"
	"strings"
	"sync/atomic"
)

// Symtab yields the symbols of .symtab, which a stripped file lacks. It has
// local symbols, and those that a program does not export.
func (f *File) Symtab() iter.Seq[Symbol] { return f.symtab(true) }

// DataSymtab is [File.Symtab] without the functions and the imports, which are most of a table.
func (f *File) DataSymtab() iter.Seq[Symbol] { return f.symtab(false) }

func (f *File) symtab(functions bool) iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		table := f.symbolSection(f.Sections(), elf.SHT_SYMTAB)
		for i := uint32(1); i < table.len(); i++ {
			if a := table.attributes(i); (functions || a.Defined() && !a.Func()) && !yield(table.staticSymbol(i)) {
				return
			}
		}
	}
}

// LookupSymtab finds a definition in .symtab by a linear search, preferring a
// global one to a local one.
func (f *File) LookupSymtab(name string) (Symbol, bool) {
	table := f.symbolSection(f.Sections(), elf.SHT_SYMTAB)
	// Globals come last.
	for i := table.len(); i > 1; i-- {
		if string(window(table.names, table.nameOffset(i-1), uint64(len(name)))) != name {
			continue
		}
		if s := table.staticSymbol(i - 1); s.Defined() && s.Name == name {
			return s, true
		}
	}
	return Symbol{}, false
}

// staticSymbol decodes an entry of .symtab, where a version is part of the name.
func (t *symbolTable) staticSymbol(index uint32) Symbol {
	s := t.entry(index)
	name, version, versioned := strings.Cut(t.name(index), "@")
	version, isDefault := strings.CutPrefix(version, "@")
	s.Name, s.Version, s.Hidden = name, version, versioned && !isDefault && s.Defined()
	return s
}

// SymbolAt names the function or variable that holds addr, and gives the offset
// into it. It uses .symtab, or else the dynamic symbols. A symbol without a
// size holds only its own address.
func (f *File) SymbolAt(addr uint64) (name string, offset uint64, ok bool) {
	x := *f.names.get(f.newAddressIndex)
	best := x.find(addr)
	if best.index == 0 {
		return "", 0, false
	}
	return x.table.staticSymbol(best.index).Name, addr - best.start, true
}

// scansBeforeIndexing is about how many scans of a table cost as much as indexing it.
const scansBeforeIndexing = 4

// addressIndex finds symbols by address. Most files are asked only for a few
// initializers, so it builds nothing until the queries add up.
type addressIndex struct {
	table        symbolTable
	extentOfFile Range
	scans        atomic.Int64
	// gap is what the last scan found to be in no symbol. A stripped file's initializers share one or two.
	gap  atomic.Pointer[Range]
	grid lazy[addressGrid]
}

// addressGrid cuts the addresses into equal cells, and lists the symbols that touch
// each. That takes two passes over the table and no sorting.
type addressGrid struct {
	base    uint64
	shift   int
	ends    []uint32 // of each cell's part of symbols
	symbols []uint32
	large   []uint32 // touch too many cells to be listed in each
}

type span struct {
	start, end uint64
	index      uint32
}

func (f *File) newAddressIndex() *addressIndex {
	table := f.symbolSection(f.Sections(), elf.SHT_SYMTAB)
	if table.len() == 0 {
		table = f.dyn().symbols
		table.data = table.data[:f.NumSymbols()*f.pick(16, 24)]
	}
	return &addressIndex{table: table, extentOfFile: f.Extent()}
}

func (x *addressIndex) find(addr uint64) (best span) {
	if gap := x.gap.Load(); gap != nil && gap.Contains(addr) {
		return best
	}
	if x.scans.Add(1) <= scansBeforeIndexing {
		return x.scan(addr)
	}
	g := x.grid.get(x.newGrid)
	for _, index := range g.large {
		best = x.better(best, index, addr)
	}
	if cell := (addr - g.base) >> g.shift; cell < uint64(len(g.ends)-1) {
		for _, index := range g.symbols[g.ends[cell]:g.ends[cell+1]] {
			best = x.better(best, index, addr)
		}
	}
	return best
}

func (x *addressIndex) scan(addr uint64) (best span) {
	// The distances wrap around, so that the least is to the nearest symbol on that side.
	below, above, touched := addr, math.MaxUint64-addr, false
	for index := range x.table.len() {
		start, size := x.table.extent(index)
		size = max(size, 1)
		if addr-start < size {
			best, touched = x.better(best, index, addr), true
		}
		below, above = min(below, addr-(start+size)), min(above, start-addr)
	}
	if !touched {
		x.gap.Store(&Range{addr - below, addr + above})
	}
	return best
}

func (x *addressIndex) span(index uint32) (span, bool) {
	a := x.table.attributes(index)
	start, size := x.table.extent(index)
	ok := index > 0 && a.Defined() && !a.Absolute() && (a.Func() || a.Type() == elf.STT_OBJECT)
	return span{start: start, end: start + max(size, 1), index: index}, ok
}

func (x *addressIndex) newGrid() addressGrid {
	const maxCells = 64 // for one symbol
	n, size := x.table.len(), x.extentOfFile.Size()
	g := addressGrid{base: x.extentOfFile.Start, shift: bits.Len64(size / uint64(n+1))}
	lastCell := size >> g.shift
	// cells gives the first cell that a symbol touches, and the one after its last.
	cells := func(index uint32) (first, end uint64) {
		start, length := x.table.extent(index)
		first = (start - g.base) >> g.shift
		if first > lastCell || start == 0 && length == 0 { // an import
			return 0, 0
		}
		return first, min((start-g.base+min(length, size))>>g.shift, lastCell) + 1
	}
	g.ends = make([]uint32, lastCell+3)
	for index := range n {
		first, end := cells(index)
		if end-first > maxCells {
			g.large = append(g.large, index)
			continue
		}
		for cell := first; cell < end; cell++ {
			g.ends[cell+2]++
		}
	}
	for i := range g.ends[1:] {
		g.ends[i+1] += g.ends[i]
	}
	g.symbols = make([]uint32, g.ends[len(g.ends)-1])
	for index := range n {
		first, end := cells(index)
		for cell := first; cell < end && end-first <= maxCells; cell++ {
			g.symbols[g.ends[cell+1]] = index
			g.ends[cell+1]++
		}
	}
	return g
}

// better picks the innermost symbol that holds addr, and among aliases the one
// a programmer would write: puts rather than _IO_puts.
func (x *addressIndex) better(best span, index uint32, addr uint64) span {
	s, ok := x.span(index)
	switch {
	case !ok || addr < s.start || addr >= s.end || s.start < best.start:
		return best
	case best.index == 0 || s.start > best.start:
		return s
	}
	if cmp.Or(cmp.Compare(x.obscurity(s), x.obscurity(best)), cmp.Compare(s.index, best.index)) < 0 {
		return s
	}
	return best
}

func (x *addressIndex) obscurity(s span) int {
	name := x.table.name(s.index)
	score := 2 * (len(name) - len(strings.TrimLeft(name, "_")))
	if x.table.attributes(s.index).Local() {
		score++
	}
	return score
}
