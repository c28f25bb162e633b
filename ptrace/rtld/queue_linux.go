package rtld

import (
	"slices"
	"time"

	"ldtui/trace"
)

// Queue holds events from when they are seen until the process is not waiting for the
// tracer. All that can wait until then does: naming the bindings, and every later stage.
type Queue struct {
	Clock
	out     func(trace.Event, Sources)
	items   []queued
	first   int // the items before it have been handed out
	memory  explanation
	emitted time.Duration // the time of the last event
}

// queued is an event, or else a batch of bindings or some work that has to wait for the events before it.
type queued struct {
	trace.Event
	with any // *Sources, *batch, func() or nil
}

// NewQueue returns a queue that hands its events to out, and starts its clock.
func NewQueue(out func(trace.Event, Sources)) *Queue {
	return &Queue{Clock: Clock{Began: time.Now()}, out: out}
}

// Add adds an event that happens now, and that no hook tells of.
func (q *Queue) Add(pid int, data trace.Data) {
	q.at(time.Now(), pid, pid)
	q.emit(data)
}

// Len counts the items that wait.
func (q *Queue) Len() int { return len(q.items) - q.first }

// Deliver hands out the oldest item.
func (q *Queue) Deliver() {
	item := q.items[q.first]
	q.items[q.first] = queued{}
	q.first++
	if q.first >= q.Len() {
		q.items, q.first = slices.Delete(q.items, 0, q.first), 0
	}
	switch with := item.with.(type) {
	case func():
		with()
	case *batch:
		item.Data = with.data(&q.memory)
		if item.Data != nil {
			q.out(item.Event, Sources{})
		}
	case *Sources:
		q.out(item.Event, *with)
	default:
		q.out(item.Event, Sources{})
	}
}

// Flush hands out everything.
func (q *Queue) Flush() {
	for q.Len() > 0 {
		q.Deliver()
	}
}

func (q *Queue) discard() {
	for _, item := range q.items {
		if work, ok := item.with.(func()); ok {
			work()
		}
	}
	q.items, q.first = nil, 0
}

func (q *Queue) emit(data trace.Data) { q.enqueue(data, nil) }

func (q *Queue) gap(what, why string) { q.emit(&trace.Gap{What: what, Why: why}) }

// later does some work once the events so far have been handed out, or dropped.
func (q *Queue) later(work func()) { q.enqueue(nil, work) }

func (q *Queue) enqueue(data trace.Data, with any) {
	item := queued{q.cursor, with}
	item.Data, q.emitted = data, q.now()
	if len(q.items) == cap(q.items) { // append would grow a long one by only a quarter
		q.items = slices.Grow(q.items, len(q.items))
	}
	q.items = append(q.items, item)
}

// backdate dates what emit emits earlier than now, but after every other event.
func (q *Queue) backdate(by time.Duration, emit func()) {
	now := q.now()
	q.cursor.Time = max(q.emitted, now-by)
	emit()
	q.cursor.Time = now
}

// newestBatch gives the newest item if that is a batch, from the process at hand.
func (q *Queue) newestBatch() (b *batch) {
	if n := len(q.items); n > 0 && q.items[n-1].PID == q.cursor.PID {
		b, _ = q.items[n-1].with.(*batch)
	}
	return b
}
