package trace

// The names that [State.Locate] gives to code that has no symbol.
const (
	StubSuffix   = "@plt" // follows the symbol of a PLT entry
	PLT0Name     = "PLT0"
	ResolverName = "resolver"
)

// stubSize is the size of a PLT entry, on every supported machine.
const stubSize = 16

// Target names what a slot of an object points to now.
func (s State) Target(id ObjectID, g GOTSlot) Location {
	switch {
	case g.Write != nil:
		return g.Write.Target
	case !g.Bound():
		return s.FirstTarget(id, g)
	case g.Bind.Is(BindIfunc) && !g.Bind.Is(BindForeign):
		return s.t.Variant(g.Bind)
	case g.Bind.To != 0 && !g.Bind.Is(BindForeign):
		return Location{Addr: g.Bind.Value, Object: g.Bind.To, Function: g.Bind.Symbol}
	}
	return s.Locate(g.Bind.Value)
}

// Variant names the code that an IFUNC chose for a binding, as well as the trace can.
func (t *Trace) Variant(b *Bind) Location {
	if b.Variant != nil {
		return *b.Variant
	}
	if load := t.LoadOf(b.To); load != nil && load.Start <= b.Value && b.Value < load.End {
		return Location{Addr: b.Value, Object: b.To, Offset: b.Value - load.Base}
	}
	return Location{Addr: b.Value}
}

// FirstTarget names what a slot pointed to before it was bound: for a lazy slot,
// the way into the resolver. An eager one held no address, so it has no Object.
func (s State) FirstTarget(id ObjectID, g GOTSlot) Location {
	slot := g.Slot()
	if g.Lazy == nil && !g.Bind.FirstCall() {
		return Location{Addr: slot.Value}
	}
	if at, ok := inStub(id, slot.Symbol, slot.Stub, slot.Value); ok {
		return at
	}
	if r := s.relocation(id); r != nil && r.PLT0 == slot.Value {
		return Location{Addr: slot.Value, Object: id, Function: PLT0Name}
	}
	return s.inObject(id, slot.Value)
}

// Locate names an address from what the events say: its object, and the PLT entry
// that holds it or the symbol that starts there. It reads all of that object's
// bindings, so for a slot prefer [State.Target].
func (s State) Locate(addr uint64) Location {
	m, ok := s.MappingAt(addr)
	if !ok || m.Object == 0 {
		return Location{Addr: addr}
	}
	if at, ok := s.inPLT(m.Object, addr); ok {
		return at
	}
	if r := s.relocation(s.Program()); r != nil && r.Resolver == addr {
		return Location{Addr: addr, Object: m.Object, Function: ResolverName}
	}
	for _, b := range Each[*Bind](s.Provided(m.Object)) {
		if b.Value == addr && !b.Is(BindForeign) {
			return Location{Addr: addr, Object: m.Object, Function: b.Symbol}
		}
	}
	return s.inObject(m.Object, addr)
}

func (s State) inPLT(id ObjectID, addr uint64) (best Location, ok bool) {
	if r := s.relocation(id); r != nil && r.PLT0 != 0 && addr-r.PLT0 < stubSize {
		return Location{Addr: addr, Object: id, Function: PLT0Name, Offset: addr - r.PLT0}, true
	}
	// Entries of .plt.got are shorter than the rest, so take the nearest.
	for _, g := range s.Slots(id) {
		slot := g.Slot()
		if at, in := inStub(id, slot.Symbol, slot.Stub, addr); in && (!ok || at.Offset < best.Offset) {
			best, ok = at, true
		}
	}
	return best, ok
}

func inStub(id ObjectID, symbol string, stub, addr uint64) (Location, bool) {
	if stub == 0 || addr-stub >= stubSize {
		return Location{}, false
	}
	return Location{Addr: addr, Object: id, Function: symbol + StubSuffix, Offset: addr - stub}, true
}

func (s State) inObject(id ObjectID, addr uint64) Location {
	at := Location{Addr: addr, Object: id}
	if load := s.t.LoadOf(id); load != nil {
		at.Offset = addr - load.Base
	}
	return at
}
