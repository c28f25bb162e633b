package timeline

import (
	"context"
	"errors"
	"io"
	"time"

	"ldtui/trace"
)

// sliceOfWork is how long a search of past events may keep its caller waiting.
const sliceOfWork = 5 * time.Millisecond

// Match picks the events to stop at. In a live run it is called from another
// goroutine, before the event is in the trace: of the timeline it may use only
// [Timeline.Load] and [Timeline.Aliases].
type Match func(trace.Event) bool

// Never matches no event.
func Never(trace.Event) bool { return false }

// Landmark matches the events for which [trace.IsLandmark] holds.
func Landmark(e trace.Event) bool { return trace.IsLandmark(e.Data) }

// Or matches what either does. A nil other adds nothing.
func (m Match) Or(other Match) Match {
	return func(e trace.Event) bool { return other != nil && other(e) || m(e) }
}

// OfKind matches the events of one kind.
func OfKind(k trace.Kind) Match { return func(e trace.Event) bool { return e.Data.Kind() == k } }

// Result is how a move ended.
type Result struct {
	Found  bool // the cursor is on an event that matched
	Paused bool
	Err    error
}

// Direction is the way that a move goes, as the step from one seq to the next.
type Direction = int

// The directions.
const (
	Forwards  Direction = 1
	Backwards Direction = -1
)

// motion is a move in progress. It searches the recorded events, and then runs
// the process.
type motion struct {
	match Match
	next  int // the recorded event to try
	by    Direction
	drive drive // for going forwards
	// exact is for a drive that ends by itself. Without a match the cursor stays.
	exact bool

	running, paused bool
}

// Move starts a move to the next event that matches, or else to the end or the start.
// Like every move, it may be over on return; if not, [Timeline.Poll] carries it
// on. It does nothing while another is under way.
func (tl *Timeline) Move(by Direction, match Match) {
	tl.move(motion{match: match, by: by, drive: resume})
}

// Step starts a move to the next instruction: one that was recorded, or else a
// new one. The resolver is stepped over unless into is set.
func (tl *Timeline) Step(by Direction, into bool) {
	tid := tl.trace.At(tl.edge(Forwards)).Event().TID
	tl.move(motion{
		match: OfKind(trace.KindStep), by: by, exact: true,
		drive: func(ctx context.Context, p Process, on func(trace.Event) bool) error {
			return p.Step(ctx, tid, into, on)
		},
	})
}

// RunToCall starts a move to the next call through a slot of the current process,
// or to an event on the way that sooner matches.
func (tl *Timeline) RunToCall(by Direction, slot uint64, sooner Match) {
	pid := tl.State().Process().PID
	tl.move(motion{
		match: callThrough(tl.trace, slot).Or(sooner), by: by, exact: true,
		drive: func(ctx context.Context, p Process, on func(trace.Event) bool) error {
			return p.RunToCall(ctx, pid, slot, on)
		},
	})
}

// callThrough matches the first step of a call through a slot.
func callThrough(t *trace.Trace, slot uint64) Match {
	recorded := t.Events()
	through := func(e trace.Event) trace.StepRole {
		if step, ok := e.Data.(*trace.Step); ok && step.Slot == slot {
			return step.Role
		}
		return ""
	}
	return func(e trace.Event) bool {
		if e.Seq >= len(recorded) {
			return e.Data.Kind() == trace.KindStep
		}
		role := through(e)
		return (role == trace.StepStub || role == trace.StepGOTJump) &&
			(e.Seq == 0 || through(recorded[e.Seq-1]) != trace.StepStub)
	}
}

func (tl *Timeline) move(m motion) {
	if tl.Moving() {
		return
	}
	if match, only := m.match, tl.only; only != 0 {
		m.match = func(e trace.Event) bool { return e.PID == only && match(e) }
	}
	m.next = tl.cursor + m.by
	tl.motion = &m
	tl.search()
}

func (tl *Timeline) search() {
	m, events, start := tl.motion, tl.trace.Events(), time.Now()
	for ; m.next >= 0 && m.next < len(events); m.next += m.by {
		if m.match(events[m.next]) {
			tl.stop(m.next, Result{Found: true})
			return
		}
		if m.next%256 == 0 && time.Since(start) > sliceOfWork {
			m.next += m.by
			return
		}
	}
	switch {
	case m.by == Forwards && tl.Alive():
		m.running = true
		tl.runs++
		tl.session.run(m.drive, m.match)
	case m.exact:
		tl.stop(tl.cursor, Result{})
	default:
		tl.stop(tl.edge(m.by), Result{})
	}
}

// edge gives the last event in a direction, of the chosen process if there is one.
func (tl *Timeline) edge(by Direction) int {
	first, last := 0, tl.Head()
	if own := tl.Newest().For(tl.only).Events(); tl.only != 0 && own.Len() > 0 {
		first, last = own.Seq(0), own.Last()
	}
	if by == Backwards {
		return first
	}
	return last
}

func (tl *Timeline) stop(seq int, r Result) {
	tl.Seek(seq)
	tl.motion, tl.result = nil, r
}

// Moving reports whether a move is under way.
func (tl *Timeline) Moving() bool { return tl.motion != nil }

// Running reports whether the move under way is running the process.
func (tl *Timeline) Running() bool { return tl.Moving() && tl.motion.running }

// Searching gives the recorded event that the move under way has got to.
func (tl *Timeline) Searching() int { return tl.motion.next }

// Result tells how the last move ended.
func (tl *Timeline) Result() Result { return tl.result }

// Pause ends the move under way. A process stops a moment later.
func (tl *Timeline) Pause() {
	switch {
	case tl.Running():
		tl.motion.paused = true
		tl.session.pause()
	case tl.Moving():
		tl.stop(tl.cursor, Result{Paused: true})
	}
}

// News gives a channel that is closed when [Timeline.Poll] has something to do.
// Ask again after each Poll. Another goroutine may wait on it.
func (tl *Timeline) News() <-chan struct{} {
	if tl.Running() {
		return tl.session.news
	}
	ready := make(chan struct{})
	close(ready)
	return ready
}

// Poll carries a move on for a few milliseconds, without waiting for the process.
func (tl *Timeline) Poll() {
	if !tl.Running() {
		if tl.Moving() {
			tl.search()
		}
		return
	}
	// While another goroutine reads the trace, the events wait and the caller does not.
	if !tl.appending.TryLock() {
		return
	}
	defer tl.appending.Unlock()
	p := tl.session.collect()
	for _, e := range p.events {
		tl.trace.Append(e)
	}
	tl.Seek(tl.Head())
	if !p.stopped {
		return
	}
	if errors.Is(p.err, io.EOF) {
		tl.over, p.err = true, nil
	}
	if p.matched != trace.None {
		tl.stop(p.matched, Result{Found: true, Err: p.err})
	} else {
		tl.stop(tl.Head(), Result{Paused: tl.motion.paused && !tl.over, Err: p.err})
	}
}

// Finish waits for the move under way to end.
func (tl *Timeline) Finish() Result { return tl.FinishBy(nil) }

// FinishBy is [Timeline.Finish], and pauses the move if the deadline comes first.
func (tl *Timeline) FinishBy(deadline <-chan time.Time) Result {
	for tl.Moving() {
		select {
		case <-tl.News():
			tl.Poll()
		case <-deadline:
			tl.Pause()
		}
	}
	return tl.result
}
