package trace

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"ldtui/trace/tracetest"
)

// bindsAt gives the bindings of one object to another, at some placement of both.
func bindsAt(from, to Placement) []Bind {
	return []Bind{
		{From: from.Object, To: to.Object, Symbol: "f", Slot: from.Start + 8, Old: 0x1036, Value: to.Start + 64, Stub: from.Start + 32},
		{From: from.Object, Symbol: "weak", Slot: from.Start + 16},
		{From: from.Object, To: to.Object, Symbol: "errno", Slot: from.Start + 24, Value: ^uint64(7)},
		{From: from.Object, To: from.Object, Symbol: "time", Slot: from.Start + 40, Value: to.Start + 80,
			Variant: &Location{Addr: to.Start + 80, Object: to.Object}},
	}
}

func TestARepeatIsWrittenAsItsBindings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		var pattern *Pattern
		w, want := NewWriter(&file, Header{}), new(Trace)
		add := func(pid int, data Data) {
			equal(t, "error", w.Write(want.Append(Event{PID: pid, TID: pid, Data: data})), nil)
		}
		fixed := rapid.Bool().Draw(t, "fixed")
		for pid := 1; pid < 8; pid++ {
			objects := make([]Placement, 2)
			for i := range objects {
				start := rapid.Uint64Range(1<<18, 1<<19).Draw(t, "page")<<13 + uint64(i)<<12
				if fixed && i == 0 {
					start = 0x400000
				}
				objects[i] = Placement{ObjectID(2*pid + i), start, start + 4096}
			}
			// The writer may know the objects in any order, or not at all.
			for _, i := range rapid.SampledFrom([][]int{{0, 1}, {0, 1}, {1, 0}, {1}, {}}).Draw(t, "loads") {
				add(pid, &Load{Object: objects[i].Object, Start: objects[i].Start, End: objects[i].End})
			}
			if rapid.IntRange(0, 5).Draw(t, "forget") == 0 {
				w.endRun()
				w.enc.names.forget()
			}
			binds := bindsAt(objects[0], objects[1])
			if pattern == nil {
				pattern = NewPattern(binds, objects)
			}
			equal(t, "error", w.Write(Event{PID: pid, TID: pid, Data: pattern.At(objects)}), nil)
			for _, bind := range binds {
				want.Append(Event{PID: pid, TID: pid, Data: &bind})
			}
		}
		equal(t, "error", w.Close(), nil)
		equal(t, "events", read(t, file.Bytes()).Events(), want.Events())
	})
}

func TestWhatCannotBeAPattern(t *testing.T) {
	objects := []Placement{{1, 1 << 40, 1<<40 + 4096}, {2, 1 << 41, 1<<41 + 4096}}
	for name, spoil := range map[string]func(*Bind){
		"an unknown provider":  func(b *Bind) { b.To = 3 },
		"a value in no object": func(b *Bind) { b.Value = 1 << 42 },
		"an old address":       func(b *Bind) { b.Old = 1 << 40 },
		"a first call":         func(b *Bind) { b.Flags = BindLazy },
	} {
		binds := bindsAt(objects[0], objects[1])
		spoil(&binds[0])
		equal(t, name, NewPattern(binds, objects), nil)
	}
	pattern := NewPattern(bindsAt(objects[0], objects[1]), objects)
	equal(t, "moved to a fixed address", pattern.At([]Placement{{3, 4096, 8192}, objects[1]}), nil)
}

func TestARepeatKnowsEveryFieldThatMoves(t *testing.T) {
	var bind Bind
	tracetest.Fill(&bind)
	var moving []string
	for _, field := range Fields(&bind) {
		switch field.Value.(type) {
		case Address, ObjectID, Location, [][]Field:
			moving = append(moving, field.Name)
		}
	}
	equal(t, "teach NewPattern and Repeat.Bind the new field", moving,
		[]string{"from", "to", "slot", "old", "value", "stub", "caller", "variant"})
}
