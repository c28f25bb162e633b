package rtld

import (
	"slices"
	"time"
	"unsafe"

	"ldtui/elf"
	"ldtui/trace"
)

// batchSize is how many bindings are handed out between two looks at the process.
const batchSize = 128

const overwritten = "a library was overwritten while it was loaded"

// batch is bindings of one object that have been seen and not yet explained. No
// object may be unloaded before they are.
type batch struct {
	binder
	indexes []uint32 // of the relocations
	values  []uint64
	calls   []firstCall // of lazy ones
	// precedents is set for the eager ones of a file that has been relocated before.
	precedents *precedents
}

type firstCall struct {
	time      time.Duration
	caller    uint64
	tid       int32
	unwritten bool
}

// newBatch queues an empty batch, with room for some bindings.
func (q *Queue) newBatch(b binder, room int) *batch {
	empty := &batch{binder: b, indexes: make([]uint32, 0, room), values: make([]uint64, 0, room)}
	q.enqueue(nil, queued{batch: empty})
	return empty
}

func (b *batch) add(index uint32, value uint64) {
	b.indexes, b.values = append(b.indexes, index), append(b.values, value)
}

func (b *batch) full() bool { return len(b.indexes) == batchSize }

// explanation is the memory in which a batch is explained. A large program has hundreds of
// batches, and fresh pages for each would cost a third of its recording.
type explanation struct {
	binds   []trace.Bind
	callers []trace.Location
	names   []byte
}

// explain gives bindings that last until the next use of e, whatever becomes of their file.
func (b *batch) explain(e *explanation) []trace.Bind {
	var room [batchSize]elf.Reloc
	relocs := b.from.file.AppendRelocs(room[:0], b.indexes)
	e.binds = slices.Grow(e.binds[:0], len(relocs))
	if len(b.calls) > 0 {
		e.callers = slices.Grow(e.callers[:0], len(relocs))[:len(relocs)]
		e.binds = b.explainCalls(e.binds, relocs, e.callers)
	} else {
		e.binds = b.explainSlots(e.binds, relocs)
	}
	e.names = copyNames(e.names, e.binds, func(bind *trace.Bind) (symbol, version *string) { return &bind.Symbol, &bind.Version })
	return e.binds
}

// recall gives the batch as the repeat of an earlier one, or else explains it.
func (b *batch) recall(e *explanation) (*trace.Repeat, []trace.Bind) {
	if b.precedents == nil {
		return nil, b.explain(e)
	}
	if repeat := b.precedents.repeat(b); repeat != nil {
		return repeat, nil
	}
	binds := b.explain(new(explanation)) // which the precedent keeps
	b.precedents.add(b, binds)
	return nil, binds
}

// deliver hands out a repeat, or each binding, or else a gap, as copies of e.
func (b *batch) deliver(e Event, memory *explanation, out func(Event)) {
	var repeat *trace.Repeat
	var binds []trace.Bind
	if elf.Guard(func() { repeat, binds = b.recall(memory) }) != nil || !b.from.file.Readable() {
		if !b.from.lostBindings {
			b.from.lostBindings = true
			e.Data = &trace.Gap{What: "some bindings of " + b.from.Path, Why: overwritten}
			out(e)
		}
		return
	}
	if repeat != nil {
		e.Data = repeat
		out(e)
	}
	for i := range binds {
		if len(b.calls) > 0 {
			e.Time, e.TID = b.calls[i].time, int(b.calls[i].tid)
		}
		e.Data = &binds[i]
		out(e)
	}
}

func (b *batch) explainSlots(binds []trace.Bind, relocs []elf.Reloc) []trace.Bind {
	var symbol elf.Symbol
	var last trace.Bind
	var lastTarget uint64
	for i, reloc := range relocs {
		// Relocations are sorted by symbol, so many repeat the one before.
		slot := slotValue{reloc, b.values[i]}
		target, known := b.target(slot)
		repeats := known && slot.Symbol == symbol.Index && target == lastTarget && !b.found
		lastTarget = target
		if !repeats {
			symbol = b.from.file.Symbol(slot.Symbol)
		}
		if symbol.Local() {
			continue
		}
		bind := b.describe(slot, symbol)
		if repeats {
			bind.To, bind.Flags, bind.Variant = last.To, last.Flags, last.Variant
		} else {
			b.findProvider(&bind, slot, symbol)
			last = bind
		}
		if b.found {
			b.judge(&bind, reloc)
		}
		if !b.deferUnresolved(&bind, reloc) {
			binds = append(binds, bind)
		}
	}
	return binds
}

func (b *batch) explainCalls(binds []trace.Bind, relocs []elf.Reloc, callers []trace.Location) []trace.Bind {
	for i, call := range b.calls {
		bind := b.from.asLazy(b.bind(slotValue{relocs[i], b.values[i]}))
		callers[i] = b.locate(call.caller)
		bind.Caller = &callers[i]
		if call.unwritten {
			bind.Flags |= trace.BindUnwritten
		}
		binds = append(binds, bind)
	}
	return binds
}

// copyNames moves the names of some items out of their file, into a buffer that it overwrites and returns.
func copyNames[T any](buffer []byte, items []T, names func(*T) (symbol, version *string)) []byte {
	size := 0
	for i := range items {
		symbol, version := names(&items[i])
		size += len(*symbol) + len(*version)
	}
	buffer = slices.Grow(buffer[:0], size)
	move := func(name *string) {
		start := len(buffer)
		buffer = append(buffer, *name...)
		*name = unsafe.String(unsafe.SliceData(buffer[start:]), len(*name))
	}
	for i := range items {
		symbol, version := names(&items[i])
		move(symbol)
		move(version)
	}
	return buffer
}
