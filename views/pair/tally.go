package pair

import (
	"time"

	"ldtui/trace"
)

// tally is the running score of a run's current program.
type tally struct {
	of trace.State

	beforeMain, afterMain int // bindings
	unused                int // lazy slots that are still unbound

	relocating time.Duration
	// These leave out the time that the process waited for ldtui, which is known
	// only at those two moments.
	toMain, toExit time.Duration
}

// tally is kept, since it takes a pass over the objects.
func (s *side) tally() tally {
	if state := s.Timeline().State(); s.tallied.of != state {
		s.tallied = count(state)
	}
	return s.tallied
}

func count(s trace.State) tally {
	t := tally{of: s, beforeMain: s.Bindings().Len()}
	began := s.Trace().At(s.Process().Started).Event().Time
	for e, main := range trace.Each[*trace.Main](s.OfKind(trace.KindMain)) {
		t.beforeMain, t.toMain = s.Bindings().Index(e.Seq), max(e.Time-began-main.Held, 0)
	}
	t.afterMain = s.Bindings().Len() - t.beforeMain
	for e, exit := range trace.Each[*trace.Exit](s.OfKind(trace.KindExit)) {
		t.toExit = max(e.Time-began-exit.Held, 0)
	}
	for _, r := range trace.Each[*trace.Relocate](s.OfKind(trace.KindRelocate)) {
		t.relocating += r.Duration
		if len(r.Unbound) > 0 {
			bound, total := s.SlotCount(r.Object)
			t.unused += total - bound
		}
	}
	return t
}
