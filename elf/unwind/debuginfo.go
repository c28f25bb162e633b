package unwind

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"

	"ldtui/elf"
)

// debugInfo is a file's DWARF.
type debugInfo struct {
	data      *dwarf.Data
	names     []byte     // .debug_str
	shared    *debugInfo // what dwz has moved out of it, or nil
	units     spans
	functions map[dwarf.Offset]spans // by unit
}

// readDebugInfo gives nil for a file whose DWARF makes no sense.
func readDebugInfo(file sectionTable, shared *debugInfo) *debugInfo {
	defer survive()
	in, names := file.read, file.read("str")
	data, err := dwarf.New(in("abbrev"), nil, nil, in("info"), in("line"), nil, in("ranges"), names)
	if err != nil {
		return nil
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		_ = data.AddSection(".debug_"+name, in(name)) // it only stores them
	}
	d := &debugInfo{data: data, names: names, shared: shared, functions: map[dwarf.Offset]spans{}}
	for r := data.Reader(); ; r.SkipChildren() {
		top, _ := r.Next()
		if top == nil {
			break
		}
		d.units.add(data, top)
	}
	d.units.sort()
	return d
}

// survive ends a panic of debug/dwarf, which is not hardened against damaged files.
func survive() { _ = recover() }

func (d *debugInfo) functionsIn(top *dwarf.Entry) spans {
	functions, known := d.functions[top.Offset]
	if known {
		return functions
	}
	r := d.data.Reader()
	r.Seek(top.Offset)
	_, _ = r.Next() // top itself
	// Functions lie in namespaces, in classes, and in other functions.
	for depth := 1; top.Children && depth > 0; {
		e, _ := r.Next()
		if e == nil || e.Tag == 0 {
			depth--
			continue
		}
		if e.Tag == dwarf.TagSubprogram {
			functions.add(d.data, e)
		}
		if e.Children {
			depth++
		}
	}
	functions.sort()
	d.functions[top.Offset] = functions
	return functions
}

// follow gives the entry that a field refers to, if it can be read, and the information that holds it.
func (d *debugInfo) follow(field *dwarf.Field) (*debugInfo, *dwarf.Entry) {
	offset, _ := field.Val.(dwarf.Offset)
	if elsewhere, ok := field.Val.(int64); ok && field.Class == dwarf.ClassReferenceAlt {
		d, offset = d.shared, dwarf.Offset(elsewhere)
	}
	if d == nil || offset == 0 {
		return nil, nil
	}
	r := d.data.Reader()
	r.Seek(offset)
	e, _ := r.Next()
	return d, e
}

func (d *debugInfo) text(e *dwarf.Entry, attr dwarf.Attr) string {
	if field := e.AttrField(attr); field != nil && field.Class == dwarf.ClassStringAlt && d.shared != nil {
		offset, _ := field.Val.(int64)
		names := cursor{data: d.shared.names}
		names.bytes(uint64(offset))
		return names.text()
	}
	text, _ := e.Val(attr).(string)
	return text
}

// spans finds entries by the addresses of their code.
type spans []span

type span struct {
	elf.Range
	entry *dwarf.Entry
}

func (s *spans) add(data *dwarf.Data, e *dwarf.Entry) {
	ranges, _ := data.Ranges(e)
	for _, r := range ranges {
		if r[0] > 1 && r[0] < r[1] { // linkers move code that they discard to 0 or 1
			*s = append(*s, span{elf.Range{Start: r[0], End: r[1]}, e})
		}
	}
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
