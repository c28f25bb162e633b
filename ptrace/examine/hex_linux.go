package examine

import (
	stdelf "debug/elf"
	"slices"
	"strconv"
	"strings"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace/memory"
)

// The words of a page, around the one that was asked for.
const (
	wordsBefore = 64
	wordsAfter  = 448
)

// hex shows the program's own code where hooks have replaced it.
func (e *examiner) hex() (page memory.Page) {
	addr, ok := e.address()
	if !ok {
		return nothing("%q is no address, register, or symbol of a loaded object.", e.Name)
	}
	m := e.mappings.At(addr)
	if m.End == 0 {
		return nothing("Nothing is mapped at %#x.", addr)
	}
	size := e.wordSize()
	start := addr - min(wordsBefore, (addr-m.Start)/size)*size
	raw := make([]byte, addr-start+wordsAfter*size)
	raw = raw[:e.space.ReadCode(start, raw)]
	if uint64(len(raw)) <= addr-start {
		return nothing("The memory at %#x cannot be read.", addr)
	}
	if e.mappings.At(start-size).End != 0 {
		page.Rows = append(page.Rows, memory.Row{Name: "earlier", Follow: memory.Query{Topic: memory.Hex, Addr: start - size}})
	}
	page.Home = len(page.Rows) + int((addr-start)/size)
	slots := e.slotsIn(addr, elf.Range{Start: start, End: start + uint64(len(raw))})
	for word := range slices.Chunk(raw, int(size)) {
		row := e.pointer("", start, ptrace.Uint(word))
		row.Symbol, row.Bytes = slots[start], slices.Clone(word)
		if at := e.Locate(start); at.Function != "" && at.Offset == 0 {
			row.Symbol = at.Function
		} else if row.Symbol != "" {
			row.Name = "slot of"
		}
		start += uint64(len(word))
		page.Rows = append(page.Rows, row)
	}
	if e.mappings.At(start).End != 0 {
		page.Rows = append(page.Rows, memory.Row{Name: "further", Follow: memory.Query{Topic: memory.Hex, Addr: start}})
	}
	return page
}

// slotsIn gives the symbols of some slots of the object at addr.
func (e *examiner) slotsIn(addr uint64, within elf.Range) map[uint64]string {
	slots := map[uint64]string{}
	if o, ok := e.object(e.Locate(addr).Object); ok {
		for reloc := range o.File.Relocs() {
			if within.Contains(o.Base + reloc.Offset) {
				slots[o.Base+reloc.Offset] = strings.Clone(o.File.Symbol(reloc.Symbol).Name)
			}
		}
	}
	return slots
}

func (e *examiner) address() (uint64, bool) {
	if e.Name == "" && e.Addr == 0 {
		return e.stackPointer()
	}
	if e.Name == "" {
		return e.Addr, true
	}
	name, by, displaced := strings.Cut(e.Name, "+")
	offset, err := strconv.ParseUint(by, 0, 64)
	addr, ok := e.resolve(name)
	return addr + offset, ok && (err == nil || !displaced)
}

// resolve takes a name for the first object that defines it, as the loader usually does.
// Digits without 0x are hexadecimal if nothing has that name.
func (e *examiner) resolve(name string) (uint64, bool) {
	for _, register := range e.registers().Rows {
		if register.Name == strings.TrimPrefix(name, "$") {
			return register.Value, true
		}
	}
	if symbol, ok := strings.CutSuffix(name, "@got"); ok {
		return e.slotOf(symbol)
	}
	for _, o := range e.objects {
		for _, symbol := range o.File.Definitions(name) {
			if symbol.Type() != stdelf.STT_TLS {
				return o.Base + symbol.Value, true
			}
		}
	}
	for _, o := range e.objects {
		if symbol, ok := o.File.LookupSymtab(name); ok && symbol.Type() != stdelf.STT_TLS {
			return o.Base + symbol.Value, true
		}
	}
	addr, err := strconv.ParseUint(strings.TrimPrefix(name, "0x"), 16, 64)
	return addr, err == nil
}

// slotOf prefers the slot of the object that the query is about.
func (e *examiner) slotOf(symbol string) (uint64, bool) {
	objects := e.objects
	if own, ok := e.object(e.Object); ok {
		objects = slices.Insert(slices.Clone(objects), 0, own)
	}
	for _, o := range objects {
		for reloc := range o.File.Relocs() {
			if (reloc.Class == elf.ClassJumpSlot || reloc.Class == elf.ClassGOTData) && o.File.Symbol(reloc.Symbol).Name == symbol {
				return o.Base + reloc.Offset, true
			}
		}
	}
	return 0, false
}
