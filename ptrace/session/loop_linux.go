package session

import (
	"io"
	"time"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/evidence"
	"ldtui/ptrace/rtld"
	"ldtui/ptrace/source"
	"ldtui/trace"
)

const (
	// mappingDelay is how long a loader that is mapping libraries has to be quiet before queued
	// events go out. It waits for ldtui at each file, and a large one's evidence is slow.
	mappingDelay = 100 * time.Microsecond
	// deliveryTime is how long events go out between two looks at the process, each a system call.
	deliveryTime = 5 * time.Microsecond
	idleDelay    = 100 * time.Millisecond
	maxQueued    = 1 << 12
)

// loop passes the tracer's events to the parts of a session, and decides when trace events
// go out. It belongs to the tracer's thread.
type loop struct {
	Options
	tracer   *ptrace.Tracer
	watcher  *rtld.Watcher
	queue    *rtld.Queue
	lines    *source.Stage
	stepper  stepper
	releaser releaser
	root     root

	failed  bool // ldtui has, and the recorded program should not pay for that
	killing bool
	done    bool

	on   func(trace.Event) (stop bool)
	stop bool
}

func newLoop(o Options, tracer *ptrace.Tracer) *loop {
	l := &loop{Options: o, tracer: tracer}
	gatherer, attached := evidence.New(), o.PID != 0
	l.lines = source.New(func(e trace.Event) { l.stop = l.on(e) || l.stop }, tracer.Wake)
	l.queue = rtld.NewQueue(func(e trace.Event, from rtld.Sources) {
		gatherer.Pass(evidence.Event{Event: e, File: from.File, Stat: from.Stat, Root: from.Root}, func(next trace.Event) {
			l.lines.Pass(next, from.Stack)
			from.Stack = nil // the rest is evidence
		})
	})
	l.watcher = rtld.NewWatcher(rtld.Options{
		Bind: o.Bind, KeepArgs: o.KeepArgs, Attached: attached, Snapshot: o.Snapshot,
		CountPages: o.Live, GuardExec: !privileged(), Overrides: o.Overrides, Dir: o.Dir,
	}, l.queue)
	l.root = root{Options: &l.Options, tracer: tracer, queue: l.queue}
	l.stepper = stepper{tracer: tracer, watcher: l.watcher, attached: attached}
	l.releaser = releaser{tracer: tracer, watcher: l.watcher, attached: attached, reasons: map[*ptrace.Process]string{}}
	if o.Live {
		tracer.HoldAtEveryHook()
	}
	return l
}

// run lets the process run until it has to be held, or the run is over. It asks hold before each event.
func (l *loop) run(on func(trace.Event) bool, prepare func() error, hold func() bool) error {
	l.on, l.stop = on, false
	l.queue.Resume()
	err := prepare()
	// A library that is overwritten in place costs the event at hand.
	for err == nil && elf.Guard(func() { err = l.pump(hold) }) != nil {
		l.queue.Add(l.root.pid, &trace.Gap{What: "some events", Why: "a library was overwritten while it was loaded"})
	}
	l.stepper.end()
	l.tracer.Freeze()
	l.queue.Pause()
	return err
}

func (l *loop) pump(hold func() bool) error {
	for patience := mappingDelay; ; {
		paused := hold()
		l.stop = paused || l.stop
		drain := l.watcher.Overdue() || l.Live || l.done || l.stop
		if drain || l.queue.Len() >= maxQueued {
			l.queue.Flush()
		}
		if drain || l.stop {
			l.lines.Flush()
			l.queue.Flush() // of the files that it has released
		}
		switch {
		case l.done:
			return io.EOF
		case l.stop:
			if l.Live {
				l.watcher.CheckSlots(paused)
				l.queue.Flush()
			}
			return nil
		}
		switch event := l.tracer.Next(patience); {
		case event != nil:
			l.handle(event)
			patience = ptrace.Backlog
			if l.watcher.Mapping() {
				patience = mappingDelay
			}
		case l.queue.Len() > 0:
			for start := time.Now(); l.queue.Len() > 0 && time.Since(start) < deliveryTime; {
				l.queue.Deliver()
			}
			patience = 0
		case l.lines.Deliver():
			patience = 0
		case patience < idleDelay:
			patience = idleDelay
		default:
			patience = ptrace.Forever
			if l.Idle != nil {
				l.Idle()
			}
		}
	}
}

func (l *loop) handle(event ptrace.Event) {
	switch e := event.(type) {
	case *ptrace.Hit:
		l.watcher.Hit(e)
		l.releaser.hit(e)
	case ptrace.Exec:
		l.root.starting = ""
		l.watcher.Exec(e)
	case ptrace.Attached:
		l.watcher.Attached(e)
		if l.Snapshot {
			l.releaser.releaseAll("only a snapshot was asked for")
		}
	case ptrace.Fork:
		l.watcher.Fork(e)
		if l.killing {
			l.kill()
		}
	case ptrace.Signal:
		l.root.relayOf(e.Process).Delivered(e)
		if l.watcher.Signal(e) && e.Fault && e.Process.IsInit() {
			l.releaser.release(e.Process, "it is PID 1 of its namespace, which cannot die of a fault while it is traced")
		}
	case ptrace.JobControl:
		l.root.relayOf(e.Thread.Process).Suspended(e.Asleep)
	case ptrace.Wrote:
		l.watcher.Wrote(e)
	case ptrace.Exiting:
		l.watcher.Exiting(e)
	case ptrace.ThreadExit:
		l.watcher.ThreadExit(e, l.root.relay.Interrupted())
	case ptrace.Exit:
		l.exit(e)
	case ptrace.Released:
		l.root.relayOf(e.Process).Released()
		if e.Lost != nil {
			l.releaser.release(e.Process, e.Lost.Error())
		}
		l.watcher.Released(e.Process, l.releaser.forget(e.Process))
	case ptrace.Done:
		l.done = true
	}
	l.stop = l.stepper.observe(event) || l.stop
}

func (l *loop) exit(e ptrace.Exit) {
	isRoot := e.Process.PID == l.root.pid
	if isRoot {
		l.root.ended(e.Status)
	}
	l.watcher.Exit(e)
	l.releaser.forget(e.Process)
	if isRoot && !l.WaitChildren {
		l.releaser.releaseAll("it outlived the program")
	}
}

func (l *loop) kill() {
	l.killing = true
	l.tracer.SendKill()
}

func (l *loop) close() {
	l.root.relay.Stop()
	if l.PID != 0 || l.failed {
		l.tracer.ReleaseAll()
		for l.tracer.Next(ptrace.Forever) != (ptrace.Done{}) {
			continue
		}
	} else {
		l.tracer.Kill()
	}
	l.lines.Close()
	l.tracer.Close()
	l.watcher.Close()
}
