package rtld

import (
	"cmp"
	"slices"

	"ldtui/elf"
	"ldtui/trace"
)

// Eager bindings are not hooked. The loader writes an object's slots at full
// speed, and they are read together afterwards: a hook holds the thread before
// any of the program's code can run and change them.

// relocated reports an object whose relocation is over.
func (w *watcher) relocated(t *thread, o *object) {
	if !o.relocated {
		w.takeRequest(t, "")
		w.readSlots(t, o, &trace.Relocate{Duration: w.since(t, t.lastHit)})
	}
}

// finishRelocation reports the thread's objects whose relocation ended unmarked,
// because they have no RELRO pages.
func (w *watcher) finishRelocation(t *thread) {
	for _, id := range slices.Backward(t.unrelocated) {
		if o := t.byID[id]; o != nil {
			w.relocated(t, o)
		}
	}
	t.unrelocated = nil
}

// abandonRelocation reports the slots that the loader wrote before an error.
func (w *watcher) abandonRelocation(t *thread) {
	for _, id := range slices.Backward(t.unrelocated) {
		// The loader has bound its own slots once already, to get started.
		if o := t.byID[id]; o != nil && !o.relocated && o.Role != trace.RoleLoader && w.slots.anyWritten(t.space, o) {
			w.takeRequest(t, "")
			w.readSlots(t, o, &trace.Relocate{Partial: true})
		}
	}
}

// readSlots fills in and emits r, and then the object's bindings.
func (w *watcher) readSlots(t *thread, o *object, r *trace.Relocate) {
	o.relocated, w.mapping = true, false
	w.findScopes(t, o)
	w.files.scanForUnusual()
	file, memory := o.file, w.slots.of(t.space)
	r.Object, r.Scopes, r.Relative = o.Object, o.scopes, file.NumRelative()
	if got := file.Value(elf.TagPLTGOT); got != 0 && file.NumPLTRelocs() > 0 && t.flavor != trace.Musl {
		r.Resolver, _ = memory.read(o.Base+got+2*t.space.Arch.WordSize, int(t.space.Arch.WordSize))
	}
	if r.Lazy = r.Resolver != 0; r.Lazy {
		o.bound = make([]bool, file.NumPLTRelocs())
	} else {
		r.Why = w.whyEager(t, o)
	}
	for reloc := range file.LocalTLSRelocs() {
		r.StaticTLS = r.StaticTLS || t.usesStaticTLS(memory, o, reloc)
	}
	w.enqueue(r, queued{relocated: o})

	var batch *batch
	binder := t.binder(o, r.Found)
	for reloc := range file.Relocs() {
		if reloc.Class == elf.ClassNone || r.Lazy && o.waitsForCall(reloc) {
			continue
		}
		value, ok := memory.read(o.Base+reloc.Offset, reloc.Width)
		if !ok || r.Partial && value == file.Word(reloc.Offset) {
			continue
		}
		if reloc.Class.TLS() && file.Symbol(reloc.Symbol).Defined() {
			r.StaticTLS = r.StaticTLS || t.usesStaticTLS(memory, o, reloc)
		}
		if batch == nil || batch.size == batchSize {
			batch = w.newBatch(binder)
		}
		batch.add(reloc.Index, value)
	}
	if t.flavor == trace.Musl { // which slots it has deferred must be known by the next dlopen
		w.deliverAll()
	}
	o.routines = readRoutines(memory, o)
	if r.Lazy && t.hooked && !t.watchesResolver(r.Resolver) {
		w.gap("the lazy bindings of "+o.Path, "they go through a resolver that ldtui does not know, as under LD_AUDIT or LD_PROFILE")
	}
}

// waitsForCall reports whether a relocation of a lazy object is left to the resolver.
func (o *object) waitsForCall(reloc elf.Reloc) bool {
	return reloc.PLT && reloc.Class == elf.ClassJumpSlot && (o.file.Target.Machine != elf.ARM64 || !o.file.Symbol(reloc.Symbol).VariantPCS())
}

// describePLT completes r with what the file alone tells.
func (w *watcher) describePLT(r *trace.Relocate, o *object) {
	if r.PLT0 = o.address(o.file.PLT().Header); r.Lazy {
		r.Unbound = w.unboundSlots(o)
	}
}

func (w *watcher) unboundSlots(o *object) []trace.Slot {
	slots := make([]trace.Slot, 0, o.file.NumPLTRelocs())
	for i := range cap(slots) {
		if reloc, ok := o.file.PLTReloc(i); ok && o.waitsForCall(reloc) {
			symbol := o.file.Symbol(reloc.Symbol)
			slots = append(slots, trace.Slot{
				Addr: o.Base + reloc.Offset, Symbol: w.keep(symbol.Name), Version: w.keep(symbol.Version),
				Value: o.Base + o.file.Word(reloc.Offset), Stub: o.address(o.file.PLT().Stub(reloc.Offset)),
			})
		}
	}
	slices.SortFunc(slots, func(a, b trace.Slot) int { return cmp.Compare(a.Addr, b.Addr) })
	return slots
}

// address gives the place in the process of an address in the file, or zero for zero.
func (o *object) address(inFile uint64) uint64 {
	if inFile == 0 {
		return 0
	}
	return o.Base + inFile
}

func (im *image) watchesResolver(addr uint64) bool {
	loader := im.byID[im.loader]
	resolvers := loader.file.sites.Resolvers // with none, the gap is on record already
	return len(resolvers) == 0 || slices.ContainsFunc(resolvers, func(r elf.Range) bool { return r.Contains(addr - loader.Base) })
}

func (w *watcher) whyEager(t *thread, o *object) string {
	switch {
	case o.file.NumPLTRelocs() == 0 || o.Role == trace.RoleLoader:
		return ""
	case t.flavor == trace.Musl:
		return "musl"
	case slices.Contains(o.Flags, "BIND_NOW") || slices.Contains(o.Flags, "NOW"):
		return "-z now"
	case w.Bind == "now":
		return "--bind now"
	case lookupEnv(t.env, "LD_BIND_NOW") != "":
		return "LD_BIND_NOW"
	}
	return "RTLD_NOW"
}

// usesStaticTLS reports whether a relocation reaches thread-local data at a fixed
// offset from the thread pointer. A descriptor then holds that small offset, and
// otherwise a pointer.
func (im *image) usesStaticTLS(memory *slotReader, o *object, reloc elf.Reloc) bool {
	const maxOffset = 1 << 20
	if reloc.Class != elf.ClassTLSDescriptor {
		return reloc.Class == elf.ClassTLSStatic
	}
	size := im.space.Arch.WordSize
	word, _ := memory.read(o.Base+reloc.Offset+size, int(size))
	offset := im.space.Signed(word)
	return offset != 0 && -maxOffset < offset && offset < maxOffset
}
