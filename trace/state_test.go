package trace

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// plugin is a program (1) that needs libc (2), and opens a plugin (3) whose
// initializer fails to open another.
func plugin() *Trace {
	return build(
		&Exec{Path: "/app"}, // 0
		&Mmap{Addr: 0x1000, Size: 0x2000, Prot: ProtRead, Path: "/app", Object: 1, By: ByKernel},
		&Load{Object: 1, Role: RoleProgram, Path: "/app", Base: 0x1000},
		&Request{Name: "libc.so", By: 1, Reason: ReasonNeeded},
		&Search{Name: "libc.so", Path: "/opt/libc.so", Result: ResultMissing},
		&Search{Name: "libc.so", Path: "/libc.so", Rule: RuleCache, Result: ResultFound}, // 5
		&Mmap{Addr: 0x10000, Size: 0x2345, Prot: ProtRead | ProtWrite, Path: "/libc.so", Object: 2, By: ByLoader},
		&Load{Object: 2, Role: RoleLibrary, Path: "/libc.so", By: 1, Base: 0x10000},
		&Scope{Owner: 1, Members: []ObjectID{1, 2}},
		&Relocate{Object: 1, Lazy: true, Scopes: []ObjectID{1}, PLT0: 0x1100,
			Unbound: []Slot{{Addr: 0x2010, Symbol: "puts", Value: 0x1116, Stub: 0x1110}}},
		&Bind{From: 1, To: 2, Symbol: "stdout", Slot: 0x2000, Value: 0x11000}, // 10
		&Mprotect{Addr: 0x11000, Size: 0x1000, Prot: ProtRead, Relro: true},
		&Main{},
		&Bind{From: 1, To: 2, Symbol: "puts", Slot: 0x2010, Old: 0x1116, Value: 0x10100, Flags: BindLazy},
		&Bind{From: 1, To: 2, Symbol: "puts", Slot: 0x2010, Old: 0x1116, Value: 0x10100, Flags: BindLazy},
		&Enter{Func: "dlopen", Name: "p.so"}, // 15
		&Request{Name: "p.so", By: 1, Reason: ReasonDlopen},
		&Load{Object: 3, Role: RoleLibrary, Path: "/p.so", By: 1},
		&Reuse{Name: "libc.so", By: 3, Object: 2},
		&Scope{Owner: 3, Members: []ObjectID{3, 2}},
		&Relocate{Object: 3, Scopes: []ObjectID{1, 3}}, // 20
		&Init{Object: 3},
		&Routine{Object: 3},
		&Enter{Func: "dlopen", Name: "gone.so"},
		&Request{Name: "gone.so", By: 3, Reason: ReasonDlopen},
		&Dlopen{Func: "dlopen", Name: "gone.so", Error: "not found"}, // 25
		&Return{Object: 3, Duration: time.Second},
		&Dlopen{Func: "dlopen", Name: "p.so", Object: 3, OpenCount: 1},
		&Enter{Func: "dlclose", Object: 3},
		&Fini{Object: 3},
		&Unload{Object: 3}, // 30
		&Dlclose{Object: 3, Unloaded: true},
		&Fini{Object: 1},
		&Exit{},
	)
}

func ids(objects []Object) (all []ObjectID) {
	for _, o := range objects {
		all = append(all, o.ID)
	}
	return all
}

func seqs(l List) (all []int) {
	for e := range l.All() {
		all = append(all, e.Seq)
	}
	return all
}

func TestObjects(t *testing.T) {
	tr := plugin()
	equal(t, "before libc", ids(tr.At(6).Objects()), []ObjectID{1})
	equal(t, "path while mapping", tr.Path(2), "/libc.so")
	equal(t, "with the plugin", ids(tr.At(29).Objects()), []ObjectID{1, 2, 3})
	equal(t, "after it", ids(tr.At(30).Objects()), []ObjectID{1, 2})
	equal(t, "scope", tr.At(20).Scope(3), []ObjectID{1, 2, 3})

	open, _ := tr.At(27).Object(3)
	equal(t, "open", []int{open.Loaded, open.Relocated, open.Initialized, open.Unloaded, open.OpenCount}, []int{17, 20, 21, None, 1})
	equal(t, "init time", open.Times.Init, time.Second)
	closed, _ := end(tr).Object(3)
	equal(t, "closed", []int{closed.Finalized, closed.Unloaded, closed.OpenCount}, []int{29, 30, 0})
	libc, _ := end(tr).Object(2)
	equal(t, "times", libc.Times, Times{Search: 2 * time.Millisecond, Map: 2 * time.Millisecond})
}

