package rtld

import (
	"slices"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/trace"
)

// binder explains the values in one object's slots.
type binder struct {
	*image
	from  *object
	found bool // they were written unobserved, and so by anyone
	// scope is where the loader looked. By the time that a batch is explained,
	// RTLD_GLOBAL may have added to the object's scope.
	scope scope.Scope[trace.ObjectID]
}

func (im *image) binder(from *object, found bool) binder {
	return binder{im, from, found, im.scopeOf(from, from.scopes...)}
}

type slotValue struct {
	elf.Reloc
	value uint64
}

// describe fills in all of some bindings but their values and providers, and the symbols that they
// name. Each loop reads one table, whose entries are scattered: a short one fetches many at once.
func (b *binder) describe(binds []trace.Bind, symbols []elf.Symbol, relocs []elf.Reloc) {
	from, plt := b.from, b.from.file.PLT()
	for i := range relocs {
		symbols[i].Index = relocs[i].Symbol
	}
	from.file.FillSymbols(symbols)
	clear(binds)
	for i := range relocs {
		binds[i].Old = from.file.Word(relocs[i].Offset)
	}
	for i := range relocs {
		if class := relocs[i].Class; class == elf.ClassJumpSlot || class == elf.ClassGOTData && symbols[i].Func() {
			binds[i].Stub = from.address(plt.Stub(relocs[i].Offset))
		}
	}
	for i := range relocs {
		bind, symbol, reloc := &binds[i], &symbols[i], &relocs[i]
		bind.From, bind.Slot = from.Object, from.Base+reloc.Offset
		bind.Symbol, bind.Version, bind.Type = symbol.Name, symbol.Version, reloc.Name
	}
}

// bind describes a resolved relocation.
func (b *binder) bind(slot slotValue) trace.Bind {
	var bind [1]trace.Bind
	var symbol [1]elf.Symbol
	b.describe(bind[:], symbol[:], []elf.Reloc{slot.Reloc})
	bind[0].Value = slot.value
	b.findProvider(&bind[0], &slot.Reloc, &symbol[0])
	return bind[0]
}

// target works out the symbol's address from the slot, if the slot tells it.
func (b *binder) target(reloc *elf.Reloc, value uint64) (addr uint64, known bool) {
	switch reloc.Class {
	case elf.ClassJumpSlot: // any addend only marks its PLT entry
		return value, true
	case elf.ClassGOTData, elf.ClassAbsolute:
		return value - uint64(reloc.Addend), uint64(reloc.Width) == b.space.Arch.WordSize
	}
	return 0, false
}

// findProvider takes the object at the target address. Where that could mislead it
// checks the object's definition, and if there is none it repeats the loader's look-up.
func (b *binder) findProvider(bind *trace.Bind, reloc *elf.Reloc, symbol *elf.Symbol) {
	class := reloc.Class
	target, known := b.target(reloc, bind.Value)
	if symbol.Weak() {
		bind.Flags |= trace.BindWeak
		if known && target == 0 && !b.unusual[symbol.Name] {
			return
		}
	}
	provider, definition := b.from, *symbol
	if !known || !symbol.Defined() || b.from.Base+symbol.Value != target {
		// An object's first address could also be the end of the one before.
		if o := b.objectAt(target); o != nil && target != o.Start && !b.found && !b.unusual[symbol.Name] {
			bind.To = o.Object
			return
		}
		q := b.search.Rules().Reference(*symbol, class)
		provider, definition = b.definitionAt(target, symbol.Name, q)
		if provider == nil {
			provider, definition = b.lookUp(b.scope, q)
			bind.Flags |= trace.BindInferred
		}
	}
	bind.To = provider.id()
	if definition.Ifunc() {
		bind.Flags |= trace.BindIfunc
		bind.Variant = new(b.locate(target))
	}
	if definition.Unique() {
		bind.Flags |= trace.BindUnique
	}
	if class == elf.ClassCopy && provider != nil {
		bind.Value, bind.Size = provider.Base+definition.Value, uint32(min(symbol.Size, definition.Size))
	}
}

// definitionAt finds the object that can have given addr for a symbol.
func (im *image) definitionAt(addr uint64, name string, q scope.Query) (*object, elf.Symbol) {
	if o := im.objectAt(addr); o != nil && o.Role != trace.RoleVDSO {
		if definition, ok := q.In(o.file.File); ok && (definition.Ifunc() || o.Base+definition.Value == addr) {
			return o, definition
		}
		// The first GNU_UNIQUE definition serves everyone, whatever its version.
		for _, definition := range o.file.Definitions(name) {
			if definition.Unique() && o.Base+definition.Value == addr {
				return o, definition
			}
		}
	}
	return nil, elf.Symbol{}
}

// judge marks a binding as found, and as foreign if its GOT slot does not lead to
// a definition of the symbol. Other slots are the program's to change.
func (b *binder) judge(bind *trace.Bind, reloc elf.Reloc) {
	bind.Flags |= trace.BindFound
	if reloc.Class != elf.ClassJumpSlot && reloc.Class != elf.ClassGOTData || !bind.Is(trace.BindInferred) {
		return
	}
	if bind.Value == 0 && bind.Is(trace.BindWeak) {
		return
	}
	holder, provider := b.objectAt(bind.Value), b.byID[bind.To]
	if holder != nil && holder.fileChange != unchanged {
		return // its definitions are lost
	}
	if bind.Is(trace.BindIfunc) && holder != nil &&
		(holder.Role == trace.RoleVDSO || slices.Contains(scope.Order(b.roots(provider), b.dependencies), holder.Object)) {
		return // an IFUNC may choose the kernel's code, or a dependency's
	}
	absolute := func(s elf.Symbol) bool { return s.Absolute() && s.Value == bind.Value }
	if provider != nil && slices.ContainsFunc(provider.file.Definitions(bind.Symbol), absolute) {
		return
	}
	bind.Flags |= trace.BindForeign
}
