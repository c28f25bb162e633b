package rtld

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// binder explains the values in one object's slots.
type binder struct {
	*image
	from *object

	// Relocations are sorted by symbol, so most repeat the one before.
	last       *trace.Bind
	lastSymbol uint32
	lastTarget uint64
}

// bind describes a resolved relocation.
func (b *binder) bind(reloc elf.Reloc, symbol elf.Symbol, old, value uint64) *trace.Bind {
	from := b.from
	bind := &trace.Bind{From: from.Object, Type: reloc.Name, Slot: from.Base + reloc.Offset, Old: old, Value: value}
	if reloc.Class == elf.ClassJumpSlot || reloc.Class == elf.ClassGOTData && symbol.Func() {
		bind.Stub = from.address(from.file.PLT().Stub(reloc.Offset))
	}
	target, known := b.target(reloc, bind)
	if last := b.last; known && last != nil && b.lastSymbol == reloc.Symbol && b.lastTarget == target {
		bind.Symbol, bind.Version, bind.To, bind.Flags = last.Symbol, last.Version, last.To, last.Flags
		return bind
	}
	b.last, b.lastSymbol, b.lastTarget = bind, reloc.Symbol, target
	bind.Symbol, bind.Version = strings.Clone(symbol.Name), strings.Clone(symbol.Version)
	b.findProvider(bind, reloc.Class, symbol, target, known)
	return bind
}

// target works out the symbol's address from the slot, if the slot tells it.
func (b *binder) target(reloc elf.Reloc, bind *trace.Bind) (addr uint64, known bool) {
	switch reloc.Class {
	case elf.ClassJumpSlot, elf.ClassGOTData, elf.ClassAbsolute:
		return bind.Value - uint64(reloc.Addend), uint64(reloc.Width) == b.space.Arch.WordSize
	}
	return 0, false
}

// findProvider takes the object at the target address if that defines the symbol
// there. Otherwise it repeats the loader's look-up.
func (b *binder) findProvider(bind *trace.Bind, class elf.RelocClass, symbol elf.Symbol, target uint64, known bool) {
	if symbol.Weak() {
		bind.Flags |= trace.BindWeak
		if known && target == 0 {
			return
		}
	}
	provider, definition := b.from, symbol
	if !known || !symbol.Defined() || b.from.Base+symbol.Value != target {
		q := elf.NewQuery(symbol.Name, symbol.Version)
		q.Definition, q.Dlsym = class.WantsDefinition(), b.flavor == trace.Musl
		if provider, definition = b.definitionAt(target, q); provider == nil {
			provider, definition = b.resolve(q, class, symbol)
			bind.Flags |= trace.BindInferred
		}
	}
	bind.To = provider.id()
	if definition.Ifunc() {
		bind.Flags |= trace.BindIfunc
	}
	if definition.Unique() {
		bind.Flags |= trace.BindUnique
	}
	if class == elf.ClassCopy && provider != nil {
		bind.Value = provider.Base + definition.Value
	}
}

// definitionAt finds the object that can have given addr for a symbol.
func (im *image) definitionAt(addr uint64, q elf.Query) (*object, elf.Symbol) {
	if o := im.objectAt(addr); o != nil && o.Role != trace.RoleVDSO {
		if definition, ok := o.file.Lookup(q); ok && (definition.Ifunc() || o.Base+definition.Value == addr) {
			return o, definition
		}
	}
	return nil, elf.Symbol{}
}

func (b *binder) resolve(q elf.Query, class elf.RelocClass, symbol elf.Symbol) (*object, elf.Symbol) {
	from := b.from
	if class == elf.ClassCopy {
		return b.lookup(from.scopes, q, from)
	}
	if symbol.Defined() && (symbol.Protected() || slices.Contains(from.Flags, "SYMBOLIC")) {
		return from, symbol
	}
	return b.lookup(from.scopes, q, nil)
}

// judge marks a binding as found, and as foreign if its GOT slot does not lead to
// a definition of the symbol. Other slots are the program's to change.
func (b *binder) judge(bind *trace.Bind, reloc elf.Reloc) {
	bind.Flags |= trace.BindFound
	if reloc.Class != elf.ClassJumpSlot && reloc.Class != elf.ClassGOTData || !bind.Is(trace.BindInferred) {
		return
	}
	holder, provider := b.objectAt(bind.Value), b.byID[bind.To]
	if bind.Is(trace.BindIfunc) && holder != nil && (holder.Role == trace.RoleVDSO || slices.Contains(b.inferMembers(provider), holder.Object)) {
		return // an IFUNC may choose the kernel's code, or a dependency's
	}
	if provider != nil && slices.ContainsFunc(provider.file.Definitions(bind.Symbol), func(s elf.Symbol) bool { return s.Absolute() && s.Value == bind.Value }) {
		return
	}
	bind.Flags |= trace.BindForeign
}

func (w *watcher) boundLazily(t *thread, h *ptrace.Hit) {
	o, index := t.lazyIndex(h)
	if o == nil {
		return
	}
	w.relocated(t, o) // an IFUNC resolver can make a first call before RELRO
	reloc, ok := o.file.PLTReloc(index)
	if !ok {
		return
	}
	if bind := t.bindSlot(o, reloc, h.Args[0]); bind != nil {
		caller := t.locate(h.Args[3])
		bind.Caller = &caller
		w.emit(bind)
	}
	w.resolved(t, o.Base+reloc.Offset, h.Args[0])
}

// bindSlot describes the binding of a lazy slot. Threads that race to a first
// call each resolve it, and for all but the first it returns nil.
func (im *image) bindSlot(o *object, reloc elf.Reloc, value uint64) *trace.Bind {
	i, ok := slices.BinarySearchFunc(o.slots, o.Base+reloc.Offset, func(s trace.Slot, addr uint64) int { return cmp.Compare(s.Addr, addr) })
	if !ok || o.bound[i] {
		return nil
	}
	o.bound[i] = true
	slot := &o.slots[i]
	bind := &trace.Bind{
		From: o.Object, Symbol: slot.Symbol, Version: slot.Version, Type: reloc.Name,
		Slot: slot.Addr, Old: slot.Value, Value: value, Stub: slot.Stub, Flags: trace.BindLazy,
	}
	b := binder{image: im, from: o}
	b.findProvider(bind, reloc.Class, o.file.Symbol(reloc.Symbol), value, true)
	return bind
}
