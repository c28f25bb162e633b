package rtld

import (
	"ldtui/ptrace"
	"ldtui/trace"
)

func (w *watcher) boundLazily(t *thread, h *ptrace.Hit) {
	o, index := t.lazyIndex(h)
	if o == nil {
		return
	}
	w.relocated(t, o) // an IFUNC resolver can make a first call before RELRO
	reloc, ok := o.file.PLTReloc(index)
	if !ok || index >= len(o.bound) {
		return
	}
	// Threads that race to a first call each resolve it, and the first one counts.
	if !o.bound[index] {
		o.bound[index] = true
		w.bind = t.lazyBind(o, slotValue{reloc, h.Args[0]})
		w.caller = t.objectAt(h.Args[3]).glance(h.Args[3])
		w.bind.Caller = &w.caller
		w.emitBind()
	}
	w.resolved(t, o.Base+reloc.Offset, h.Args[0])
}

func (im *image) lazyBind(o *object, slot slotValue) trace.Bind {
	b := binder{image: im, from: o}
	bind := b.bind(slot)
	bind.Old += o.Base // the loader had relocated the way into the resolver
	bind.Flags |= trace.BindLazy
	return bind
}
