package rtld

import (
	"slices"

	"ldtui/ptrace"
	"ldtui/trace"
)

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
		newest := w.queue.newest()
		batch := newest.batch
		if batch == nil || batch.from != o || newest.PID != t.Process.PID || len(batch.calls)%batchSize == 0 {
			full := batch != nil && len(batch.calls) == batchSize
			if batch = w.newBatch(t.binder(o, false)); full { // more are coming
				batch.calls = slices.Grow(batch.calls, batchSize)
			}
		}
		batch.add(uint32(index), h.Args[0])
		batch.calls, w.emitted = append(batch.calls, firstCall{w.now(), t.ID, h.Args[3]}), w.now()
	}
	if t.call.slot != 0 {
		reloc, _ := o.file.PLTReloc(index)
		w.resolved(t, o.Base+reloc.Offset, h.Args[0])
	}
}

// asLazy completes the binding of one of the object's lazy slots.
func (o *object) asLazy(bind trace.Bind) trace.Bind {
	bind.Old += o.Base // the loader had relocated the way into the resolver
	bind.Flags |= trace.BindLazy
	return bind
}
