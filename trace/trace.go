package trace

import "slices"

// None stands for the seq of something that has not happened.
const None = -1

// Trace is a run's events, with the index that answers questions about any
// moment of it. The zero value is an empty trace.
//
// Queries change nothing, so they may run together, but not with Append.
type Trace struct {
	Header Header
	// Incomplete says why the file's events end early. It is nil for a whole one.
	Incomplete error

	events    []Event
	notes     []note // one per event
	kinds     [1 << 8][]int32
	failures  []int32
	misses    []int32            // among them
	processes []*process         // in the order they appeared
	byPID     map[int][]*process // more than one when the kernel reused the pid
	objects   map[ObjectID]origin
	requests  []request
	frames    []frame

	extent  Extent
	excerpt *excerpt // nil if it holds every event of its run
}

// note is what the index worked out about one event.
type note struct {
	inside int32 // index in frames of the call that it happened in, or None
	// link is an index in requests for a request's events, in frames for the two
	// ends of a call, and in Relocate.Unbound for a lazy binding; or else None.
	link  int32
	phase Phase
}

// Append adds an event, and returns it with its Seq set.
func (t *Trace) Append(e Event) Event {
	if t.byPID == nil {
		t.byPID, t.objects = map[int][]*process{}, map[ObjectID]origin{}
	}
	if t.excerpt == nil {
		t.extent.add(1, e.PID, e.TID)
	}
	e.Seq = len(t.events)
	t.events = append(roomForOne(t.events), e)
	t.notes = append(roomForOne(t.notes), note{link: None})

	seq, kind := int32(e.Seq), e.Data.Kind()
	t.kinds[kind] = append(roomForOne(t.kinds[kind]), seq)
	if IsFailure(e.Data) {
		t.failures = append(t.failures, seq)
	}
	if IsMiss(e.Data) {
		t.misses = append(t.misses, seq)
	}

	p := t.indexProcess(e)
	space, th := p.space(), p.thread(e.TID)
	space.add(topic{ofKind, uint32(kind)}, e.Seq)
	t.indexRequest(e, space, th)
	t.indexCall(e, space, th)
	t.indexObject(e, space)
	t.indexSlot(e, space)
	indexMemory(e, space)
	t.indexPhase(e, p, th)
	if fork, ok := e.Data.(*Fork); ok {
		t.fork(e, fork, p, th)
	}
	return e
}

// roomForOne grows a full slice by doubling. Append grows a large one by only a
// quarter, which copies it several times as often.
func roomForOne[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s)+1)
}

// Len is the number of events.
func (t *Trace) Len() int { return len(t.events) }

// Events gives every event, indexed by Seq. The caller must not change them.
func (t *Trace) Events() []Event { return t.events }

// OfKind lists the events of one kind, in every process.
func (t *Trace) OfKind(k Kind) List { return t.list(t.kinds[k]) }

// Failures lists the events for which [IsFailure] holds.
func (t *Trace) Failures() List { return t.list(t.failures) }

// RootPID is the process that ldtui started or attached to; zero in an empty trace.
func (t *Trace) RootPID() int {
	if len(t.events) == 0 {
		return 0
	}
	return t.events[0].PID
}

// dataAt gives the data of an event, or nil when there is none of that type.
func dataAt[T Data](t *Trace, seq int) (data T) {
	if seq >= 0 && seq < len(t.events) {
		data, _ = t.events[seq].Data.(T)
	}
	return data
}
