package rtld

import (
	"strings"

	"ldtui/elf"
	"ldtui/trace"
)

// Events are queued as they are seen, and handed out when the process is not
// waiting for the tracer. All that can wait until then does: naming the bindings,
// gathering evidence, and whatever the caller does with an event.

// queued is an event, or a batch of bindings, that has not been handed out yet.
type queued struct {
	trace.Event
	file  *elf.File   // of a Load
	root  *pinnedRoot // of an Exec, when the process has a root folder of its own
	lazy  *object     // of a Relocate whose unbound slots are yet to be listed
	batch *slotBatch  // in place of Data
	calls *callBatch  // the same
}

func (w *watcher) emit(data trace.Data) { w.enqueue(data, queued{}) }

func (w *watcher) enqueue(data trace.Data, item queued) {
	item.Event, w.emitted = w.cursor, w.cursor.Time
	item.Data = data
	w.queue.push(item)
}

// backdate dates what emit emits to when the thread went on from its last hook,
// which is when the work that this hook ends began.
func (w *watcher) backdate(t *thread, emit func()) {
	now := w.now()
	w.cursor.Time = max(w.emitted, now-w.since(t, t.lastHit))
	emit()
	w.cursor.Time = now
}

func (w *watcher) gap(what, why string) { w.emit(&trace.Gap{What: what, Why: why}) }

// deliver hands out the next item of the queue.
func (w *watcher) deliver() {
	next := w.queue.pop()
	switch {
	case next.batch != nil:
		w.deliverBatch(next.Event, next.batch)
		return
	case next.calls != nil:
		w.deliverCalls(next.Event, next.calls)
		return
	case next.lazy != nil:
		next.Data.(*trace.Relocate).Unbound = w.unboundSlots(next.lazy)
	}
	w.enterRoot(&next)
	defer w.passRoot(next.PID, next.Data)
	w.stop = w.on(next.Event) || w.stop
	for _, next.Data = range w.evidence.Observe(next.Event, next.file) {
		w.stop = w.on(next.Event) || w.stop
	}
}

func (w *watcher) deliverAll() {
	for w.queue.len() > 0 {
		w.deliver()
	}
}

// deliverBind hands out w.bind, whose names point into a file.
func (w *watcher) deliverBind(e trace.Event) {
	bind := &w.bind
	if !w.Borrow {
		bind = new(w.bind)
		bind.Symbol, bind.Version = w.keep(bind.Symbol), w.keep(bind.Version)
		if bind.Caller != nil {
			bind.Caller = new(*bind.Caller)
			bind.Caller.Function = w.keep(bind.Caller.Function)
		}
	}
	e.Data = bind
	w.stop = w.on(e) || w.stop
}

// emitBind hands out w.bind at once, and so first all that came before it.
func (w *watcher) emitBind() {
	if w.queue.len() > 0 {
		bind := w.bind
		w.deliverAll()
		w.bind = bind
	}
	w.emitted = w.cursor.Time
	w.deliverBind(w.cursor)
}

// keep copies a name out of a file that could be overwritten, if the caller is
// going to keep it.
func (w *watcher) keep(name string) string {
	if w.Borrow {
		return name
	}
	return strings.Clone(name)
}

type queue struct {
	items []queued
	head  int
	none  queued
}

func (q *queue) len() int         { return len(q.items) - q.head }
func (q *queue) push(item queued) { q.items = append(q.items, item) }

// newest returns the last item, or an empty one.
func (q *queue) newest() *queued {
	if q.len() == 0 {
		return &q.none
	}
	return &q.items[len(q.items)-1]
}

func (q *queue) pop() queued {
	item := q.items[q.head]
	if q.head++; q.head == len(q.items) || q.head >= maxQueued && q.head >= q.len() {
		q.items, q.head = q.items[:copy(q.items, q.items[q.head:])], 0
	}
	return item
}

// spares keeps used values, whose memory is cheaper than fresh pages.
type spares[T any] []*T

func (s *spares[T]) take() (value *T) {
	if n := len(*s); n > 0 {
		value, *s = (*s)[n-1], (*s)[:n-1]
		return value
	}
	return new(T)
}

func (s *spares[T]) put(value *T) { *s = append(*s, value) }
