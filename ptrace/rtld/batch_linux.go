package rtld

import (
	"slices"
	"unsafe"

	"ldtui/elf"
	"ldtui/trace"
)

const overwritten = "a library was overwritten while it was loaded"

// batch is bindings of one object that have been seen and not yet explained. No
// object may be unloaded before they are.
type batch struct {
	binder
	slotValues
	// Lazy ones have these.
	times []trace.CallTime
	calls []firstCall
	// precedents is set for the eager ones of a file that has been relocated before.
	precedents *precedents
}

type firstCall struct {
	caller    uint64
	unwritten bool
}

func (b *batch) full() bool { return len(b.indexes) == trace.MaxBatch }

// explanation is the memory in which a batch is explained. A large program has hundreds of
// batches, and fresh pages for each would cost a third of its recording.
type explanation struct {
	binds   []trace.Bind
	callers []trace.Location
	names   []byte
}

// explain gives bindings that last until the next use of e, whatever becomes of their file.
func (b *batch) explain(e *explanation) []trace.Bind {
	var relocRoom [trace.MaxBatch]elf.Reloc
	var symbolRoom [trace.MaxBatch]elf.Symbol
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
func (b *batch) recall(e *explanation) trace.Data {
	if b.precedents == nil {
		return &trace.Batch{Binds: b.explain(e), Calls: b.times}
	}
	if repeat := b.precedents.repeat(b); repeat != nil {
		return repeat
	}
	binds := b.explain(new(explanation)) // which the precedent keeps
	b.precedents.add(b, binds)
	return &trace.Batch{Binds: binds}
}

// data gives the bindings or, once for an object, a gap.
func (b *batch) data(memory *explanation) (data trace.Data) {
	if elf.Guard(func() { data = b.recall(memory) }) == nil && b.from.file.Readable() {
		return data
	}
	if b.from.lostBindings {
		return nil
	}
	b.from.lostBindings = true
	return &trace.Gap{What: "some bindings of " + b.from.Path, Why: overwritten}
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
