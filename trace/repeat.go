package trace

import (
	"iter"
	"slices"
)

// A build runs the same few programs thousands of times, with the same bindings at other
// addresses. A recorder that has checked the slots against an earlier run hands a [Writer]
// a [Repeat], and neither has to spell out the bindings again.

// Placement is where one loading of an object lies.
type Placement struct {
	Object     ObjectID
	Start, End uint64
}

func (p Placement) holds(addr uint64) bool { return p.Start <= addr && addr < p.End }

// Pattern is some eager bindings of one object, whatever the placement of it and of its
// providers. One goroutine owns it, with its repeats.
type Pattern struct {
	binds   []Bind
	objects []Placement
	uses    []objectUse // one per binding
	stored  storedPattern
}

// objectUse has the indexes of a binding's provider, and of the object that its value lies in, or None.
type objectUse struct{ to, value int16 }

// storedPattern is a pattern's shape, and what that depends on.
type storedPattern struct {
	names  *nameTable
	tables int
	places []int
	shape  int
}

// NewPattern takes the bindings of the first of some objects. It gives nil unless those
// hold all their providers, and all their addresses that could differ in another run.
func NewPattern(binds []Bind, objects []Placement) *Pattern {
	if len(binds) == 0 || len(binds) > MaxBatch {
		return nil
	}
	p, from := &Pattern{binds: binds, objects: objects, uses: make([]objectUse, len(binds))}, objects[0]
	for i := range binds {
		b := &binds[i]
		to := slices.IndexFunc(objects, func(o Placement) bool { return o.Object == b.To })
		value := slices.IndexFunc(objects, func(o Placement) bool { return o.holds(b.Value) })
		own := b.From == from.Object && from.holds(b.Slot) && (b.Stub == 0 || from.holds(b.Stub)) && isFixed(b.Old)
		if !own || to == None && b.To != 0 || value == None && !isFixed(b.Value) || b.FirstCall() || b.Caller != nil {
			return nil
		}
		if at := b.Variant; at != nil && (value == None || at.Object != objects[value].Object || !objects[value].holds(at.Addr)) {
			return nil
		}
		p.uses[i] = objectUse{int16(to), int16(value)}
	}
	return p
}

// At places the pattern's objects anew, in their order. It gives nil if one that lies at a
// fixed address has moved.
func (p *Pattern) At(objects []Placement) *Repeat {
	for i, o := range objects {
		if was := p.objects[i].Start; o.Start != was && (isFixed(was) || isFixed(o.Start)) {
			return nil
		}
	}
	return &Repeat{p, objects}
}

// Repeat is a pattern's bindings in another run.
type Repeat struct {
	pattern *Pattern
	objects []Placement
}

// Kind is that of the events which it stands for.
func (*Repeat) Kind() Kind { return KindBind }

func (*Repeat) fields(visitor) {}

// Len counts the bindings.
func (r *Repeat) Len() int { return len(r.pattern.binds) }

// Events gives the bindings at their new addresses.
func (r *Repeat) Events(e Event) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i := range r.Len() {
			e.Data = new(r.Bind(i))
			if !yield(e) {
				return
			}
		}
	}
}

// Bind gives one of the bindings.
func (r *Repeat) Bind(i int) Bind {
	b := r.pattern.binds[i]
	b.From, b.Slot, b.Value = r.objects[0].Object, b.Slot+r.shift(0), r.Value(i)
	if b.Stub != 0 {
		b.Stub += r.shift(0)
	}
	use := r.pattern.uses[i]
	if use.to != None {
		b.To = r.objects[use.to].Object
	}
	if b.Variant != nil {
		b.Variant = new(*b.Variant)
		b.Variant.Object, b.Variant.Addr = r.objects[use.value].Object, b.Variant.Addr+r.shift(use.value)
	}
	return b
}

// Value gives the value of one of the bindings.
func (r *Repeat) Value(i int) uint64 {
	if in := r.pattern.uses[i].value; in != None {
		return r.pattern.binds[i].Value + r.shift(in)
	}
	return r.pattern.binds[i].Value
}

func (r *Repeat) shift(object int16) uint64 {
	return r.objects[object].Start - r.pattern.objects[object].Start
}

// writeRepeat adds the bindings as one shape. That is the pattern's last, if their objects
// have the same places as then.
func (w *Writer) writeRepeat(e Event, r *Repeat) {
	w.endBatch()
	table, stored, names := w.objects[e.PID], &r.pattern.stored, &w.enc.names
	places, placed := table.placesOf(r.objects)
	b := &w.batch
	b.runKey, b.time, b.events = runKey{e.PID, e.TID, classEager}, max(b.time, e.Time), r.Len()
	if placed && stored.names == names && stored.tables == names.tables && slices.Equal(stored.places, places) {
		w.addToRun(stored.shape)
		return
	}
	w.enc.objects = table.only(places)
	for i := range r.Len() {
		w.enc.add(byte(KindBind), new(r.Bind(i)))
	}
	b.shape, b.variables = len(w.enc.shape), len(w.enc.variables)
	if placed && b.variables == 0 {
		*stored = storedPattern{names, names.tables, places, names.internShape(w.enc.shape)}
	}
	w.endBatch()
}
