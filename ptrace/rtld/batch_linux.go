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
	slotValues
	calls []firstCall // of lazy ones
	// precedents is set for the eager ones of a file that has been relocated before.
	precedents *precedents
}

type firstCall struct {
	time      time.Duration
	caller    uint64
	tid       int32
	unwritten bool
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
	var relocRoom [batchSize]elf.Reloc
	var symbolRoom [batchSize]elf.Symbol
	n := len(b.indexes)
	relocs, symbols := b.from.file.AppendRelocs(relocRoom[:0], b.indexes), symbolRoom[:n]
	e.binds = slices.Grow(e.binds[:0], n)[:n]
	b.describe(e.binds, symbols, relocs)
	e.binds = b.findProviders(e.binds, symbols, relocs)
	e.callers = slices.Grow(e.callers[:0], len(b.calls))[:len(b.calls)]
	b.describeCalls(e.binds, e.callers)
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
func (b *batch) deliver(e trace.Event, memory *explanation, out func(trace.Event)) {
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

// findProviders leaves out the eager slots that took no look-up, and those that musl has left for later.
func (b *batch) findProviders(binds []trace.Bind, symbols []elf.Symbol, relocs []elf.Reloc) []trace.Bind {
	var last *trace.Bind
	var lastTarget uint64
	kept := 0
	for i := range binds {
		bind, reloc := &binds[i], &relocs[i]
		bind.Value = b.values[i]
		target, known := b.target(reloc, bind.Value)
		switch {
		case last != nil && known && reloc.Symbol == relocs[i-1].Symbol && target == lastTarget:
			// Relocations are sorted by symbol, so many repeat the one before.
			bind.To, bind.Flags, bind.Variant = last.To, last.Flags, last.Variant
		case len(b.calls) == 0 && symbols[i].Local():
			last = nil
			continue
		default:
			b.findProvider(bind, reloc, &symbols[i])
		}
		if b.found {
			b.judge(bind, *reloc)
		} else {
			last, lastTarget = bind, target
		}
		if b.deferUnresolved(bind, reloc) {
			continue
		}
		if kept < i {
			binds[kept] = *bind
		}
		kept++
	}
	return binds[:kept]
}

func (b *batch) describeCalls(binds []trace.Bind, callers []trace.Location) {
	for i, call := range b.calls {
		b.from.markLazy(&binds[i])
		callers[i] = b.locate(call.caller)
		binds[i].Caller = &callers[i]
		if call.unwritten {
			binds[i].Flags |= trace.BindUnwritten
		}
	}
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
