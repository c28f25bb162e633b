package rtld

import (
	endian "encoding/binary"
	"iter"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/trace"
	"ldtui/trace/override"
	"ldtui/trace/words"
)

// rebinder gives slots another library's definitions, for --rebind. It does so before the
// initializers of whichever of the two objects comes later.
type rebinder struct {
	*thread
	providers []trace.ObjectID // that slots now lead to, and that the loader does not know it has to keep
}

// rebinding is one override, as it bears on one object.
type rebinding struct {
	*rule
	user, library *object
}

// involving yields the rebindings that a new object takes part in.
func (rb *rebinder) involving(o *object) iter.Seq[rebinding] {
	return func(yield func(rebinding) bool) {
		for _, rule := range rb.rules[override.Rebind] {
			ids := rb.namespaces[o.Namespace]
			i := slices.IndexFunc(ids, func(id trace.ObjectID) bool { return rule.library.matchObject(rb.byID[id]) })
			if i < 0 {
				continue
			}
			library := rb.byID[ids[i]]
			if library != o {
				ids = []trace.ObjectID{o.Object}
			}
			for _, id := range ids {
				user := rb.byID[id]
				ordinary := user.Role == trace.RoleProgram || user.Role == trace.RoleLibrary
				if ordinary && (rule.User == "" || rule.user.matchObject(user)) && !yield(rebinding{rule, user, library}) {
					return
				}
			}
		}
	}
}

// slots yields each slot that is to change, with its new definition. Thread-local and
// copied variables have no slot that holds their address.
func (r rebinding) slots(rules scope.Rules) iter.Seq2[elf.Reloc, elf.Symbol] {
	demangle := strings.ContainsAny(string(r.Symbol), ":(")
	return func(yield func(elf.Reloc, elf.Symbol) bool) {
		for reloc := range r.user.file.Relocs() {
			if reloc.Class != elf.ClassJumpSlot && reloc.Class != elf.ClassGOTData && reloc.Class != elf.ClassAbsolute {
				continue
			}
			symbol := r.user.file.Symbol(reloc.Symbol)
			if symbol.Local() || !r.Symbol.Match(symbol.Name) &&
				(!demangle || !r.Symbol.Match(words.Demangle(symbol.Name)) && !r.Symbol.Match(words.Qualified(symbol.Name))) {
				continue
			}
			definition, ok := rules.Import(symbol.Name, symbol.Version).In(r.library.file.File)
			if !ok {
				definition, ok = rules.Dlsym(symbol.Name, "").In(r.library.file.File)
			}
			if ok && !definition.TLS() && !definition.Absolute() && !yield(reloc, definition) {
				return
			}
		}
	}
}

// pinnable reports whether a symbol's entry can be changed without any other object noticing.
func pinnable(symbol elf.Symbol) bool { return !symbol.Defined() && symbol.Value == 0 }

// mapped turns imports into local symbols at their new addresses, before they are relocated. The
// loader then needs no look-up, which might fail, and it calls an IFUNC's resolver itself.
func (rb *rebinder) mapped(o *object) {
	for r := range rb.involving(o) {
		if r.user.relocated {
			continue
		}
		for reloc, definition := range r.slots(rb.search.Rules()) {
			if pinnable(r.user.file.Symbol(reloc.Symbol)) {
				addr, entry := r.user.file.LocalSymbol(reloc.Symbol, r.library.Base+definition.Value-r.user.Base, definition.Ifunc())
				_ = rb.space.Write(r.user.Base+addr, entry) // the slots are written in any case
			}
		}
	}
}

// relocating writes the slots of an object that the loader has just relocated, and then has
// report read them. A lazy slot is thereby bound.
func (rb *rebinder) relocating(o *object, report func()) {
	var written []slotValue
	for r := range rb.involving(o) {
		if r.user == o {
			written = append(written, rb.write(r)...)
		}
	}
	report()
	for _, slot := range written {
		if len(o.bound) > 0 && o.waitsForCall(slot.Reloc) {
			rb.report(o, slot, o.Base+o.file.Word(slot.Offset))
		}
	}
}

// loaded turns older objects' slots to the libraries of a load that can no longer fail.
func (rb *rebinder) loaded(ids []trace.ObjectID) {
	for _, id := range ids {
		if rb.byID[id] == nil {
			continue
		}
		for r := range rb.involving(rb.byID[id]) {
			if !slices.Contains(ids, r.user.Object) && r.user.relocated {
				rb.write(r)
			}
		}
	}
	for _, id := range rb.providers {
		rb.keepLoaded(rb.byID[id])
	}
	rb.providers = nil
}

// write changes the slots of one rebinding. If they have been reported already it reports them again.
func (rb *rebinder) write(r rebinding) (written []slotValue) {
	size, late, count := rb.space.Arch.WordSize, r.user.relocated, 0
	for reloc, definition := range r.slots(rb.search.Rules()) {
		symbol, addr := r.user.file.Symbol(reloc.Symbol), r.user.Base+reloc.Offset
		slot := slotValue{reloc, r.library.Base + definition.Value}
		if reloc.Class != elf.ClassJumpSlot {
			slot.value += uint64(reloc.Addend)
		}
		old, _ := rb.space.Word(addr)
		switch {
		case uint64(reloc.Width) != size, late && reloc.Class == elf.ClassAbsolute: // the latter is the program's own by now
		case definition.Ifunc() && !late && pinnable(symbol):
			count++
		case definition.Ifunc():
			rb.gap("which "+strings.Clone(symbol.Name)+" the resolver in "+r.library.Path+" would choose",
				"only the loader can call it, so --rebind left that slot of "+r.user.Path+" alone")
		case rb.space.Write(addr, endian.LittleEndian.AppendUint64(nil, slot.value)[:size]) == nil:
			count, written = count+1, append(written, slot)
			if late && old != slot.value {
				rb.report(r.user, slot, old)
			}
		}
	}
	if count > 0 {
		rb.tookEffect(r.rule, trace.Override{Object: r.user.Object, Path: r.library.Path, Slots: count})
		if !slices.Contains(scope.Order([]trace.ObjectID{r.user.Object}, rb.dependencies), r.library.Object) {
			rb.providers = append(rb.providers, r.library.Object)
		}
	}
	return written
}

func (rb *rebinder) report(user *object, slot slotValue, old uint64) {
	if slot.PLT && int(slot.Index) < len(user.bound) && !user.bound[slot.Index] {
		user.bindSlot(int(slot.Index), slot.value)
	} else {
		user.log.rewrite(slotWord{user.Base + slot.Offset, slot.value})
	}
	b := rb.binder(user, false)
	bind := b.bind(slot)
	bind.Old = old
	rb.emit(bind.Clone())
}

// keepLoaded opens a library once more, as the loader would pin one that it had bound to.
func (rb *rebinder) keepLoaded(o *object) {
	if o == nil || rb.rootOf(o).Reason != trace.ReasonDlopen {
		return
	}
	rb.findLinkMap(o)
	if count := rb.openCount(o); count >= 0 {
		_ = rb.space.Write(o.linkMap+rb.layout().openCount, endian.LittleEndian.AppendUint32(nil, uint32(count+1))) // it was just read
	}
}
