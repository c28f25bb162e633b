package pair

import (
	"testing"

	"ldtui/trace"
	"ldtui/views"
	"ldtui/views/viewstest"
)

// churn is a run of a million events, which loads a plugin, calls through one of its
// slots and unloads it, again and again.
func churn() *trace.Trace {
	t := new(trace.Trace)
	add := func(data trace.Data) { t.Append(trace.Event{PID: 1, TID: 1, Data: data}) }
	add(&trace.Exec{Path: "/app"})
	add(&trace.Load{Object: 1, Role: trace.RoleProgram, Path: "/app"})
	for id := trace.ObjectID(2); t.Len() < 1_000_000; id++ {
		add(&trace.Load{Object: id, Role: trace.RoleLibrary, Path: "/plugin.so"})
		add(&trace.Relocate{Object: id, Lazy: true, Unbound: []trace.Slot{{Addr: 8, Symbol: "used"}, {Addr: 16, Symbol: "unused"}}})
		for range 6 {
			add(&trace.Bind{From: id, Symbol: "eager", Slot: 24})
		}
		add(&trace.Bind{From: id, Symbol: "used", Slot: 8, Flags: trace.BindLazy})
		add(&trace.Unload{Object: id})
	}
	return t
}

func BenchmarkStepAtTheEndOfAMillionEvents(b *testing.B) {
	t := churn()
	user := viewstest.Use(b, compare([2]string{"a", "b"}, [2]*trace.Trace{t, t}, views.Options{}))
	user.Press("c N")
	for i := 0; b.Loop(); i++ {
		user.Press([]string{"N", "n"}[i%2])
		user.See(140, 40)
	}
}
