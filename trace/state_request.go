package trace

// Outcome is how a request for a library stands.
type Outcome uint8

// The outcomes of a request.
const (
	Searching Outcome = iota
	Loaded
	Reused
	Failed
)

// Lookup is a request for a library, with its attempts as of the cursor.
type Lookup struct {
	Request
	Seq      int  // of its Request, or of a Reuse that needed no search
	Attempts List // its Search events
	Outcome  Outcome
	End      int      // seq of its Load or Reuse, or of the event that showed it had failed; or None
	Object   ObjectID // what met it
	Winner   *Search  // the attempt that found the file, or nil
}

type request struct {
	begin, end int
	found      int // seq of the last attempt that opened a library, or None
	outcome    Outcome
	attempts   []int32
}

func (t *Trace) indexRequest(e Event, space *addressSpace, th *thread) {
	switch d := e.Data.(type) {
	case *Request:
		t.endRequest(e, th, Failed)
		t.beginRequest(e, space, th)
	case *Search:
		if th.request != None {
			r := &t.requests[th.request]
			r.attempts = append(r.attempts, int32(e.Seq))
			if d.Result == ResultFound {
				r.found = e.Seq
			}
			t.notes[e.Seq].link = th.request
		}
	case *Load:
		t.endRequest(e, th, Loaded)
	case *Reuse:
		if th.request == None || dataAt[*Request](t, t.requests[th.request].begin).Name != d.Name {
			t.endRequest(e, th, Failed)
			t.beginRequest(e, space, th)
		}
		t.endRequest(e, th, Reused)
	case *Enter:
		th.interrupted, th.request = append(th.interrupted, th.request), None
	case *Dlopen, *Dlclose:
		t.endRequest(e, th, Failed)
		if n := len(th.interrupted); n > 0 {
			th.interrupted, th.request = th.interrupted[:n-1], th.interrupted[n-1]
		}
	case *Message, *Relocate, *Crash, *Exit, *Exec:
		t.endRequest(e, th, Failed)
	}
}

func (t *Trace) beginRequest(e Event, space *addressSpace, th *thread) {
	th.request = int32(len(t.requests))
	t.requests = append(t.requests, request{begin: e.Seq, end: None, found: None})
	t.notes[e.Seq].link = th.request
	space.add(topic{about: ofRequests}, e.Seq)
}

func (t *Trace) endRequest(e Event, th *thread, outcome Outcome) {
	if th.request == None {
		return
	}
	r := &t.requests[th.request]
	r.end, r.outcome = e.Seq, outcome
	if outcome != Failed {
		t.notes[e.Seq].link = th.request
	}
	th.request = None
}

// Requests lists the first event of each request so far. See [State.Lookup].
func (s State) Requests() List { return s.list(topic{about: ofRequests}) }

// Lookup describes the request that a Request, Search, Load or Reuse event is
// part of. So Lookup(object.Loaded) says how an object was found.
func (s State) Lookup(seq int) (Lookup, bool) {
	switch dataAt[Data](s.t, s.reached(seq)).(type) {
	case *Request, *Search, *Load, *Reuse:
		if i := s.t.notes[seq].link; i != None {
			return s.lookup(s.t.requests[i]), true
		}
	}
	return Lookup{Seq: None, End: None}, false
}

func (s State) lookup(r request) Lookup {
	l := Lookup{
		Seq:      r.begin,
		Attempts: s.t.list(upTo(r.attempts, s.limit)),
		End:      s.reached(r.end),
		Winner:   dataAt[*Search](s.t, s.reached(r.found)),
	}
	switch d := s.t.events[r.begin].Data.(type) {
	case *Request:
		l.Request = *d
	case *Reuse:
		l.Request = Request{Name: d.Name, By: d.By, Reason: d.Reason, Inferred: d.Inferred}
	}
	if l.End != None {
		l.Outcome = r.outcome
	}
	if l.Outcome == Loaded || l.Outcome == Reused {
		l.Object = Subject(s.t.events[r.end].Data)
	}
	return l
}
