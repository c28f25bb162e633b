package examine

import (
	"cmp"
	stdelf "debug/elf"
	"fmt"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/ptrace/rtld"
	"ldtui/trace"
	"ldtui/trace/memory"
)

// Fields of struct link_map, in words.
const lName, lDynamic = 1, 2

// findStructures notes where the loader's structures lie, so that pointers to them are named.
func (e *examiner) findStructures() {
	e.structures = map[uint64]memory.Query{}
	for _, o := range e.objects {
		if addr := o.File.DynamicAddr(); addr != 0 {
			e.structures[o.Base+addr] = memory.Query{Topic: memory.Dynamic, Object: o.Object}
		}
		if addr := o.File.Value(elf.TagPLTGOT); addr != 0 {
			e.structures[o.Base+addr] = memory.Query{Topic: memory.GOT, Object: o.Object}
		}
	}
	for _, addr := range slices.Concat(e.LinkMaps()...) {
		dynamic, _ := e.space.Word(addr + lDynamic*e.wordSize())
		e.structures[addr] = memory.Query{Topic: memory.LinkMap, Addr: addr, Object: e.Locate(dynamic).Object}
	}
	for _, addr := range e.RDebugs() {
		e.structures[addr] = memory.Query{Topic: memory.RDebug, Addr: addr}
	}
}

type field struct {
	name string
	form form
}

// fields reads a structure whose fields take a word each. A number is an int, and the rest of its word is padding.
func (e *examiner) fields(addr uint64, fields ...field) memory.Page {
	words, err := e.space.Words(addr, len(fields))
	if err != nil {
		return nothing("The memory at %#x cannot be read.", addr)
	}
	rows := make([]memory.Row, len(fields))
	for i, f := range fields {
		if f.form == asNumber {
			words[i] = uint64(uint32(words[i]))
		}
		rows[i] = e.describe(f.form, f.name, addr+uint64(i)*e.wordSize(), words[i])
	}
	return memory.Page{Rows: rows}
}

func (e *examiner) noLoader() memory.Page {
	if e.Flavor() == trace.Glibc || e.Flavor() == trace.Musl {
		return nothing("The loader has not set that up yet.")
	}
	return nothing("This program has no loader that keeps that.")
}

func (e *examiner) rDebug() memory.Page {
	const rState = 3
	addr := cmp.Or(e.Addr, cmp.Or(e.RDebugs()...))
	version, err := e.space.Word(addr)
	if err != nil || uint32(version) == 0 {
		return e.noLoader()
	}
	fields := []field{{"r_version", asNumber}, {"r_map", asAddress}, {"r_brk", asAddress}, {"r_state", asNumber}, {"r_ldbase", asAddress}}
	if uint32(version) >= 2 {
		fields = append(fields, field{"r_next", asAddress})
	}
	page := e.fields(addr, fields...)
	if states := []string{"RT_CONSISTENT", "RT_ADD", "RT_DELETE"}; page.Rows != nil && page.Rows[rState].Value < uint64(len(states)) {
		page.Rows[rState].Text = states[page.Rows[rState].Value]
	}
	return page
}

func (e *examiner) linkMap() (page memory.Page) {
	if e.Addr != 0 {
		return e.fields(e.Addr,
			field{"l_addr", asAddress}, field{"l_name", asText}, field{"l_ld", asAddress},
			field{"l_next", asAddress}, field{"l_prev", asAddress})
	}
	for namespace, chain := range e.LinkMaps() {
		for i, addr := range chain {
			row := e.pointer(fmt.Sprint("#", i), 0, addr)
			if namespace > 0 {
				row.Name = fmt.Sprintf("#%d in namespace %d", i, namespace)
			}
			name, _ := e.space.Word(addr + lName*e.wordSize())
			row.Text = `"` + e.space.Text(name) + `"`
			page.Rows = append(page.Rows, row)
		}
	}
	if page.Rows == nil {
		return e.noLoader()
	}
	return page
}

const notLoaded = "That object is not loaded now."

