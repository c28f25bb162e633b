// Package ptrace runs a tree of processes under ptrace and reports when their
// threads reach hooks. It knows nothing about loaders.
//
// The kernel takes ptrace requests only from the thread that attached, so a
// [Tracer] and all that it hands out belong to one goroutine, which [Go]
// starts. Only [Tracer.Wake] is safe from elsewhere.
package ptrace

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Forever is a timeout for [Tracer.Next] that does not pass.
	Forever = time.Duration(1 << 62)
	// Backlog is one that takes only what the tracer has gathered already.
	Backlog = time.Duration(-1)

	// spinTime is how long the tracer polls before it sleeps. A loader at work
	// reaches hooks more often than this, and waking a sleeper costs more than
	// serving a hook.
	spinTime = 200 * time.Microsecond
	// napTime is how long it then sleeps without being woken for a hit whose
	// thread does not wait, so that such hits come in batches.
	napTime = 500 * time.Microsecond
	// dozeTime is how long it goes on to sleep in stretches that double.
	dozeTime = 20 * time.Millisecond

	// choreInterval is how often the tracer looks at what the kernel sends no
	// notice of.
	choreInterval = 10 * time.Millisecond
)

// Tracer follows a process and all that it starts.
type Tracer struct {
	threads   map[int]*Thread
	processes map[int]*Process
	byProbeID map[probeID]*Thread
	child     *Process // started by the tracer, until it is reaped
	memFiles  *memFiles

	ring      *ring
	hooks     []*Hook // by the index in a probe's tag
	lastToken uint32
	woken     atomic.Bool
	childNews chan os.Signal // nil until the first long sleep
	listener  sync.WaitGroup

	statuses  []status          // reaped and not yet handled
	unsorted  bool              // the ring may hold records older than a status
	ended     map[int]*Process  // reported as such, and not yet reaped
	strangers map[int]stranger  // stopped before their parent reported them
	halting   map[*Process]bool // being brought to a full stop
	ready     []Event           // to hand out before the held thread runs on
	held      *Thread           // stopped for the event last handed out
	parked    []*Thread         // stopped for an Attached event, or by Hit.WaitFor
	heldSince time.Time         // less the time frozen
	hit       Hit               // reused for every event
	thawedAt  time.Time
	frozenAt  time.Time // zero unless frozen
}

// New returns a tracer with no process yet.
func New() (*Tracer, error) {
	t := &Tracer{
		threads:   map[int]*Thread{},
		processes: map[int]*Process{},
		byProbeID: map[probeID]*Thread{},
		memFiles:  newMemFiles(),
		ended:     map[int]*Process{},
		strangers: map[int]stranger{},
		halting:   map[*Process]bool{},
	}
	var err error
	if t.ring, err = newRing(); err != nil {
		return nil, err
	}
	return t, nil
}

// Close frees the tracer, after which every probe passes through. Processes
// that were not released or killed first run on when the calling thread exits.
// [Tracer.Wake] must not be called afterwards.
func (t *Tracer) Close() {
	t.dismissStrangers(0)
	for _, p := range t.ended {
		p.reap()
	}
	t.ring.close()
	if t.childNews != nil {
		signal.Stop(t.childNews)
		close(t.childNews)
		t.listener.Wait()
	}
	t.ring.unmap()
}

// Wake makes the current or the next call of [Tracer.Next] return.
func (t *Tracer) Wake() {
	t.woken.Store(true)
	t.ring.wake()
}

// HoldAtEveryHook makes every hook wait, as if it had Wait set.
func (t *Tracer) HoldAtEveryHook() { t.ring.holdAtEveryHook() }

// Next lets the thread of the previous event run on, and returns the next
// event. It returns nil if there is none within the timeout, or after a call
// of [Tracer.Wake].
func (t *Tracer) Next(timeout time.Duration) Event {
	t.thaw()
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
		if timeout == Backlog || t.woken.Load() && t.woken.Swap(false) {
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
		switch {
		case idle >= timeout:
			return nil
		case idle < spinTime && t.ring.worthSpinning():
			t.ring.spin()
		case timeout < spinTime:
			return nil // the kernel cannot sleep so briefly
		case idle < napTime:
			t.sleep(napping, min(napTime, timeout-idle))
		case idle < dozeTime && t.childNews == nil:
			t.sleep(sleeping, min(idle, timeout-idle))
		default:
			t.listenForChildren()
			t.sleep(sleeping, timeout-idle)
		}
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
			thread.account(t.heldSince)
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
		if len(t.statuses) == 0 {
			return nil
		}
		if t.unsorted {
			t.unsorted = false
			t.ring.collect()
			continue
		}
		next := t.statuses[0]
		t.statuses = t.statuses[1:]
		t.handle(next)
	}
}

// poll gathers what the kernel and the ring have, and reports whether there was
// anything.
func (t *Tracer) poll() bool {
	reaped := t.reap(unix.WNOHANG)
	return t.ring.collect() || reaped
}

func (t *Tracer) sleep(depth uint32, limit time.Duration) {
	if len(t.strangers) > 0 || len(t.halting) > 0 {
		limit = min(limit, choreInterval)
	}
	t.ring.sleep(depth, limit, func() bool { return t.woken.Load() || t.poll() })
	t.dismissStrangers(strangerPatience)
	for process := range t.halting {
		t.settle(process)
	}
}

// listenForChildren makes a long sleep safe. The tracer sleeps on the ring, not in
// wait4, and SIGCHLD interrupts it. One that comes just before is missed, which a short
// sleep makes up for by ending. Catching them slows each stop, so a busy tracer does not.
func (t *Tracer) listenForChildren() {
	if t.childNews != nil {
		return
	}
	t.childNews = make(chan os.Signal, 1)
	signal.Notify(t.childNews, unix.SIGCHLD)
	t.listener.Go(func() {
		for range t.childNews {
			t.ring.wake()
		}
	})
}

// Freeze stops every thread until the next call of [Tracer.Next].
func (t *Tracer) Freeze() {
	if t.frozenAt.IsZero() {
		t.frozenAt = time.Now()
	}
	for _, thread := range t.threads {
		thread.interrupt()
	}
	// The kernel leaves the trap flag set when a tracer dies, which would kill
	// the thread. Resuming clears it, and the interrupt stops it again at once.
	if thread := t.held; thread != nil && thread.stop == atStep {
		thread.stepping, t.held = false, nil
		_ = request(unix.PTRACE_INTERRUPT, thread.ID, 0)
		t.resume(thread)
	}
	t.mendFrozenCalls()
}

// mendFrozenCalls sees to the calls that freezing has cut short, as the tracer may not live to thaw.
func (t *Tracer) mendFrozenCalls() {
	const patience = 5 * time.Millisecond // a thread that takes longer is in no call that can be cut
	for start := time.Now(); time.Since(start) < patience; {
		if t.reap(unix.WNOHANG) {
			start = time.Now()
		} else if !t.anyRunning() {
			break
		} else {
			time.Sleep(patience / 100)
		}
	}
	for _, s := range t.statuses {
		if th := t.threads[s.tid]; th != nil && s.event() == unix.PTRACE_EVENT_STOP {
			th.mendCall(s)
		}
	}
}

func (t *Tracer) anyRunning() bool {
	for _, th := range t.threads {
		if th.stop == running && !th.inVfork {
			return true
		}
	}
	return false
}

func (t *Tracer) thaw() {
	if !t.frozenAt.IsZero() {
		t.thawedAt = time.Now()
		t.heldSince = t.heldSince.Add(t.thawedAt.Sub(t.frozenAt))
		t.frozenAt = time.Time{}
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
