package rtld

import (
	"slices"
	"time"

	"ldtui/elf"
	"ldtui/trace"
)

// batchSize is how many bindings are handed out between two looks at the process.
const batchSize = 128

// batch is bindings of one object that have been seen and not yet explained. No
// object may be unloaded before they are.
type batch struct {
	binder
	size    int
	indexes [batchSize]uint32 // of the relocations
	values  [batchSize]uint64
	calls   []firstCall // of lazy ones
}

func (b *batch) add(index uint32, value uint64) {
	b.indexes[b.size], b.values[b.size] = index, value
	b.size++
}

type firstCall struct {
	time   time.Duration
	tid    int
	caller uint64
}

// explanation is a batch's bindings. Their names point into files.
type explanation struct {
	binds []trace.Bind
	err   error // a file was cut short, and so binds is

	relocs     []elf.Reloc
	callers    [batchSize]trace.Location
	prefetched byte
}

// newBatch queues an empty batch.
func (w *watcher) newBatch(b binder) *batch {
	old := w.spareBatches.take()
	old.binder, old.size, old.calls = b, 0, old.calls[:0]
	w.enqueue(nil, queued{batch: old})
	return old
}

func (b *batch) explain(x *explanation) {
	file := b.from.file
	x.relocs = file.AppendRelocs(slices.Grow(x.relocs[:0], batchSize), b.indexes[:b.size])
	x.binds, x.prefetched = slices.Grow(x.binds[:0], batchSize), file.Prefetch(x.relocs)
	if len(b.calls) > 0 {
		b.explainCalls(x)
	} else {
		b.explainSlots(x)
	}
}

func (b *batch) explainSlots(x *explanation) {
	var symbol elf.Symbol
	var last trace.Bind
	var lastTarget uint64
	for i, reloc := range x.relocs {
		// Relocations are sorted by symbol, so many repeat the one before.
		slot := slotValue{reloc, b.values[i]}
		target, known := b.target(slot)
		repeats := known && slot.Symbol == symbol.Index && target == lastTarget && !b.found
		if lastTarget = target; !repeats {
			symbol = b.from.file.Symbol(slot.Symbol)
		}
		if symbol.Local() {
			continue
		}
		bind := b.describe(slot, symbol)
		if repeats {
			bind.To, bind.Flags = last.To, last.Flags
		} else {
			b.findProvider(&bind, slot, symbol)
			last = bind
		}
		if b.found {
			b.judge(&bind, reloc)
		}
		if !b.deferUnresolved(&bind, reloc) {
			x.binds = append(x.binds, bind)
		}
	}
}

func (b *batch) explainCalls(x *explanation) {
	for i, call := range b.calls {
		bind := b.from.asLazy(b.bind(slotValue{x.relocs[i], b.values[i]}))
		x.callers[i] = b.objectAt(call.caller).glance(call.caller)
		bind.Caller = &x.callers[i]
		x.binds = append(x.binds, bind)
	}
}
