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
	values []uint64

	relocs []elf.Reloc // of eager ones

	indexes []int // of lazy ones, in DT_JMPREL
	calls   []firstCall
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
	*old = batch{b, old.values[:0], old.relocs[:0], old.indexes[:0], old.calls[:0]}
	w.enqueue(nil, queued{batch: old})
	return old
}

func (b *batch) explain(x *explanation) {
	if x.binds = slices.Grow(x.binds[:0], len(b.values)); len(b.calls) > 0 {
		b.explainCalls(x)
	} else {
		b.explainSlots(x)
	}
}

func (b *batch) explainSlots(x *explanation) {
	x.prefetched = b.from.file.Prefetch(b.relocs)
	var symbol elf.Symbol
	var last trace.Bind
	var lastTarget uint64
	for i, reloc := range b.relocs {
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
	file := b.from.file
	x.relocs, x.prefetched = slices.Grow(x.relocs[:0], len(b.calls)), file.PrefetchPLT(b.indexes)
	for _, index := range b.indexes {
		reloc, _ := file.PLTReloc(index)
		x.relocs = append(x.relocs, reloc)
	}
	x.prefetched += file.Prefetch(x.relocs)
	for i, call := range b.calls {
		bind := b.from.asLazy(b.bind(slotValue{x.relocs[i], b.values[i]}))
		x.callers[i] = b.objectAt(call.caller).glance(call.caller)
		bind.Caller = &x.callers[i]
		x.binds = append(x.binds, bind)
	}
}
