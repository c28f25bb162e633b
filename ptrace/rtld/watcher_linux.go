// Package rtld turns what a tracer sees of the dynamic loaders in a process tree into
// trace events. It plants the hooks that it needs, and decides nothing about the run.
package rtld

import (
	"io/fs"
	"time"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/ptrace"
	"ldtui/ptrace/source"
	"ldtui/trace"
	"ldtui/trace/override"
)

// Options says how to watch.
type Options struct {
	Bind       string // "", "lazy" or "now"
	KeepArgs   bool
	Attached   bool // the process has to survive ldtui, so it gets no traps
	Snapshot   bool // plant nothing
	CountPages bool
	GuardExec  bool // ask for a hit before each exec

	Overrides []override.Override
	Dir       string // where their relative paths start
}

// Sources is what a later stage needs, besides an event, to see the files as its process does.
type Sources struct {
	Stack *source.Stack // of an event that has one
	File  *elf.File     // of a Load
	Stat  fs.FileInfo   // of that file, unless it is the system's or its path leads elsewhere
	Root  search.Root   // of an Exec; it lasts until the program and its forks have ended
}

// Watcher has a method for each kind of tracer event. It belongs to the tracer's thread.
type Watcher struct {
	run     *run
	images  map[*ptrace.Process]*image
	threads map[*ptrace.Thread]*thread
}

// run is what all processes share.
type run struct {
	Options
	*Queue
	rules          rules
	files          *fileCache
	pins           map[rootID]*pinnedRoot
	slots          slotReader
	watchedSymbols func(string) bool // of a write breakpoint, or nil
	watchRequests  int               // how often they have been set
	unwinder       unwinder
	lastObject     trace.ObjectID
	mapping        bool
	overdue        bool
}

// NewWatcher returns a watcher that adds its events to a queue.
func NewWatcher(o Options, events *Queue) *Watcher {
	return &Watcher{
		run: &run{
			Options: o, Queue: events, rules: newRules(o.Overrides, o.Dir), files: newFileCache(), pins: map[rootID]*pinnedRoot{},
		},
		images: map[*ptrace.Process]*image{}, threads: map[*ptrace.Thread]*thread{},
	}
}

// Mapping reports whether a loader has mapped an object and relocated none since. It is
// likely to wait for the tracer again at once.
func (w *Watcher) Mapping() bool { return w.run.mapping }

// Close lets go of every file, and drops the events that were not handed out.
func (w *Watcher) Close() {
	w.run.discard()
	for th := range w.threads {
		w.forget(th.Process)
	}
	for p := range w.images {
		w.forget(p)
	}
}

// enter makes a thread the subject of the next events.
func (w *Watcher) enter(when time.Time, th *ptrace.Thread) *thread {
	w.run.at(when, th.Process.PID, th.ID)
	if w.threads[th] == nil {
		w.threads[th] = newThread(th, w.images[th.Process], w.run)
	}
	return w.threads[th]
}

// Hit takes a thread that has reached a hook.
func (w *Watcher) Hit(h *ptrace.Hit) {
	if t := w.enter(h.Time, h.Thread); t.image != nil && (!h.Hook.Gated || t.inLoader() || t.stderr.open) {
		t.writes.poll()
		t.dispatch(h)
		t.writes.arm()
		t.lastHit, t.lastStack = t.mark(), nil
		t.settleFiles()
	}
}
