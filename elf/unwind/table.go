package unwind

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"ldtui/elf"
)

// Table is a file's unwinding table. It reads only the entries that it is asked for,
// and remembers them. It is not safe for concurrent use.
type Table struct {
	file *elf.File
	arch *arch
	rows map[place]*row
	// index stands in for .eh_frame_hdr, which a static program may lack.
	index   []indexed
	indexed bool
}

type place struct {
	addr    uint64
	returns bool
}

type indexed struct{ start, fde uint64 }

// NewTable costs nothing until the table is used.
func NewTable(file *elf.File) *Table { return &Table{file: file, arch: arches[file.Target.Machine]} }

func (t *Table) holdsCode(addr uint64) bool {
	return slices.ContainsFunc(t.file.Segments, func(s elf.Segment) bool { return s.Exec && s.Range().Contains(addr) })
}

// before gives the code that ends at addr.
func (t *Table) before(addr uint64) []byte {
	for size := uint64(longestCall); size > 0; size-- {
		if code := t.file.Bytes(addr-size, size); uint64(len(code)) == size {
			return code
		}
	}
	return nil
}

// rowFor gives the rules at an instruction or a return address, or nil if the table has none.
func (t *Table) rowFor(addr uint64, returns bool) *row {
	r, known := t.rows[place{addr, returns}]
	if known {
		return r
	}
	if r = t.sigreturnAt(addr); r == nil {
		r = t.readRow(Frame{PC: addr, Returns: returns}.Within())
	}
	if t.rows == nil {
		t.rows = map[place]*row{}
	}
	t.rows[place{addr, returns}] = r
	return r
}

func (t *Table) sigreturnAt(addr uint64) *row {
	for _, s := range t.arch.sigreturns {
		if bytes.Equal(t.file.Bytes(addr, uint64(len(s.code))), []byte(s.code)) {
			return s.row
		}
	}
	return nil
}

func (t *Table) readRow(addr uint64) *row {
	at, found := t.nearestFDE(addr)
	if !found {
		return nil
	}
	entry, ok := t.readFDE(at)
	if !ok {
		return &row{bad: true}
	}
	if !entry.covers.Contains(addr) {
		return nil
	}
	return entry.rowAt(t.arch, addr)
}

func (t *Table) nearestFDE(addr uint64) (uint64, bool) {
	if t.file.HasFDEIndex() {
		return t.file.NearestFDE(addr)
	}
	if !t.indexed {
		t.index, t.indexed = t.buildIndex(), true
	}
	after := sort.Search(len(t.index), func(i int) bool { return t.index[i].start > addr })
	if after == 0 {
		return 0, false
	}
	return t.index[after-1].fde, true
}

func (t *Table) buildIndex() (index []indexed) {
	section, _ := sectionsOf(t.file).find(".eh_frame")
	for all := t.cursorAt(section.Addr, section.Size); all.more(); {
		at := all.addr
		all.bytes(all.initialLength())
		if entry, ok := t.readFDE(at); ok && entry.covers.Size() > 0 {
			index = append(index, indexed{entry.covers.Start, at})
		}
	}
	slices.SortFunc(index, func(a, b indexed) int { return cmp.Compare(a.start, b.start) })
	return index
}

func (t *Table) cursorAt(addr, size uint64) cursor {
	return cursor{data: t.file.Bytes(addr, size), addr: addr, wordSize: t.arch.wordSize}
}

// cie is a common information entry: what many functions share.
type cie struct {
	codeAlign     uint64
	dataAlign     int64
	returnAddress uint64
	encoding      uint64 // of an FDE's addresses
	augmented     bool
	signal        bool
	initial       cursor // instructions
}

// fde is a frame description entry: one function's rules.
type fde struct {
	cie
	covers  elf.Range
	program cursor
}

func (t *Table) entryAt(addr uint64) cursor {
	c := t.cursorAt(addr, math.MaxUint64)
	return c.part(c.initialLength())
}

func (t *Table) readFDE(addr uint64) (fde, bool) {
	c := t.entryAt(addr)
	here := c.addr
	back := c.unsigned(4)
	if back == 0 {
		return fde{}, false
	}
	common, ok := t.readCIE(here - back)
	start := c.pointer(common.encoding)
	size := c.pointer(common.encoding & encodingFormat)
	if common.augmented {
		c.bytes(c.uleb())
	}
	return fde{common, elf.Range{Start: start, End: start + size}, c}, ok && !c.bad
}

func (t *Table) readCIE(addr uint64) (entry cie, ok bool) {
	const longestAugmentation = 16
	c := t.entryAt(addr)
	id, version := c.unsigned(4), c.unsigned(1)
	if id != 0 || version != 1 && version != 3 || bytes.IndexByte(c.data[:min(len(c.data), longestAugmentation)], 0) < 0 {
		return entry, false
	}
	augmentation := c.text()
	entry.codeAlign, entry.dataAlign = c.uleb(), c.sleb()
	if version == 1 {
		entry.returnAddress = c.unsigned(1)
	} else {
		entry.returnAddress = c.uleb()
	}
	var data cursor
	for _, letter := range augmentation {
		switch letter {
		case 'z':
			entry.augmented, data = true, c.part(c.uleb())
		case 'R':
			entry.encoding = data.unsigned(1)
		case 'P': // the personality routine
			data.pointer(data.unsigned(1) & encodingFormat)
		case 'L': // the encoding of its data
			data.unsigned(1)
		case 'S':
			entry.signal = true
		case 'B', 'G': // arm64's second signing key, and tagged stacks
		default:
			return entry, false
		}
	}
	entry.initial = c
	return entry, !c.bad && !data.bad
}
