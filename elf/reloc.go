package elf

import (
	"debug/elf"
	"iter"
	"math/bits"
)

// Reloc is a dynamic relocation.
type Reloc struct {
	*RelocType
	Offset uint64 // the address of the slot
	Addend int64  // on i386, taken from the slot where the class has one
	Symbol uint32 // an index for [File.Symbol]; zero for none
	Type   uint32
	Index  uint32 // for [File.AppendRelocs]; those of DT_JMPREL come first
	PLT    bool   // from DT_JMPREL, the only table that can be bound lazily
}

// relocTable is an array of Rel or Rela entries.
type relocTable struct {
	fileBytes
	addends bool
}

func (t *relocTable) entrySize() int {
	if t.addends {
		return 3 * t.wordSize()
	}
	return 2 * t.wordSize()
}

func (t *relocTable) len() int { return len(t.data) / t.entrySize() }

// info decodes what the entry at the start of b refers to, and how.
func (t *relocTable) info(b []byte) (symbol, number uint32) {
	if t.wide {
		return u32(b[12:]), u32(b[8:])
	}
	return u32(b[4:]) >> 8, uint32(b[4])
}

func (t *relocTable) addend(b []byte) int64 {
	switch {
	case !t.addends:
		return 0
	case t.wide:
		return int64(u64(b[16:]))
	}
	return int64(s32(b[8:]))
}

func (f *File) relocTable(addr, size Tag, addends bool) relocTable {
	return relocTable{fileBytes{window(f.table(addr), 0, f.Value(size)), f.wide}, addends}
}

// dataRelocs returns DT_RELA or DT_REL, less the run of relative relocations at
// its start, which it counts without touching them.
func (f *File) dataRelocs(plt *relocTable) (table relocTable, skipped int) {
	addr, size, count := elf.DT_RELA, elf.DT_RELASZ, elf.DT_RELACOUNT
	if f.Value(size) == 0 {
		addr, size, count = elf.DT_REL, elf.DT_RELSZ, elf.DT_RELCOUNT
	}
	table = f.relocTable(addr, size, addr == elf.DT_RELA)
	// Some linkers count the PLT's relocations in both tables.
	if overlap := f.Value(elf.DT_JMPREL) - f.Value(addr); plt.len() > 0 {
		table.data = window(table.data, 0, overlap)
	}
	skipped = int(min(f.Value(count), uint64(table.len())))
	table.data = table.data[skipped*table.entrySize():]
	return table, skipped
}

// decodeReloc fills r from the entry at the start of b. Returning a Reloc would
// cost several times as much, in copies of a struct that was just written.
func (f *File) decodeReloc(r *Reloc, table *relocTable, b []byte) {
	r.Symbol, r.Type = table.info(b)
	r.Offset, r.Addend, r.RelocType = table.word(b), table.addend(b), relocType(f.Target.Machine, r.Type)
	if !table.addends && r.Width == 4 && r.Class != ClassJumpSlot && r.Class != ClassGOTData {
		r.Addend = int64(int32(f.Word(r.Offset)))
	}
}

// relocs yields the relocations after the relative run, with or without a symbol.
func (f *File) relocs(symbolic bool) iter.Seq[Reloc] {
	return func(yield func(Reloc) bool) {
		t := f.dyn()
		for n, table := range [...]*relocTable{&t.dataRelocs, &t.pltRelocs} {
			r, size := Reloc{PLT: n == 1}, table.entrySize()
			if !r.PLT {
				r.Index = uint32(t.pltRelocs.len())
			}
			for b := table.data; len(b) >= size; b, r.Index = b[size:], r.Index+1 {
				if symbol, _ := table.info(b); (symbol != 0) != symbolic {
					continue
				}
				if f.decodeReloc(&r, table, b); r.Class != ClassNone && !yield(r) {
					return
				}
			}
		}
	}
}

// Relocs yields the relocations that name a symbol, in the loader's order.
func (f *File) Relocs() iter.Seq[Reloc] { return f.relocs(true) }

// MaxRelocs is the most that [File.Relocs] may yield.
func (f *File) MaxRelocs() int { return f.dyn().dataRelocs.len() + f.NumPLTRelocs() }

// LocalTLSRelocs yields the relocations for the file's own thread-local data
// that name no symbol. One of [ClassTLSStatic] needs room in the static block.
func (f *File) LocalTLSRelocs() iter.Seq[Reloc] {
	return func(yield func(Reloc) bool) {
		for r := range f.relocs(false) {
			if r.Class.TLS() && !yield(r) {
				return
			}
		}
	}
}

// NumPLTRelocs is the length of DT_JMPREL.
func (f *File) NumPLTRelocs() int { return f.dyn().pltRelocs.len() }

// PLTReloc returns an entry of DT_JMPREL, by the index that the PLT gives to
// the resolver. On i386 that is a byte offset: divide it by 8.
func (f *File) PLTReloc(index int) (r Reloc, ok bool) {
	table := &f.dyn().pltRelocs
	if index < 0 || index >= table.len() {
		return Reloc{}, false
	}
	r.PLT, r.Index = true, uint32(index)
	f.decodeReloc(&r, table, table.data[index*table.entrySize():])
	return r, true
}

// AppendRelocs appends the relocations that have the given Index.
func (f *File) AppendRelocs(relocs []Reloc, indexes []uint32) []Reloc {
	t := f.dyn()
	inPLT := uint32(t.pltRelocs.len())
	for _, index := range indexes {
		relocs = append(relocs, Reloc{PLT: index < inPLT, Index: index})
		table := &t.pltRelocs
		if index >= inPLT {
			table, index = &t.dataRelocs, index-inPLT
		}
		f.decodeReloc(&relocs[len(relocs)-1], table, table.data[int(index)*table.entrySize():])
	}
	return relocs
}

// The tags of packed relative relocations, which debug/elf lacks.
const (
	tagRELRSize Tag = 35
	tagRELR     Tag = 36
)

// NumRelative counts the relocations that name no symbol, with those in DT_RELR.
func (f *File) NumRelative() int {
	count := f.dyn().relativeRun
	for range f.relocs(false) {
		count++
	}
	size := f.wordSize()
	for b := window(f.table(tagRELR), 0, f.Value(tagRELRSize)); len(b) >= size; b = b[size:] {
		// An even entry is one address, an odd one a bitmap of those that follow.
		if entry := f.word(b); entry&1 == 0 {
			count++
		} else {
			count += bits.OnesCount64(entry) - 1
		}
	}
	return count
}
