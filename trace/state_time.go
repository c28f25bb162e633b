package trace

import "time"

// Times are what an object has cost so far. No time counts for two objects.
type Times struct {
	Search, Map, Relocate, Init time.Duration
}

// Total is the time that it took to make the object ready.
func (t Times) Total() time.Duration { return t.Search + t.Map + t.Relocate + t.Init }

func (t *Trace) between(from, to int) time.Duration { return t.events[to].Time - t.events[from].Time }

// RoutineTime gives the time of the routine that returns at seq, less that of its
// dlopen calls, which belongs to what they loaded.
func (s State) RoutineTime(seq int) time.Duration {
	took, call, opens := dataAt[*Return](s.t, seq).Duration, s.Call(seq), s.OfKind(KindDlopen)
	for i, end := opens.Index(call.Begin), opens.Index(seq); i < end; i++ {
		if e := opens.At(i); s.t.Inside(e.Seq) == call.Begin {
			took -= e.Data.(*Dlopen).Duration
		}
	}
	return max(took, 0)
}
