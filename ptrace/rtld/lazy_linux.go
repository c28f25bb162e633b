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
	if o.bound[index] {
		return
	}
	b := rl.newestBatch()
	if b == nil || b.from != o || len(b.calls) == 0 || b.full() {
		room := 1
		if b != nil {
			room = max(len(b.calls), 1) // as many may come again
		}
		b = &batch{binder: rl.binder(o, false), slotValues: newSlotValues(room)}
		b.times, b.calls = make([]trace.CallTime, 0, room), make([]firstCall, 0, room)
		rl.enqueue(nil, b)
	}
	target := h.Args[0]
	unwritten := o.keepsSlots && !rl.slotHolds(o, index, target)
	if unwritten {
		o.bound[index] = true
	} else {
		o.bindSlot(index, target)
	}
	b.add(uint32(index), target)
	b.times, b.calls = append(b.times, trace.CallTime{Time: rl.now(), TID: rl.ID}), append(b.calls, firstCall{h.Args[3], unwritten})
	rl.emitted = rl.now()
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

// markLazy completes the binding of one of the object's lazy slots.
func (o *object) markLazy(bind *trace.Bind) {
	bind.Old += o.Base // the loader had relocated the way into the resolver
	bind.Flags |= trace.BindLazy
}