func TestTree(t *testing.T) {
	tr := build(&Load{Object: 1}, &Load{Object: 2}, &Load{Object: 3, By: 1}, &Load{Object: 4, By: 1},
		&Load{Object: 5, By: 3}, &Load{Object: 6, By: 6})
	var rows []string
	for _, n := range end(tr).Tree() {
		rows = append(rows, fmt.Sprint(n.Item.ID, n.Depth, n.Parent, n.Last))
	}
	equal(t, "id, depth, parent, last", rows, []string{
		"1 0 -1 false", "3 1 0 false", "5 2 1 true", "4 1 0 true", "2 0 -1 false", "6 0 -1 true",
	})
}

func TestPhases(t *testing.T) {
	tr := plugin()
	var phases []string
	for seq := range tr.Len() {
		phases = append(phases, tr.At(seq).Phase().String())
	}
	equal(t, "phases", fmt.Sprint(slices.Compact(phases)), "[start search map relocate run search relocate init search init run exit]")
}

func TestSlots(t *testing.T) {
	tr := plugin()
	for seq, want := range map[int][2]int{8: {0, 0}, 9: {0, 2}, 10: {1, 2}, 13: {2, 2}, 14: {2, 2}} {
		bound, total := tr.At(seq).SlotCount(1)
		equal(t, fmt.Sprint("count at ", seq), [2]int{bound, total}, want)
		bound, total = countBound(tr.At(seq).Slots(1))
		equal(t, fmt.Sprint("slots at ", seq), [2]int{bound, total}, want)
	}
	before, after := tr.At(12), tr.At(13)
	stub, puts := Location{0x1116, 1, "puts@plt", 6}, Location{0x10100, 2, "puts", 0}
	equal(t, "unbound", before.Target(1, before.Slots(1)[1]), stub)
	equal(t, "bound", after.Target(1, after.Slots(1)[1]), puts)
	for _, want := range []Location{stub, puts, {0x1104, 1, PLT0Name, 4}, {0x10200, 2, "", 0x200}, {Addr: 0x5000}} {
		equal(t, "location", after.Locate(want.Addr), want)
	}
}

func TestRequests(t *testing.T) {
	tr := plugin()
	equal(t, "requests", seqs(end(tr).Requests()), []int{3, 16, 18, 24})
	for _, c := range []struct {
		cursor, seq, attempts int
		outcome               Outcome
		object                ObjectID
	}{{4, 3, 1, Searching, 0}, {7, 7, 2, Loaded, 2}, {18, 18, 0, Reused, 2}, {24, 24, 0, Searching, 0}, {25, 24, 0, Failed, 0}} {
		l, _ := tr.At(c.cursor).Lookup(c.seq)
		equal(t, fmt.Sprint("at ", c.cursor), []any{l.Attempts.Len(), l.Outcome, l.Object}, []any{c.attempts, c.outcome, c.object})
	}
}

func TestCalls(t *testing.T) {
	tr := plugin()
	spans := func(calls ...Call) (all [][3]int) {
		for _, c := range calls {
			all = append(all, [3]int{c.Begin, c.End, c.Depth})
		}
		return all
	}
	equal(t, "frames", spans(tr.At(24).Frames(1)...), [][3]int{{15, None, 0}, {22, None, 1}, {23, None, 1}})
	equal(t, "calls", seqs(end(tr).Calls()), []int{15, 23, 28})
	equal(t, "ended", spans(end(tr).Call(15), end(tr).Call(25)), [][3]int{{15, 27, 0}, {23, 25, 1}})
	equal(t, "threads in a call", len(tr.At(27).Threads()), 0)
	equal(t, "inside", []int{tr.Inside(24), tr.Inside(25), tr.Inside(27)}, []int{23, 22, None})
	equal(t, "failures", seqs(end(tr).Failures()), []int{25})
}

