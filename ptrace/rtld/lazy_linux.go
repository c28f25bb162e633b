package rtld

import (
	"slices"

	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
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
			room := min(max(rl.callsWaiting(), 1), batchSize) // as many may come again
			batch = rl.newBatch(rl.binder(o, false), room)
			batch.calls = make([]firstCall, 0, room)
		}
		batch.add(uint32(index), h.Args[0])
		unwritten := o.keepsSlots && !rl.slotHolds(o, index, h.Args[0])
		if reloc, ok := o.file.PLTReloc(index); ok && !unwritten {
			o.log.fill(o.Base+reloc.Offset, h.Args[0])
		}
		batch.calls, rl.emitted = append(batch.calls, firstCall{rl.now(), h.Args[3], int32(rl.ID), unwritten}), rl.now()
	}
}

// checkResolver sees to it that the resolver of a lazy object is one with a hook.
func (rl *relocator) checkResolver(o *object, addr uint64) {
	loader := rl.byID[rl.loader]
	resolvers := loader.file.sites.Resolvers
	if i := slices.IndexFunc(resolvers, func(r sites.Resolver) bool { return r.Contains(addr - loader.Base) }); i >= 0 {
		o.keepsSlots = resolvers[i].Profiles || rl.search.BindNot
	} else if len(resolvers) > 0 { // with none, the gap is on record already
		rl.gap("the lazy bindings of "+o.Path, "they go through a resolver that ldtui does not know")
	}
}

func (rl *relocator) slotHolds(o *object, index int, value uint64) bool {
	reloc, _ := o.file.PLTReloc(index)
	held, err := rl.space.Word(o.Base + reloc.Offset)
	return err == nil && held == value
}

// asLazy completes the binding of one of the object's lazy slots.
func (o *object) asLazy(bind trace.Bind) trace.Bind {
	bind.Old += o.Base // the loader had relocated the way into the resolver
	bind.Flags |= trace.BindLazy
	return bind
}
