package rtld

import (
	"slices"
	"time"

	"ldtui/elf"
	"ldtui/trace"
)

// Queue holds events from when they are seen until the process is not waiting for the
// tracer. All that can wait until then does: naming the bindings, and every later stage.
type Queue struct {
	Clock
	out     func(Event)
	items   []queued
	first   int // the items before it have been handed out
	memory  explanation
	emitted time.Duration // the time of the last event
}

// queued is an event, a batch of bindings, or a release.
type queued struct {
	Event
	complete func() // fills in the slow parts of Data
	batch    *batch
	release  func() // lets go of something that the events before it need
}

// NewQueue returns a queue that hands its events to out, and starts its clock.
// A [trace.Bind] is only lent: whoever keeps one clones it.
func NewQueue(out func(Event)) *Queue { return &Queue{Clock: Clock{Began: time.Now()}, out: out} }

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
	switch {
	case item.release != nil:
		item.release()
	case item.batch != nil:
		item.batch.deliver(item.Event, &q.memory, q.out)
	default:
		if item.complete != nil {
			_ = elf.Guard(item.complete) // the batches that follow report the gap
		}
		q.out(item.Event)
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
		if item.release != nil {
			item.release()
		}
	}
	q.items, q.first = nil, 0
}

func (q *Queue) emit(data trace.Data) { q.enqueue(data, queued{}) }

func (q *Queue) gap(what, why string) { q.emit(&trace.Gap{What: what, Why: why}) }

func (q *Queue) enqueue(data trace.Data, item queued) {
	item.Event.Event, q.emitted = q.cursor, q.now()
	item.Data = data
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

// openBatch gives the newest item if that is a batch with room, from the process at hand.
func (q *Queue) openBatch() *batch {
	if n := len(q.items); n > 0 && q.items[n-1].PID == q.cursor.PID && q.items[n-1].batch != nil && !q.items[n-1].batch.full() {
		return q.items[n-1].batch
	}
	return nil
}

// callsWaiting counts the first calls in the newest item.
func (q *Queue) callsWaiting() int {
	if n := len(q.items); n > 0 && q.items[n-1].batch != nil {
		return len(q.items[n-1].batch.calls)
	}
	return 0
}