func TestForks(t *testing.T) {
	tr := build(
		&Exec{Path: "/sh"}, &Load{Object: 1}, &Routine{Object: 1}, &Fork{Child: 2}, &Load{Object: 2},
		2, &Load{Object: 3}, &Return{Object: 1}, &Exit{Status: 3},
		1, &Fork{Child: 2, SharesMemory: true}, // 8: the pid is used again
		2, &Load{Object: 4}, &Exec{Path: "/ls"}, &Load{Object: 5},
	)
	equal(t, "forked child", ids(tr.At(6).Objects()), []ObjectID{1, 3})
	equal(t, "the child's return", []int{tr.At(7).Call(2).End, tr.At(7).For(1).Call(2).End}, []int{6, None})
	equal(t, "parent of a vfork", ids(end(tr).For(1).Objects()), []ObjectID{1, 2, 4})
	equal(t, "after exec", ids(end(tr).Objects()), []ObjectID{5})

	var rows []string
	for _, n := range end(tr).Processes() {
		rows = append(rows, fmt.Sprint(n.Depth, n.Item.PID, n.Item.Exec.Path, n.Item.Ended))
	}
	equal(t, "processes", rows, []string{"0 1/sh-1", "1 2/sh7", "1 2/ls-1"})
	var last []int
	for _, s := range tr.Programs() {
		last = append(last, s.Seq())
	}
	equal(t, "programs", last, []int{8, 7, 9, 11})
}

// The model is a plain array of pages for each process, copied at a fork.
func TestMapsMatchAModel(t *testing.T) {
	const pages = 24
	type page struct {
		mapped int // seq+1
		prot   Prot
	}
	rapid.Check(t, func(t *rapid.T) {
		tr, spaces := new(Trace), [][pages]page{{}}
		var want [][pages]page
		for seq := range rapid.IntRange(1, 6*minBacklog).Draw(t, "events") {
			pid := rapid.IntRange(max(0, len(spaces)-2), len(spaces)-1).Draw(t, "pid")
			from := rapid.IntRange(0, pages-1).Draw(t, "from")
			to := rapid.IntRange(from+1, pages).Draw(t, "to")
			addr, size, prot := uint64(from*pageSize), uint64((to-from)*pageSize-1), Prot(seq%8)
			var data Data
			edit := func(*page) {}
			switch op := rapid.IntRange(0, 60).Draw(t, "op"); {
			case op == 60:
				data, spaces = &Fork{Child: len(spaces)}, append(spaces, spaces[pid])
			case op%3 == 0:
				data, edit = &Mmap{Addr: addr, Size: size, Prot: prot}, func(p *page) { *p = page{seq + 1, prot} }
			case op%3 == 1:
				data, edit = &Munmap{Addr: addr, Size: size}, func(p *page) { *p = page{} }
			default:
				data, edit = &Mprotect{Addr: addr, Size: size, Prot: prot}, func(p *page) { p.prot = prot * Prot(min(p.mapped, 1)) }
			}
			for i := from; i < to; i++ {
				edit(&spaces[pid][i])
			}
			tr.Append(Event{PID: pid, Data: data})
			want = append(want, spaces[pid])
		}
		for seq := range want {
			var got [pages]page
			for _, m := range tr.At(seq).Maps() {
				for addr := m.Start; addr < m.End; addr += pageSize {
					got[addr/pageSize] = page{m.Mapped + 1, m.Prot}
				}
			}
			equal(t, "pages", got, want[seq])
		}
	})
}

// askEverything makes every query, and gives the answers that later events must not change.
func askEverything(s State) []any {
	answers := []any{s.Process(), s.Processes(), s.Phase(), s.Loader(), s.Maps(), s.Threads(), s.Frames(0),
		seqs(s.Events()), seqs(s.Bindings()), seqs(s.Failures())}
	for _, n := range s.Tree() {
		id := n.Item.ID
		answers = append(answers, n, s.Scope(id), seqs(s.Provided(id)))
		s.SlotCount(id)
		for _, slot := range s.Slots(id) {
			s.Locate(s.Target(id, slot).Addr)
		}
	}
	for e := range s.Requests().All() {
		l, _ := s.Lookup(e.Seq)
		answers = append(answers, l.Request, l.Outcome, l.Winner, seqs(l.Attempts))
	}
	for e := range s.Calls().All() {
		answers = append(answers, s.Call(e.Seq))
	}
	s.Trace().Programs()
	return answers
}

func TestGoingBackGivesTheStateOfThatTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, growing := senseless(t), new(Trace)
		askEverything(end(growing))
		for seq, e := range whole.Events() {
			growing.Append(e)
			equal(t, "answers", askEverything(whole.At(seq).For(1)), askEverything(end(growing).For(1)))
		}
	})
}
