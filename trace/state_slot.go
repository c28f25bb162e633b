package trace

import (
	"cmp"
	"math"
	"slices"
)

// GOTSlot is a word that the loader fills with a symbol's address, as of the
// cursor. At least one of Lazy and Bind is set.
type GOTSlot struct {
	Addr uint64
	Seq  int   // of the binding that filled it, or None
	Lazy *Slot // how a lazy slot began; nil for an eager one
	// Bind is its binding. While the cursor is inside an object's batch of eager
	// bindings, it is also set for those still to come.
	Bind *Bind
	// Write has changed it since, if it is set, in the event with the seq Written.
	Write   *Write
	Written int
}

// Bound reports whether the slot has been filled.
func (g GOTSlot) Bound() bool { return g.Seq != None }

// Slot gives its symbol and stub, and in Value what it held before it was bound.
func (g GOTSlot) Slot() Slot {
	if g.Lazy != nil {
		return *g.Lazy
	}
	return Slot{Addr: g.Addr, Symbol: g.Bind.Symbol, Version: g.Bind.Version, Value: g.Bind.Old, Stub: g.Bind.Stub}
}

// Type is its relocation's type.
func (g GOTSlot) Type() string {
	if g.Bind != nil {
		return g.Bind.Type
	}
	return "JUMP_SLOT"
}

// Value is what the slot holds now.
func (g GOTSlot) Value() uint64 {
	if g.Write != nil {
		return g.Write.Value
	}
	if g.Bound() {
		return g.Bind.Value
	}
	return g.Slot().Value
}

func (t *Trace) indexSlot(e Event, space *addressSpace) {
	if w, ok := e.Data.(*Write); ok {
		space.add(topic{ofWrites, uint32(w.Object)}, e.Seq)
	}
	b, ok := e.Data.(*Bind)
	if !ok {
		return
	}
	space.add(topic{ofProvided, uint32(b.To)}, e.Seq)
	if b.Is(BindUnwritten) {
		return
	}
	if !b.FirstCall() {
		space.add(topic{ofEagerBinds, uint32(b.From)}, e.Seq)
		return
	}
	space.add(topic{ofLazyBinds, uint32(b.From)}, e.Seq)
	if r := dataAt[*Relocate](t, space.latest(topic{ofRelocation, uint32(b.From)}, e.Seq)); r != nil {
		i, found := slices.BinarySearchFunc(r.Unbound, b.Slot, func(s Slot, addr uint64) int { return cmp.Compare(s.Addr, addr) })
		if found {
			t.notes[e.Seq].link = int32(i)
		}
	}
}

// Bindings lists the program's bindings so far, even of objects since unloaded.
func (s State) Bindings() List { return s.OfKind(KindBind) }

// Provided lists the bindings so far whose provider is an object.
func (s State) Provided(id ObjectID) List { return s.list(topic{ofProvided, uint32(id)}) }

// eagerBinds lists an object's eager bindings, with the rest of a batch that the
// cursor is in: the recorder read it whole, and the slots exist before they fill.
func (s State) eagerBinds(id ObjectID) List {
	key := topic{ofEagerBinds, uint32(id)}
	if s.relocation(id) == nil {
		return s.list(key)
	}
	return s.t.list(s.space.runs(key, math.MaxInt32)...)
}

// EagerCount counts the symbols that were bound when an object was relocated.
func (s State) EagerCount(id ObjectID) int { return s.eagerBinds(id).Len() }

// Slots gives an object's slots, by address. They are known once it is relocated.
func (s State) Slots(id ObjectID) []GOTSlot {
	var unbound []Slot
	if r := s.relocation(id); r != nil {
		unbound = r.Unbound
	}
	eager := s.eagerBinds(id)
	slots := make([]GOTSlot, 0, eager.Len()+len(unbound))
	for e, b := range Each[*Bind](eager) {
		slots = append(slots, GOTSlot{Addr: b.Slot, Seq: s.reached(e.Seq), Bind: b})
	}
	for i := range unbound {
		slots = append(slots, GOTSlot{Addr: unbound[i].Addr, Seq: None, Lazy: &unbound[i]})
	}
	for e, b := range Each[*Bind](s.list(topic{ofLazyBinds, uint32(id)})) {
		if i := int(s.t.notes[e.Seq].link); i != None && i < len(unbound) && unbound[i].Addr == b.Slot {
			slots[eager.Len()+i].Seq, slots[eager.Len()+i].Bind = e.Seq, b
		} else {
			slots = append(slots, GOTSlot{Addr: b.Slot, Seq: e.Seq, Bind: b})
		}
	}
	// Of two bindings of one slot, the later counts.
	slices.SortFunc(slots, func(a, b GOTSlot) int { return cmp.Or(cmp.Compare(a.Addr, b.Addr), b.Seq-a.Seq) })
	slots = slices.CompactFunc(slots, func(a, b GOTSlot) bool { return a.Addr == b.Addr })
	s.applyWrites(id, slots)
	return slots
}

// applyWrites marks the slots that have been written since they were set up or bound.
func (s State) applyWrites(id ObjectID, slots []GOTSlot) {
	relocated := s.latest(topic{ofRelocation, uint32(id)})
	for e, w := range Each[*Write](s.t.list(s.space.runs(topic{ofWrites, uint32(id)}, math.MaxInt32)...)) {
		// One that was noticed at a stop had been made before the event at which it stopped.
		if e.Seq > s.limit && (w.Seen() || e.Time != s.Event().Time) {
			return
		}
		i, found := slices.BinarySearchFunc(slots, w.Slot, func(g GOTSlot, addr uint64) int { return cmp.Compare(g.Addr, addr) })
		if found && e.Seq > max(relocated, slots[i].Seq) {
			slots[i].Write, slots[i].Written = w, e.Seq
		}
	}
}

// SlotCount counts an object's slots without listing them.
func (s State) SlotCount(id ObjectID) (bound, total int) {
	r := s.relocation(id)
	if r == nil || r.Found && r.Lazy || s.list(topic{ofRelocation, uint32(id)}).Len() > 1 {
		return countBound(s.Slots(id))
	}
	eager := s.eagerBinds(id)
	bound = eager.Index(s.limit + 1)
	// Racing threads can each bind the same slot.
	filled := make([]bool, len(r.Unbound))
	for _, run := range s.space.runs(topic{ofLazyBinds, uint32(id)}, s.limit) {
		for _, seq := range run {
			i := s.t.notes[seq].link
			if i == None {
				return countBound(s.Slots(id))
			}
			if !filled[i] {
				filled[i] = true
				bound++
			}
		}
	}
	return bound, eager.Len() + len(r.Unbound)
}

func countBound(slots []GOTSlot) (bound, total int) {
	for _, slot := range slots {
		if slot.Bound() {
			bound++
		}
	}
	return bound, len(slots)
}
