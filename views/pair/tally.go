package pair

import (
	"time"

	"ldtui/trace"
)

// tally is the running score of a run's current program.
type tally struct {
	of trace.State

	beforeMain, afterMain int // bindings
	unused                int // slots that are still unbound
	unusedIn              map[trace.ObjectID]int

	relocating time.Duration
	// These leave out the time that the process waited for ldtui, which is known
	// only at those two moments.
	toMain, toExit time.Duration
}

func (s *side) tally() tally {
	s.tallied.moveTo(s.Timeline().State())
	return s.tallied
}

// moveTo makes the tally that of a state. Within one program it looks only at the
// events in between, since a run can load a plugin a hundred thousand times.
func (t *tally) moveTo(s trace.State) {
	from, later, sign := trace.None, s, 1
	switch {
	case t.unusedIn == nil || program(t.of) != program(s):
		*t = tally{unusedIn: map[trace.ObjectID]int{}}
	case s.Seq() < t.of.Seq():
		from, later, sign = s.Seq(), t.of, -1
	default:
		from = t.of.Seq()
	}
	touched := map[trace.ObjectID]bool{}
	for _, list := range []trace.List{later.OfKind(trace.KindRelocate), later.Bindings()} {
		for i := list.Index(from + 1); i < list.Len(); i++ {
			data := list.At(i).Data
			touched[trace.Subject(data)] = true
			if r, ok := data.(*trace.Relocate); ok {
				t.relocating += time.Duration(sign) * r.Duration
			}
		}
	}
	for id := range touched {
		bound, total := s.SlotCount(id)
		t.unused += total - bound - t.unusedIn[id]
		t.unusedIn[id] = total - bound
	}
	t.of = s
	t.splitAtMain()
}

// program identifies a process and the program that it runs.
func program(s trace.State) [2]int {
	return [2]int{s.Process().Started, s.OfKind(trace.KindExec).Last()}
}

func (t *tally) splitAtMain() {
	s := t.of
	began := s.Trace().At(s.Process().Started).Event().Time // the time before that is ldtui's launch
	t.beforeMain, t.toMain, t.toExit = s.Bindings().Len(), 0, 0
	for e, main := range trace.Each[*trace.Main](s.OfKind(trace.KindMain)) {
		t.beforeMain, t.toMain = s.Bindings().Index(e.Seq), max(e.Time-began-main.Held, 0)
	}
	t.afterMain = s.Bindings().Len() - t.beforeMain
	for e, exit := range trace.Each[*trace.Exit](s.OfKind(trace.KindExit)) {
		t.toExit = max(e.Time-began-exit.Held, 0)
	}
}
