package trace

import (
	"fmt"
	"io"
	"runtime"
	"testing"
)

func BenchmarkWriteBind(b *testing.B) {
	tr := manyBinds(42_000)
	for b.Loop() {
		equal(b, "error", tr.Save(io.Discard), nil)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tr.Len()), "ns/bind")
}

func BenchmarkWriteShortTrace(b *testing.B) {
	tr := plugin()
	for b.Loop() {
		equal(b, "error", tr.Save(io.Discard), nil)
	}
}

func BenchmarkRead(b *testing.B) {
	file := saved(b, manyBinds(42_000))
	for b.Loop() {
		read(b, file)
	}
}

// libraries loads n libraries, at most keep at a time, each with some bindings.
func libraries(n, keep, binds int) *Trace {
	tr := build(&Exec{}, &Load{Object: 1, Role: RoleProgram})
	add := func(data Data) { tr.Append(Event{PID: 1, TID: 1, Data: data}) }
	base := func(id ObjectID) uint64 { return 1<<46 - uint64(id)<<20 }
	for id := ObjectID(2); id < ObjectID(n+2); id++ {
		path := fmt.Sprintf("/lib/lib%d.so", id)
		add(&Request{Name: path, By: 1})
		for segment := range uint64(4) {
			add(&Mmap{Addr: base(id) + segment<<16, Size: 1 << 16, Path: path, Object: id})
		}
		add(&Load{Object: id, Path: path, By: 1})
		add(&Relocate{Object: id})
		for i := range uint64(binds) {
			add(&Bind{From: id, To: 1, Symbol: "f", Slot: base(id) + 8*i})
		}
		if int(id) > keep+1 {
			add(&Munmap{Addr: base(id), Size: 1 << 20})
			add(&Unload{Object: id})
		}
	}
	return tr
}

// BenchmarkSeek asks for all that a screen needs, on about a million events.
func BenchmarkSeek(b *testing.B) {
	for _, c := range []struct {
		name           string
		n, keep, binds int
	}{{"2000 libraries", 2000, 2000, 500}, {"100000 dlopens", 100_000, 10, 1}} {
		b.Run(c.name, func(b *testing.B) {
			tr := read(b, saved(b, libraries(c.n, c.keep, c.binds)))
			seq := 0
			for b.Loop() {
				seq = (seq + 7919) % (tr.Len() / 10)
				s := tr.At(tr.Len() - seq)
				s.Maps()
				for _, n := range s.Tree() {
					s.SlotCount(n.Item.ID)
				}
				s.Slots(Subject(s.Event().Data))
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/float64(tr.Len()), "B/event")
		})
	}
}
