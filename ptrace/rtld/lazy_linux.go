package rtld

import (
	"time"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// callBatch is the lazy bindings of one process that have been seen and not yet
// explained. No object may be unloaded before they are.
type callBatch struct {
	*image
	calls []firstCall
}

type firstCall struct {
	time          time.Duration
	tid           int
	from          *object
	index         int // in DT_JMPREL
	value, caller uint64
}

// callSteps holds what each step of explaining a batch leaves for the next.
type callSteps struct {
	slots   [batchSize]slotValue
	symbols [batchSize]elf.Symbol
	binds   [batchSize]trace.Bind
}

func (w *watcher) boundLazily(t *thread, h *ptrace.Hit) {
	o, index := t.lazyIndex(h)
	if o == nil {
		return
	}
	w.relocated(t, o) // an IFUNC resolver can make a first call before RELRO
	if index < 0 || index >= len(o.bound) {
		return
	}
	// Threads that race to a first call each resolve it, and the first one counts.
	if !o.bound[index] {
		o.bound[index] = true
		batch := w.queue.newest().calls
		if batch == nil || batch.image != t.image || w.queue.newest().PID != t.Process.PID || len(batch.calls) == batchSize {
			batch = w.spareCalls.take()
			batch.image, batch.calls = t.image, batch.calls[:0]
			w.enqueue(nil, queued{calls: batch})
		}
		batch.calls, w.emitted = append(batch.calls, firstCall{w.now(), t.ID, o, index, h.Args[0], h.Args[3]}), w.now()
	}
	if t.call.slot != 0 {
		reloc, _ := o.file.PLTReloc(index)
		w.resolved(t, o.Base+reloc.Offset, h.Args[0])
	}
}

// deliverCalls takes each step for the whole batch before the next. First calls come
// in no order, so every step misses the cache, and this way the misses overlap.
func (w *watcher) deliverCalls(e trace.Event, batch *callBatch) {
	slots, symbols, binds := &w.steps.slots, &w.steps.symbols, &w.steps.binds
	for i, call := range batch.calls {
		slots[i].Reloc, _ = call.from.file.PLTReloc(call.index)
		slots[i].value = call.value
	}
	for i, call := range batch.calls {
		symbols[i] = call.from.file.Symbol(slots[i].Symbol)
	}
	for i, call := range batch.calls {
		binds[i] = (&binder{batch.image, call.from}).describe(slots[i], symbols[i])
	}
	for i, call := range batch.calls {
		(&binder{batch.image, call.from}).findProvider(&binds[i], slots[i], symbols[i])
	}
	for i, call := range batch.calls {
		w.bind, w.caller = call.from.asLazy(binds[i]), batch.objectAt(call.caller).glance(call.caller)
		w.bind.Caller, e.Time, e.TID = &w.caller, call.time, call.tid
		w.deliverBind(e)
	}
	w.spareCalls.put(batch)
}

// asLazy completes the binding of one of the object's lazy slots.
func (o *object) asLazy(bind trace.Bind) trace.Bind {
	bind.Old += o.Base // the loader had relocated the way into the resolver
	bind.Flags |= trace.BindLazy
	return bind
}
