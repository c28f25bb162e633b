package ptrace

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// reaper takes the statuses of threads from the kernel, and queues them until they are handled.
type reaper struct {
	threads    map[int]*Thread // the tracer's
	queue      []status
	fresh      bool             // one has been queued since this was cleared
	ended      map[int]*Process // reported as such, and not yet reaped
	earlyStops map[int]earlyStop
}

// earlyStop is the first stop of a new thread, if it came before its parent's event.
type earlyStop struct {
	status
	since time.Time
}

// earlyStopPatience is how long it waits for that event, which never comes if the parent was killed inside fork.
const earlyStopPatience = 2 * time.Second

func newReaper(threads map[int]*Thread) *reaper {
	return &reaper{threads: threads, ended: map[int]*Process{}, earlyStops: map[int]earlyStop{}}
}

func (r *reaper) close() {
	r.detachUnclaimed(0)
	for _, p := range r.ended {
		r.reap(p)
	}
}

// wait returns the next status. Two kinds are left with the kernel until they are handled or
// hide another. Taking that of a signal would make the kernel drop the signal if the tracer
// died. Taking that of a process's end tells its parent, which may unmount its files at once.
// SIGTRAP is taken, being mostly the tracer's own.
func (r *reaper) wait(flags int) (status, bool) {
	for {
		seen, err := peek(flags)
		if err != nil { // before Linux 4.7, waitid refuses these flags
			return wait4(-1, flags)
		}
		if seen.tid == 0 {
			return seen, false
		}
		th, ended := r.threads[seen.tid], r.ended[seen.tid]
		left := th != nil && seen.isSignal() && seen.StopSignal() != unix.SIGTRAP
		switch {
		case !seen.Stopped() && ended != nil:
			r.reap(ended)
			continue
		case !seen.Stopped() && th != nil && th.ID == th.Process.PID:
			r.ended[th.ID] = th.Process
			return seen, true
		case left && th.stop == running:
			return seen, true
		}
		switch s, ok := wait4(seen.tid, unix.WNOHANG); {
		case ok && th != nil && th.guard.phase > guardDue && s.StopSignal() == syscallStop:
			th.passGuard()
		case ok && (!left || s != seen):
			return s, true
		}
	}
}

// reap hands a process that has ended over to its parent, which SIGCHLD then wakes.
func (r *reaper) reap(p *Process) {
	// The parent's call began after the fork, so a short life cannot make it much late.
	const shortLife = 10 * time.Millisecond
	if p.parent != nil && r.threads[p.parent.ID] == p.parent && (losesFirstArg || time.Since(p.born) > shortLife) {
		p.parent.observeSleep()
	}
	wait4(p.PID, unix.WNOHANG)
	delete(r.ended, p.PID)
}

// waitSoon waits for a thread that has only a few instructions to run. With spin it polls
// at first, as waking from a sleep takes longer than they do.
func (r *reaper) waitSoon(spin bool) (status, bool) {
	for start := time.Now(); spin && time.Since(start) < spinTime/2; {
		if s, ok := r.wait(unix.WNOHANG); ok {
			return s, true
		}
	}
	return r.wait(0)
}

// poll queues one status, if there is one.
func (r *reaper) poll() bool {
	s, ok := r.wait(unix.WNOHANG)
	if ok {
		r.enqueue(s)
	}
	return ok
}

// awaitStops queues the stop of each thread that has been interrupted, unless that is slow to come.
func (r *reaper) awaitStops() {
	const patience = 5 * time.Millisecond
	for start := time.Now(); time.Since(start) < patience; {
		switch {
		case r.poll():
			start = time.Now()
		case r.anyRunning():
			time.Sleep(patience / 100)
		default:
			return
		}
	}
}

func (r *reaper) anyRunning() bool {
	for _, th := range r.threads {
		if th.stop == running && !th.inVfork {
			return true
		}
	}
	return false
}

func (r *reaper) enqueue(s status) {
	if th := r.threads[s.tid]; th != nil {
		// A second status means that the thread was killed in its stop, and
		// after an exec its ID names another thread.
		if th.stop == reaped {
			r.queue = slices.DeleteFunc(r.queue, func(old status) bool { return old.tid == s.tid && old.Stopped() })
		}
		th.stop = reaped
	}
	r.queue, r.fresh = append(r.queue, s), true
}

// setAside takes the status of a thread that is not known yet.
func (r *reaper) setAside(s status) {
	if s.Stopped() {
		r.earlyStops[s.tid] = earlyStop{s, time.Now()}
	} else {
		delete(r.earlyStops, s.tid)
	}
}

// claim queues the first stop of a thread that is known now, if that came early.
func (r *reaper) claim(tid int) {
	if n, ok := r.earlyStops[tid]; ok {
		delete(r.earlyStops, tid)
		r.enqueue(n.status)
	}
}

func (r *reaper) detachUnclaimed(patience time.Duration) {
	for tid, n := range r.earlyStops {
		if len(r.queue) == 0 && time.Since(n.since) >= patience {
			_ = request(unix.PTRACE_DETACH, tid, 0)
			delete(r.earlyStops, tid)
		}
	}
}
