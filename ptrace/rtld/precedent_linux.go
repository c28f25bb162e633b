package rtld

import (
	"reflect"
	"slices"

	"ldtui/elf"
	"ldtui/trace"
)

const (
	maxPrecedents = 2048 // of trace.MaxBatch bindings each: about six large programs
	maxVariants   = 4    // of one batch, as different programs give it
)

// precedents remembers batches of eager bindings. When a file is loaded again, each slot is
// checked against an earlier run, which is much less work than naming its binding.
type precedents struct {
	byBatch map[batchKey][]*precedent
	plts    map[*binary]pltPrecedent
	count   int
}

type batchKey struct {
	file  *binary
	first uint32 // relocation
}

// precedent is a batch that was explained in full.
type precedent struct {
	pattern  *trace.Pattern
	indexes  []uint32     // of the batch's relocations
	slots    []uint8      // of each binding, in the batch
	inferred []int        // the bindings that their slots do not prove
	objects  []objectLink // the pattern's, after the first
	unusual  int          // how many names were
}

// objectLink is a binding that leads to an object: by its provider, or else by its value.
type objectLink struct {
	file       *binary
	bind       int
	isProvider bool
}

// repeat gives a batch as the repeat of an earlier one, or nil.
func (ps *precedents) repeat(b *batch) *trace.Repeat {
	for _, p := range ps.byBatch[batchKey{b.from.file, b.indexes[0]}] {
		if r := p.repeat(b); r != nil {
			return r
		}
	}
	return nil
}

func (p *precedent) repeat(b *batch) *trace.Repeat {
	if p.unusual != len(b.unusual) || !slices.Equal(p.indexes, b.indexes) {
		return nil
	}
	objects := append(make([]trace.Placement, 0, 1+len(p.objects)), b.from.placement())
	for _, link := range p.objects {
		o := link.objectOf(b, b.bindAt(p.slots[link.bind]))
		if o == nil || o.file != link.file {
			return nil
		}
		objects = append(objects, o.placement())
	}
	r, inferred := p.pattern.At(objects), p.inferred
	if r == nil {
		return nil
	}
	for i, slot := range p.slots {
		if len(inferred) > 0 && inferred[0] == i {
			inferred = inferred[1:]
			if !reflect.DeepEqual(b.bindAt(slot), r.Bind(i)) {
				return nil
			}
		} else if b.values[slot] != r.Value(i) {
			return nil
		}
	}
	return r
}

func (link objectLink) objectOf(b *batch, bind trace.Bind) *object {
	if link.isProvider {
		return b.byID[bind.To]
	}
	return b.objectAt(bind.Value)
}

// bindAt explains one slot of the batch.
func (b *batch) bindAt(slot uint8) trace.Bind {
	var room [1]elf.Reloc
	return b.bind(slotValue{b.from.file.AppendRelocs(room[:0], b.indexes[slot:slot+1])[0], b.values[slot]})
}

func (o *object) placement() trace.Placement {
	return trace.Placement{Object: o.Object, Start: o.Start, End: o.End}
}

// add remembers the bindings of a batch, if another run could repeat them.
func (ps *precedents) add(b *batch, binds []trace.Bind) {
	p := newPrecedent(b, binds)
	if p == nil {
		return
	}
	ps.makeRoom()
	key := batchKey{b.from.file, b.indexes[0]}
	earlier := ps.byBatch[key]
	kept := earlier[:min(len(earlier), maxVariants-1)]
	ps.byBatch[key], ps.count = append([]*precedent{p}, kept...), ps.count+1+len(kept)-len(earlier)
}

func (ps *precedents) makeRoom() {
	if ps.byBatch == nil || ps.count >= maxPrecedents {
		*ps = precedents{byBatch: map[batchKey][]*precedent{}, plts: map[*binary]pltPrecedent{}}
	}
}

// pltPrecedent is a file's lazy slots, at the base that it once had.
type pltPrecedent struct {
	base  uint64
	slots []trace.Slot
}

// unboundSlots is the object's method of that name, spared the reading of a file seen before.
func (ps *precedents) unboundSlots(o *object) []trace.Slot {
	if ps == nil {
		return o.unboundSlots()
	}
	earlier, known := ps.plts[o.file]
	if !known {
		earlier = pltPrecedent{o.Base, o.unboundSlots()}
		ps.makeRoom()
		ps.plts[o.file], ps.count = earlier, ps.count+1+len(earlier.slots)/trace.MaxBatch
	}
	slots, shift := slices.Clone(earlier.slots), o.Base-earlier.base
	for i := range slots {
		s := &slots[i]
		s.Addr, s.Value = s.Addr+shift, s.Value+shift
		if s.Stub != 0 {
			s.Stub += shift
		}
	}
	return slots
}

func newPrecedent(b *batch, binds []trace.Bind) *precedent {
	p := &precedent{indexes: slices.Clone(b.indexes), unusual: len(b.unusual)}
	objects := []trace.Placement{b.from.placement()}
	for slot, reloc := range b.from.file.AppendRelocs(nil, b.indexes) {
		if !b.from.file.Symbol(reloc.Symbol).Local() {
			p.slots = append(p.slots, uint8(slot))
		}
	}
	if len(p.slots) != len(binds) { // musl has deferred some
		return nil
	}
	for i, bind := range binds {
		if bind.Is(trace.BindInferred) {
			p.inferred = append(p.inferred, i)
		}
		for _, link := range [...]objectLink{{bind: i, isProvider: true}, {bind: i}} {
			o := link.objectOf(b, bind)
			if o != nil && !slices.Contains(objects, o.placement()) {
				link.file = o.file
				objects, p.objects = append(objects, o.placement()), append(p.objects, link)
			}
		}
	}
	p.pattern = trace.NewPattern(binds, objects)
	if p.pattern == nil {
		return nil
	}
	return p
}
