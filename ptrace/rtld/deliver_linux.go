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
	file      *elf.File   // of a Load
	root      *pinnedRoot // of an Exec, when the process has a root folder of its own
	relocated *object     // of a Relocate
	batch     *batch      // in place of Data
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
		next.batch.explain(&w.explanation)
		w.deliverBatch(next, &w.explanation)
		return
	case next.relocated != nil:
		w.describePLT(next.Data.(*trace.Relocate), next.relocated)
	}
	w.enterRoot(&next)
	defer w.passRoot(next.PID, next.Data)
	w.stop = w.on(next.Event) || w.stop
	for _, next.Data = range w.evidence.Observe(next.Event, next.file) {
		w.stop = w.on(next.Event) || w.stop
	}
}

// deliverAll empties the queue. The process waits for that or has ended, so a long
// queue's batches are explained ahead on the processor that it leaves idle.
func (w *watcher) deliverAll() {
	const long, ahead = 32, 6
	var explained, spare chan *explanation
	if batches := w.queue.batches(); len(batches) >= long {
		explained, spare = make(chan *explanation, ahead), make(chan *explanation, ahead)
		go explainAhead(batches, spare, explained)
		for range ahead {
			spare <- new(explanation)
		}
		defer func() { // even on a fault, nothing may change while it reads
			close(spare)
			for range explained {
				continue
			}
		}()
	}
	for w.queue.len() > 0 {
		if explained == nil || w.queue.oldest().batch == nil {
			w.deliver()
			continue
		}
		x := <-explained
		w.deliverBatch(w.queue.pop(), x)
		spare <- x
	}
}

func explainAhead(batches []*batch, spare <-chan *explanation, explained chan<- *explanation) {
	defer close(explained)
	for _, b := range batches {
		x, ok := <-spare
		if !ok {
			return
		}
		x.err = elf.Guard(func() { b.explain(x) })
		explained <- x
	}
}

func (w *watcher) deliverBatch(item queued, x *explanation) {
	if x.err != nil {
		w.lostToOverwrite()
	}
	for i := range x.binds {
		if calls := item.batch.calls; len(calls) > 0 {
			item.Time, item.TID = calls[i].time, calls[i].tid
		}
		if item.Data = &x.binds[i]; !w.Borrow {
			item.Data = ownCopy(x.binds[i])
		}
		w.stop = w.on(item.Event) || w.stop
	}
	w.spareBatches.put(item.batch)
}

func (w *watcher) lostToOverwrite() {
	w.gap("some events", "a library was overwritten while it was loaded")
}

// ownCopy copies a binding's names out of their files.
func ownCopy(bind trace.Bind) *trace.Bind {
	bind.Symbol, bind.Version = strings.Clone(bind.Symbol), strings.Clone(bind.Version)
	if bind.Caller != nil {
		bind.Caller = new(*bind.Caller)
		bind.Caller.Function = strings.Clone(bind.Caller.Function)
	}
	return &bind
}

// keep copies a name out of a file that could be overwritten, if the caller is
// going to keep it.
func (w *watcher) keep(name string) string {
	if w.Borrow {
		return name
	}
	return strings.Clone(name)
}
