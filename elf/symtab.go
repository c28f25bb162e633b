package elf

import (
	"cmp"
	"debug/elf"
	"iter"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
)

// Symtab yields the symbols of .symtab, which a stripped file lacks. It has
// local symbols, and those that a program does not export.
func (f *File) Symtab() iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		table := f.symbolSection(f.Sections(), elf.SHT_SYMTAB)
		for i := uint32(1); i < table.len(); i++ {
			if !yield(table.staticSymbol(i)) {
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

// scansBeforeSorting is about how many scans of a table cost as much as sorting it.
const scansBeforeSorting = 8

// addressIndex finds symbols by address. Most files are asked only for a few
// initializers, so it sorts nothing until the queries add up.
type addressIndex struct {
	table   symbolTable
	queries atomic.Int64
	sorted  lazy[[]span]
}

type span struct {
	start, end uint64
	reach      uint64 // the highest end up to here, once sorted
	index      uint32
}

func (f *File) newAddressIndex() *addressIndex {
	table := f.symbolSection(f.Sections(), elf.SHT_SYMTAB)
	if table.len() == 0 {
		table = f.dyn().symbols
		table.data = table.data[:f.NumSymbols()*f.pick(16, 24)]
	}
	return &addressIndex{table: table}
}

func (x *addressIndex) find(addr uint64) span {
	var best span
	if x.queries.Add(1) <= scansBeforeSorting {
		size, valueAt, wordSize := x.table.pick(16, 24), x.table.pick(4, 8), x.table.wordSize()
		for i, b := uint32(0), x.table.data; len(b) >= size; i, b = i+1, b[size:] {
			if addr-x.table.word(b[valueAt:]) > x.table.word(b[valueAt+wordSize:]) {
				continue
			}
			if s, ok := x.span(i); ok {
				best = x.better(best, s, addr)
			}
		}
		return best
	}
	spans := *x.sorted.get(x.sort)
	after := sort.Search(len(spans), func(i int) bool { return spans[i].start > addr })
	for i := after - 1; i >= 0 && spans[i].reach > addr && spans[i].start >= best.start; i-- {
		best = x.better(best, spans[i], addr)
	}
	return best
}

func (x *addressIndex) span(index uint32) (span, bool) {
	s := x.table.entry(index)
	ok := index > 0 && s.Defined() && !s.Absolute() && (s.Func() || s.Type() == elf.STT_OBJECT)
	return span{start: s.Value, end: s.Value + max(s.Size, 1), index: index}, ok
}

func (x *addressIndex) sort() []span {
	spans := make([]span, 0, x.table.len())
	for i := range x.table.len() {
		if s, ok := x.span(i); ok {
			spans = append(spans, s)
		}
	}
	spans = sortByStart(spans)
	var reach uint64
	for i := range spans {
		reach = max(reach, spans[i].end)
		spans[i].reach = reach
	}
	return spans
}

// sortByStart deals the spans into about as many ranges of addresses, and sorts each
// of those. That takes a fifth of the time of sorting them whole.
func sortByStart(spans []span) []span {
	var highest uint64
	for _, s := range spans {
		highest = max(highest, s.start)
	}
	shift := bits.Len64(highest / uint64(len(spans)+1))
	ends := make([]uint32, highest>>shift+2)
	for _, s := range spans {
		ends[s.start>>shift+1]++
	}
	for i := range ends[1:] {
		ends[i+1] += ends[i]
	}
	sorted := make([]span, len(spans))
	for _, s := range spans {
		sorted[ends[s.start>>shift]] = s
		ends[s.start>>shift]++
	}
	start := uint32(0)
	for _, end := range ends {
		if end-start > 1 {
			slices.SortFunc(sorted[start:end], func(a, b span) int { return cmp.Compare(a.start, b.start) })
		}
		start = end
	}
	return sorted
}

// better picks the innermost symbol that holds addr, and among aliases the one
// a programmer would write: puts rather than _IO_puts.
func (x *addressIndex) better(best, s span, addr uint64) span {
	switch {
	case addr < s.start || addr >= s.end || s.start < best.start:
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
	if x.table.entry(s.index).Local() {
		score++
	}
	return score
}
