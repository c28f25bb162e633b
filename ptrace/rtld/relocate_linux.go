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

// relocator reports an object's bindings.
type relocator struct{ *thread }

// relocated reports an object whose relocation is over.
func (rl *relocator) relocated(o *object) {
	if !o.relocated {
		rl.mapper.takeRequest("")
		rl.rebinder.relocating(o, func() { rl.readSlots(o, &trace.Relocate{Duration: rl.since(rl.lastHit)}) })
	}
}

// finishRelocation reports the thread's objects whose relocation ended unmarked,
// because they have no RELRO pages.
func (rl *relocator) finishRelocation() {
	for _, id := range slices.Backward(rl.unrelocated) {
		if o := rl.byID[id]; o != nil {
			rl.relocated(o)
		}
	}
	rl.rebinder.loaded(rl.unrelocated)
	rl.unrelocated = nil
}

// abandonRelocation reports the slots that the loader wrote before an error.
func (rl *relocator) abandonRelocation() {
	for _, id := range slices.Backward(rl.unrelocated) {
		// The loader has bound its own slots once already, to get started.
		if o := rl.byID[id]; o != nil && !o.relocated && o.Role != trace.RoleLoader && rl.slots.anyWritten(rl.space, o) {
			rl.mapper.takeRequest("")
			rl.readSlots(o, &trace.Relocate{Partial: true})
		}
	}
}

// readSlots fills in and emits r, and then the object's bindings.
func (rl *relocator) readSlots(o *object, r *trace.Relocate) {
	o.relocated, o.defers, rl.mapping = true, rl.flavor == trace.Musl, false
	rl.findScopes(o)
	rl.files.scanForUnusual()
	file, memory := o.file, rl.slots.of(rl.space)
	r.Object, r.Scopes, r.Relative = o.Object, o.scopes, file.NumRelative()
	if got := file.Value(elf.TagPLTGOT); got != 0 && file.NumPLTRelocs() > 0 && rl.flavor != trace.Musl {
		r.Resolver, _ = memory.read(o.Base+got+2*rl.space.Arch.WordSize, int(rl.space.Arch.WordSize))
	}
	r.Lazy = r.Resolver != 0
	if r.Lazy {
		o.bound = make([]bool, file.NumPLTRelocs())
	} else {
		r.Why = rl.whyEager(o)
	}
	for reloc := range file.LocalTLSRelocs() {
		r.StaticTLS = r.StaticTLS || rl.usesStaticTLS(memory, o, reloc)
	}
	var precedents *precedents
	if file.relocated && !r.Found {
		precedents = &rl.files.precedents
	}
	rl.later(func() { _ = elf.Guard(func() { o.describePLT(r, precedents) }) }) // the batches that follow report any gap
	rl.emit(r)

	written := newSlotValues(file.MaxRelocs())
	for reloc := range file.Relocs() {
		if r.Lazy && o.waitsForCall(reloc) {
			continue
		}
		value, ok := memory.read(o.Base+reloc.Offset, reloc.Width)
		if !ok || r.Partial && value == file.Word(reloc.Offset) {
			continue
		}
		if reloc.Class.TLS() && file.Symbol(reloc.Symbol).Defined() {
			r.StaticTLS = r.StaticTLS || rl.usesStaticTLS(memory, o, reloc)
		}
		written.add(reloc.Index, value)
	}
	binder := rl.binder(o, r.Found)
	for start, n := 0, len(written.values); start < n; start += trace.MaxBatch {
		rl.enqueue(nil, &batch{binder: binder, slotValues: written.part(start, min(start+trace.MaxBatch, n)), precedents: precedents})
	}
	o.log = slotLog{written: written}
	file.relocated = true
	if o.defers { // which slots it has deferred must be known by the next dlopen
		rl.Flush()
	}
	o.routines = readRoutines(memory, o)
	if r.Lazy && rl.hooked {
		rl.checkResolver(o, r.Resolver)
	}
}

// waitsForCall reports whether a relocation of a lazy object is left to the resolver.
func (o *object) waitsForCall(reloc elf.Reloc) bool {
	return reloc.PLT && reloc.Class == elf.ClassJumpSlot &&
		(o.file.Target.Machine != elf.ARM64 || !o.file.Symbol(reloc.Symbol).VariantPCS())
}

// describePLT completes r with what the file alone tells.
func (o *object) describePLT(r *trace.Relocate, ps *precedents) {
	r.PLT0 = o.address(o.file.PLT().Header)
	if r.Lazy {
		r.Unbound = ps.unboundSlots(o)
	}
}

func (o *object) unboundSlots() []trace.Slot {
	slots := make([]trace.Slot, 0, o.file.NumPLTRelocs())
	for i := range cap(slots) {
		if reloc, ok := o.file.PLTReloc(i); ok && o.waitsForCall(reloc) {
			symbol := o.file.Symbol(reloc.Symbol)
			slots = append(slots, trace.Slot{
				Addr: o.Base + reloc.Offset, Symbol: symbol.Name, Version: symbol.Version,
				Value: o.Base + o.file.Word(reloc.Offset), Stub: o.address(o.file.PLT().Stub(reloc.Offset)),
			})
		}
	}
	copyNames(nil, slots, func(s *trace.Slot) (symbol, version *string) { return &s.Symbol, &s.Version })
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

func (rl *relocator) whyEager(o *object) string {
	switch {
	case o.file.NumPLTRelocs() == 0 || o.Role == trace.RoleLoader:
		return ""
	case rl.flavor == trace.Musl:
		return "musl"
	case slices.Contains(o.Flags, "BIND_NOW") || slices.Contains(o.Flags, "NOW"):
		return "-z now"
	case rl.Bind == "now":
		return "--bind now"
	case rl.search.BindNow:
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
