package rtld

import (
	"maps"
	"slices"

	"ldtui/elf"
)

// slotLog is what an object's slots were last seen to hold. A fork shares its memory.
type slotLog struct {
	// written is all that the loader has written. Few runs ask, so only then is it sifted into filled.
	written   slotValues
	filled    []slotWord
	rewritten map[uint64]uint64 // since then; never modified in place
}

type slotWord struct{ addr, value uint64 }

// slotValues is some relocations, by their indexes, and what their slots held.
type slotValues struct {
	indexes []uint32
	values  []uint64
}

func newSlotValues(room int) slotValues {
	return slotValues{make([]uint32, 0, room), make([]uint64, 0, room)}
}

func (s *slotValues) add(index uint32, value uint64) {
	s.indexes, s.values = append(s.indexes, index), append(s.values, value)
}

// part gives a view that adding to does not change the whole.
func (s *slotValues) part(start, end int) slotValues {
	return slotValues{s.indexes[start:end:end], s.values[start:end:end]}
}

func (l slotLog) forked() slotLog {
	return slotLog{l.written.part(0, len(l.written.values)), slices.Clip(l.filled), l.rewritten}
}

// guarded reports whether a slot should keep its value. The others are variables that
// the loader only gives their first.
func (o *object) guarded(reloc elf.Reloc) bool {
	return reloc.Class == elf.ClassJumpSlot || reloc.Class == elf.ClassGOTData ||
		reloc.Class == elf.ClassAbsolute && reloc.Width == o.file.Target.WordSize() && o.inRelro(o.Base+reloc.Offset)
}

// inRelro leaves out the part of a page that RELRO does not fill, which stays writable.
func (o *object) inRelro(addr uint64) bool {
	return o.RelroStart <= addr && addr < pageDown(o.RelroEnd)
}

// bindSlot notes that a lazy slot holds its target now.
func (o *object) bindSlot(index int, value uint64) {
	o.bound[index] = true
	o.log.written.add(uint32(index), value)
	if len(o.log.rewritten) > 0 {
		reloc, _ := o.file.PLTReloc(index)
		if _, stale := o.log.rewritten[o.Base+reloc.Offset]; stale {
			o.log.rewrite(slotWord{o.Base + reloc.Offset, value})
		}
	}
}

// filled gives the guarded slots that the loader has written.
func (o *object) filled() []slotWord {
	for i, reloc := range o.file.AppendRelocs(nil, o.log.written.indexes) {
		if value := o.log.written.values[i]; o.guarded(reloc) && (!o.defers || value != o.file.Word(reloc.Offset)) {
			o.log.filled = append(o.log.filled, slotWord{o.Base + reloc.Offset, value})
		}
	}
	o.log.written = slotValues{}
	return o.log.filled
}

func (l *slotLog) rewrite(words ...slotWord) {
	rewritten := make(map[uint64]uint64, len(l.rewritten)+len(words))
	maps.Copy(rewritten, l.rewritten)
	for _, w := range words {
		rewritten[w.addr] = w.value
	}
	l.rewritten = rewritten
}

// latest gives what a slot holds that began with a value.
func (l *slotLog) latest(first slotWord) uint64 {
	if value, ok := l.rewritten[first.addr]; ok {
		return value
	}
	return first.value
}

// unboundWord is a lazy slot before its first call.
func (o *object) unboundWord(reloc elf.Reloc) slotWord {
	return slotWord{o.Base + reloc.Offset, o.Base + o.file.Word(reloc.Offset)}
}

// lastSeen gives what any one slot should hold, even before relocation.
func (o *object) lastSeen(reloc elf.Reloc) uint64 {
	first := slotWord{o.Base + reloc.Offset, o.file.Word(reloc.Offset)}
	if i := slices.IndexFunc(o.filled(), func(w slotWord) bool { return w.addr == first.addr }); i >= 0 {
		first = o.log.filled[i]
	} else if len(o.bound) > 0 {
		first = o.unboundWord(reloc)
	}
	return o.log.latest(first)
}

// slotChange is a slot that holds something new.
type slotChange struct {
	old, value uint64
	unbound    bool
}

// changedSlots compares an object's slots with its log, and gives the changes by address.
func (o *object) changedSlots(memory *slotReader) (changes map[uint64]slotChange) {
	size := o.file.Target.WordSize()
	compare := func(first slotWord, unbound bool) {
		if value, ok := memory.read(first.addr, size); ok && value != o.log.latest(first) {
			if changes == nil {
				changes = map[uint64]slotChange{}
			}
			changes[first.addr] = slotChange{o.log.latest(first), value, unbound}
		}
	}
	for _, w := range o.filled() {
		compare(w, false)
	}
	for i, bound := range o.bound {
		if reloc, ok := o.file.PLTReloc(i); ok && !bound && o.waitsForCall(reloc) {
			compare(o.unboundWord(reloc), true)
		}
	}
	return changes
}
