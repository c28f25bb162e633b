package unwind

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"

	"ldtui/elf"
)

// Compressed sections are read in growing parts. Every stack ends in libc's start-up code,
// which comes first in a debug file that takes 100 ms to read whole.
const (
	firstPart  = 64 << 10
	growth     = 8
	maxSection = 4 << 30
)

// debugInfo is a file's DWARF, as far as it has been read.
type debugInfo struct {
	sections map[string]*section
	shared   *debugInfo // what dwz has moved out of it, or nil
	limit    int64      // on each compressed section

	data      *dwarf.Data // nil if what has been read makes no sense
	units     spans
	functions map[dwarf.Offset]spans // by unit
}

// laterSections came with DWARF 5, after [dwarf.New] had its arguments.
var laterSections = []string{"addr", "line_str", "str_offsets", "rnglists"}

func newDebugInfo(file sectionTable, shared *debugInfo) *debugInfo {
	d := &debugInfo{sections: map[string]*section{}, shared: shared}
	for _, name := range append([]string{"abbrev", "info", "line", "ranges", "str"}, laterSections...) {
		d.sections[name] = file.open(name)
	}
	return d
}

// grow reads more, and reports whether there was any.
func (d *debugInfo) grow() bool {
	grew := d.limit == 0
	d.limit = min(max(firstPart, d.limit*growth), maxSection)
	grew = d.sections["str"].inflate(min(d.limit*growth, maxSection)) || grew // the linker shuffles it
	for _, s := range d.sections {
		grew = s.inflate(d.limit) || grew
	}
	if grew {
		d.parse()
	}
	return grew
}

func (d *debugInfo) parse() {
	defer survive()
	d.data, d.units, d.functions = nil, nil, map[dwarf.Offset]spans{}
	in := func(name string) []byte { return d.sections[name].data }
	data, err := dwarf.New(in("abbrev"), nil, nil, wholeUnits(in("info")), in("line"), nil, in("ranges"), in("str"))
	if err != nil {
		return
	}
	for _, name := range laterSections {
		_ = data.AddSection(".debug_"+name, in(name)) // it only stores them
	}
	d.data = data
	for r := data.Reader(); ; r.SkipChildren() {
		top, _ := r.Next()
		if top == nil {
			break
		}
		_ = d.units.add(data, top) // a unit whose ranges are yet to be read is not found
	}
	d.units.sort()
}

func wholeUnits(info []byte) []byte {
	c, end := cursor{data: info}, uint64(0)
	for c.more() {
		if c.bytes(c.initialLength()); !c.bad {
			end = c.addr
		}
	}
	return info[:end]
}

func (d *debugInfo) functionAt(top *dwarf.Entry, addr uint64) (*dwarf.Entry, error) {
	functions, known := d.functions[top.Offset]
	if known {
		return functions.find(addr), nil
	}
	r := d.data.Reader()
	r.Seek(top.Offset)
	// Functions lie in namespaces, in classes, and in other functions.
	for depth := 0; ; {
		e, err := r.Next()
		if err == nil && e != nil && e.Tag == dwarf.TagSubprogram {
			err = functions.add(d.data, e)
		}
		if err != nil || e == nil {
			return nil, err
		}
		if e.Children {
			depth++
		} else if e.Tag == 0 {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	functions.sort()
	d.functions[top.Offset] = functions
	return functions.find(addr), nil
}

// follow gives the entry that a field refers to, and the information that holds it.
func (d *debugInfo) follow(field *dwarf.Field) (*debugInfo, *dwarf.Entry, error) {
	offset, _ := field.Val.(dwarf.Offset)
	if elsewhere, ok := field.Val.(int64); ok && field.Class == dwarf.ClassReferenceAlt {
		d, offset = d.readShared(), dwarf.Offset(elsewhere)
	}
	if d == nil || d.data == nil || offset == 0 {
		return nil, nil, nil
	}
	r := d.data.Reader()
	r.Seek(offset)
	e, err := r.Next()
	return d, e, err
}

func (d *debugInfo) text(e *dwarf.Entry, attr dwarf.Attr) string {
	if field := e.AttrField(attr); field != nil && field.Class == dwarf.ClassStringAlt && d.readShared() != nil {
		offset, _ := field.Val.(int64)
		names := cursor{data: d.shared.sections["str"].data}
		names.bytes(uint64(offset))
		return names.text()
	}
	text, _ := e.Val(attr).(string)
	return text
}

func (d *debugInfo) readShared() *debugInfo {
	if d.shared != nil && d.shared.limit == 0 {
		for _, s := range d.shared.sections {
			s.inflate(maxSection)
		}
		d.shared.grow()
	}
	return d.shared
}

// spans finds entries by the addresses of their code.
type spans []span

type span struct {
	elf.Range
	entry *dwarf.Entry
}

func (s *spans) add(data *dwarf.Data, e *dwarf.Entry) error {
	ranges, err := data.Ranges(e)
	for _, r := range ranges {
		if r[0] > 1 && r[0] < r[1] { // linkers move code that they discard to 0 or 1
			*s = append(*s, span{elf.Range{Start: r[0], End: r[1]}, e})
		}
	}
	return err
}

func (s spans) sort() {
	slices.SortStableFunc(s, func(a, b span) int { return cmp.Compare(a.Start, b.Start) })
}

func (s spans) find(addr uint64) *dwarf.Entry {
	if after := sort.Search(len(s), func(i int) bool { return s[i].Start > addr }); after > 0 && s[after-1].Contains(addr) {
		return s[after-1].entry
	}
	return nil
}
