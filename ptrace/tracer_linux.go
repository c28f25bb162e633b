// Package ptrace runs a tree of processes under ptrace and reports when their
// threads reach hooks. It knows nothing about loaders.
//
// The kernel takes ptrace requests only from the thread that attached, so a
// [Tracer] and all that it hands out belong to one goroutine, which [Go]
// starts. Only [Tracer.Wake] is safe from elsewhere.
package ptrace

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Forever is a timeout for [Tracer.Next] that does not pass.
	Forever = time.Duration(1 << 62)
	// Backlog is one that takes only what the tracer has gathered already.
	Backlog = time.Duration(-1)

	// choreInterval is how often the tracer looks at what the kernel sends no
	// notice of.
	choreInterval = 10 * time.Millisecond
)

// Tracer follows a process and all that it starts.
type Tracer struct {
	threads   map[int]*Thread
	processes map[int]*Process
	child     *Process // started by the tracer, until it is reaped
	memFiles  *memFiles

	ring   *ring
	names  probeNames
	reaper *reaper
	idler  idler

	halting   map[*Process]bool // being brought to a full stop
	ready     []Event           // to hand out before the held thread runs on
	held      *Thread           // stopped for the event last handed out
	parked    []*Thread         // stopped for an Attached event, or by Hit.WaitFor
	hit       Hit               // reused for every event
	holdClock holdClock
}

// New returns a tracer with no process yet.
func New() (*Tracer, error) {
	ring, err := newRing()
	if err != nil {
		return nil, err
	}
	threads := map[int]*Thread{}
	return &Tracer{
		threads: threads, processes: map[int]*Process{}, halting: map[*Process]bool{}, memFiles: newMemFiles(),
		ring: ring, names: probeNames{threads: map[probeID]*Thread{}}, reaper: newReaper(threads), idler: idler{ring: ring},
	}, nil
}

// Close frees the tracer, after which every probe passes through. Processes
// that were not released or killed first run on when the calling thread exits.
// [Tracer.Wake] must not be called afterwards.
func (t *Tracer) Close() {
	t.reaper.close()
	t.ring.close()
	t.idler.stopListening()
	t.ring.unmap()
}

// Wake makes the current or the next call of [Tracer.Next] return.
func (t *Tracer) Wake() { t.idler.wake() }

// HoldAtEveryHook makes every hook wait, as if it had Wait set.
func (t *Tracer) HoldAtEveryHook() { t.ring.holdAtEveryHook() }

// Next lets the thread of the previous event run on, and returns the next
// event. It returns nil if there is none within the timeout, or after a call
// of [Tracer.Wake].
func (t *Tracer) Next(timeout time.Duration) Event {
	t.holdClock.thaw()
	t.finishHit()
	var idleSince time.Time
	for {
		event := t.pending()
		if hit, ok := event.(*Hit); ok && !hit.Thread.Process.Space.reachable() {
			t.finishHit()
			continue
		}
		if event != nil {
			return event
		}
		if timeout == Backlog || t.idler.takeWake() {
			return nil
		}
		if t.poll() {
			idleSince = time.Time{}
			continue
		}
		if len(t.threads) == 0 && t.child == nil {
			return Done{}
		}
		if idleSince.IsZero() {
			idleSince = time.Now()
		}
		idle := time.Since(idleSince)
		if idle >= timeout || timeout < spinTime && !t.ring.worthSpinning() { // the kernel cannot sleep so briefly
			return nil
		}
		t.pause(idle, timeout-idle)
	}
}

// pending returns the next event that needs no news from the kernel. A thread's
// records come before its stop, because it wrote them first.
func (t *Tracer) pending() Event {
	for {
		if len(t.ready) > 0 {
			event := t.ready[0]
			t.ready = t.ready[1:]
			return event
		}
		if thread := t.held; thread != nil {
			t.held = nil
			thread.account(t.holdClock.since)
			t.resume(thread)
			continue
		}
		for _, thread := range t.parked {
			t.resume(thread)
		}
		t.parked = nil
		if t.nextHit() {
			return &t.hit
		}
		switch r := t.reaper; {
		case len(r.queue) == 0:
			return nil
		case r.fresh: // the ring may hold records older than that
			r.fresh = false
			t.ring.collect()
		default:
			next := r.queue[0]
			r.queue = r.queue[1:]
			t.handle(next)
		}
	}
}

// poll gathers what the kernel and the ring have, and reports whether there was
// anything.
func (t *Tracer) poll() bool {
	reaped := t.reaper.poll()
	return t.ring.collect() || reaped
}

func (t *Tracer) pause(idle, limit time.Duration) {
	if len(t.reaper.earlyStops) > 0 || len(t.halting) > 0 {
		limit = min(limit, choreInterval)
	}
	if !t.idler.pause(idle, limit, t.poll) {
		return
	}
	t.reaper.detachUnclaimed(earlyStopPatience)
	for process := range t.halting {
		t.settle(process)
	}
}

// SendKill sends SIGKILL to every traced process. One that is forking just then can leave a child.
func (t *Tracer) SendKill() {
	if t.child != nil && unix.Kill(t.child.PID, unix.SIGKILL) != nil {
		t.child = nil // a set-user-ID program may be beyond reach
	}
	for pid := range t.processes {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

// Kill ends every traced process and waits until they are gone.
func (t *Tracer) Kill() {
	for {
		t.SendKill()
		for {
			event := t.Next(Forever)
			if _, done := event.(Done); done {
				return
			}
			if _, forked := event.(Fork); forked {
				break
			}
		}
	}
}
