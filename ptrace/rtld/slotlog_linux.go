package rtld

import (
	"maps"
	"slices"

	"ldtui/elf"
)

// slotLog is what an object's slots were last seen to hold. A fork shares its memory.
type slotLog struct {
	filled    []slotWord        // by the loader
	rewritten map[uint64]uint64 // since then; never modified in place
}

type slotWord struct{ addr, value uint64 }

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

func (l *slotLog) fill(addr, value uint64) {
	l.filled = append(l.filled, slotWord{addr, value})
	if _, stale := l.rewritten[addr]; stale {
		l.rewrite(slotWord{addr, value})
	}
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
	if i := slices.IndexFunc(o.log.filled, func(w slotWord) bool { return w.addr == first.addr }); i >= 0 {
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
	for _, w := range o.log.filled {
		compare(w, false)
	}
	for i, bound := range o.bound {
		if reloc, ok := o.file.PLTReloc(i); ok && !bound && o.waitsForCall(reloc) {
			compare(o.unboundWord(reloc), true)
		}
	}
	return changes
}
