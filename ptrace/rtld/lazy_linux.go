package rtld

import (
	"ldtui/ptrace"
	"ldtui/trace"
)

func (rl *relocator) boundLazily(h *ptrace.Hit) {
	o, index := rl.lazyIndex(h)
	if o == nil {
		return
	}
	rl.relocated(o) // an IFUNC resolver can make a first call before RELRO
	if index < 0 || index >= len(o.bound) {
		return
	}
	// Threads that race to a first call each resolve it, and the first one counts.
	if !o.bound[index] {
		o.bound[index] = true
		batch := rl.openBatch()
		if batch == nil || batch.from != o || len(batch.calls) == 0 {
			batch = rl.newBatch(rl.binder(o, false), 1)
		}
		batch.add(uint32(index), h.Args[0])
		batch.calls, rl.emitted = append(batch.calls, firstCall{rl.now(), rl.ID, h.Args[3]}), rl.now()
	}
}

// asLazy completes the binding of one of the object's lazy slots.
func (o *object) asLazy(bind trace.Bind) trace.Bind {
	bind.Old += o.Base // the loader had relocated the way into the resolver
	bind.Flags |= trace.BindLazy
	return bind
}
