package rtld

import (
	"slices"
	"time"

	"ldtui/elf"
	"ldtui/trace"
)

// batchSize is how many bindings are handed out between two looks at the process.
const batchSize = 128

// batch is bindings that have been seen and not yet explained: either slots or
// calls. No object may be unloaded before they are.
type batch struct {
	binder
	found bool
	slots []slotValue // of one object, read after its relocation
	calls []firstCall // of one process
}

type firstCall struct {
	time          time.Duration
	tid           int
	from          *object
	index         int // in DT_JMPREL
	value, caller uint64
}

// explanation is a batch's bindings. Their names point into files.
type explanation struct {
	binds   []trace.Bind
	callers [batchSize]trace.Location
	err     error // a file was cut short, and so binds is

	slots   [batchSize]slotValue
	symbols [batchSize]elf.Symbol
}

// newBatch queues an empty batch.
func (w *watcher) newBatch(b binder, found bool) *batch {
	fresh := w.spareBatches.take()
	*fresh = batch{b, found, fresh.slots[:0], fresh.calls[:0]}
	if b.from != nil {
		fresh.slots = slices.Grow(fresh.slots, batchSize)
	}
	w.enqueue(nil, queued{batch: fresh})
	return fresh
}

func (b *batch) explain(x *explanation) {
	x.binds = slices.Grow(x.binds[:0], batchSize)
	b.explainSlots(x)
	b.explainCalls(x)
}

func (b *batch) explainSlots(x *explanation) {
	var symbol elf.Symbol
	var last trace.Bind
	var lastTarget uint64
	for _, slot := range b.slots {
		// Relocations are sorted by symbol, so many repeat the one before.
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
			b.judge(&bind, slot.Reloc)
		}
		if !b.deferUnresolved(&bind, slot.Reloc) {
			x.binds = append(x.binds, bind)
		}
	}
}

// explainCalls takes each step for the whole batch before the next. First calls come
// in no order, so every step misses the cache, and this way the misses overlap.
func (b *batch) explainCalls(x *explanation) {
	for i, call := range b.calls {
		x.slots[i].Reloc, _ = call.from.file.PLTReloc(call.index)
		x.slots[i].value = call.value
	}
	for i, call := range b.calls {
		x.symbols[i] = call.from.file.Symbol(x.slots[i].Symbol)
	}
	for i, call := range b.calls {
		x.binds = append(x.binds, call.from.asLazy((&binder{b.image, call.from}).describe(x.slots[i], x.symbols[i])))
	}
	for i, call := range b.calls {
		(&binder{b.image, call.from}).findProvider(&x.binds[i], x.slots[i], x.symbols[i])
		x.callers[i] = b.objectAt(call.caller).glance(call.caller)
		x.binds[i].Caller = &x.callers[i]
	}
}