func (e *examiner) got() memory.Page {
	o, ok := e.object(e.Object)
	if !ok {
		return nothing(notLoaded)
	}
	addr := o.File.Value(elf.TagPLTGOT)
	if addr == 0 {
		return nothing("This object has no DT_PLTGOT: it calls nothing through a PLT.")
	}
	page := e.fields(o.Base+addr, field{"GOT[0]", asAddress}, field{"GOT[1]", asAddress}, field{"GOT[2]", asAddress})
	if page.Rows == nil {
		return page
	}
	if first := &page.Rows[0]; first.Value == o.File.DynamicAddr() {
		first.Follow, first.Text = memory.Query{Topic: memory.Dynamic, Object: o.Object}, "(less the bias)"
	}
	if resolver := &page.Rows[2]; resolver.Target.Object != 0 && resolver.Target.Function == "" {
		resolver.Target.Function, resolver.Target.Offset = "the resolver", 0
	}
	for i := range o.File.NumPLTRelocs() {
		reloc, _ := o.File.PLTReloc(i)
		if value, err := e.space.Word(o.Base + reloc.Offset); err == nil {
			row := e.pointer(fmt.Sprintf("GOT[%d]", (reloc.Offset-addr)/e.wordSize()), o.Base+reloc.Offset, value)
			row.Symbol = strings.Clone(o.File.Symbol(reloc.Symbol).Name)
			if value == o.Base+o.File.Word(reloc.Offset) {
				row.Target, row.Text = trace.Location{}, "unbound: back into the PLT"
			}
			page.Rows = append(page.Rows, row)
		}
	}
	slices.SortFunc(page.Rows, func(a, b memory.Row) int { return cmp.Compare(a.Addr, b.Addr) })
	return page
}

// dynamic reads the section in memory, where glibc has added the load bias to some addresses.
func (e *examiner) dynamic() (page memory.Page) {
	const maxEntries = 1 << 16
	o, ok := e.object(e.Object)
	if !ok {
		return nothing(notLoaded)
	}
	if o.File.DynamicAddr() == 0 {
		return nothing("This object has no dynamic section.")
	}
	for addr := o.Base + o.File.DynamicAddr(); len(page.Rows) < maxEntries; addr += 2 * e.wordSize() {
		entry, err := e.space.Words(addr, 2)
		if err != nil {
			page.Incomplete = fmt.Sprintf("The memory at %#x cannot be read.", addr)
			break
		}
		page.Rows = append(page.Rows, e.dynamicEntry(o, addr, elf.Tag(entry[0]), entry[1]))
		if entry[0] == 0 {
			break
		}
	}
	return page
}

const (
	tagRelrSize elf.Tag = 35 + iota
	tagRelr
	tagRelrEntry
)

// tagNames has those that debug/elf lacks, or has under the name of a range.
var tagNames = map[elf.Tag]string{
	tagRelrSize: "DT_RELRSZ", tagRelr: "DT_RELR", tagRelrEntry: "DT_RELRENT",
	stdelf.DT_PREINIT_ARRAY: "DT_PREINIT_ARRAY", stdelf.DT_VERNEEDNUM: "DT_VERNEEDNUM", stdelf.DT_FILTER: "DT_FILTER",
}

func (e *examiner) dynamicEntry(o rtld.Object, addr uint64, tag elf.Tag, value uint64) memory.Row {
	name := cmp.Or(tagNames[tag], tag.String())
	if strings.Contains(name, "+") {
		name = fmt.Sprintf("tag %#x", uint64(tag))
	}
	switch tag {
	case stdelf.DT_NEEDED, stdelf.DT_SONAME, stdelf.DT_RPATH, stdelf.DT_RUNPATH, stdelf.DT_FILTER, stdelf.DT_AUXILIARY,
		stdelf.DT_AUDIT, stdelf.DT_DEPAUDIT:
		text := e.text(name, addr, o.Base+o.File.Value(stdelf.DT_STRTAB)+value)
		return memory.Row{Name: name, Addr: addr, Value: value, Text: text.Text, Follow: text.Follow}
	case stdelf.DT_PLTGOT, stdelf.DT_HASH, stdelf.DT_GNU_HASH, stdelf.DT_STRTAB, stdelf.DT_SYMTAB, stdelf.DT_RELA, stdelf.DT_REL, tagRelr,
		stdelf.DT_JMPREL, stdelf.DT_INIT, stdelf.DT_FINI, stdelf.DT_INIT_ARRAY, stdelf.DT_FINI_ARRAY, stdelf.DT_PREINIT_ARRAY,
		stdelf.DT_VERSYM, stdelf.DT_VERDEF, stdelf.DT_VERNEED:
		row := e.pointer(name, addr, o.Base+o.File.Value(tag))
		row.Value, row.Text = value, ""
		return row
	case stdelf.DT_DEBUG:
		return e.pointer(name, addr, value)
	case stdelf.DT_PLTREL:
		return number(name, addr, value, elf.Tag(value).String())
	case stdelf.DT_FLAGS:
		return number(name, addr, value, stdelf.DynFlag(value).String())
	case stdelf.DT_FLAGS_1:
		return number(name, addr, value, flagNames(value))
	}
	return number(name, addr, value, "")
}

// flagNames is needed because debug/elf spells only one DF_1 flag at a time.
func flagNames(flags uint64) string {
	var names []string
	for bit := range 32 {
		if flags>>bit&1 != 0 {
			names = append(names, stdelf.DynFlag1(1<<bit).String())
		}
	}
	return strings.Join(names, "+")
}
