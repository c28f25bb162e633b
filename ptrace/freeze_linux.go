package ptrace

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// holdClock says since when the current thread has waited for the tracer. Time frozen does not count.
type holdClock struct {
	since    time.Time
	thawedAt time.Time
	frozenAt time.Time // zero unless frozen
}

func (c *holdClock) start(at time.Time) {
	c.since = at
	if at.Before(c.thawedAt) {
		c.since = c.thawedAt
	}
}

func (c *holdClock) freeze() {
	if c.frozenAt.IsZero() {
		c.frozenAt = time.Now()
	}
}

func (c *holdClock) thaw() {
	if !c.frozenAt.IsZero() {
		c.thawedAt = time.Now()
		c.since, c.frozenAt = c.since.Add(c.thawedAt.Sub(c.frozenAt)), time.Time{}
	}
}

// Freeze stops every thread until the next call of [Tracer.Next].
func (t *Tracer) Freeze() {
	t.holdClock.freeze()
	for _, thread := range t.threads {
		thread.interrupt()
	}
	// The kernel leaves the trap flag set when a tracer dies, which would kill
	// the thread. Resuming clears it, and the interrupt stops it again at once.
	if thread := t.held; thread != nil && thread.stop == atStep {
		thread.stepping, t.held = false, nil
		thread.requestStop()
		t.resume(thread)
	}
	// Their calls are mended now, as the tracer may not live to thaw.
	t.reaper.awaitStops()
	for _, s := range slices.Clone(t.reaper.queue) {
		if th := t.threads[s.tid]; th != nil && th.stepInFlight && !th.stepping && s.Stopped() && s.StopSignal() == unix.SIGTRAP {
			th.abandonStep(s)
		}
	}
	for _, s := range t.reaper.queue {
		if th := t.threads[s.tid]; th != nil && s.event() == unix.PTRACE_EVENT_STOP {
			th.mendCall(s)
		}
	}
}

// abandonStep takes a thread whose step was cancelled, as in a call that blocks, from its
// queued stop to one at which neither the trap flag nor the step's SIGTRAP is left.
func (th *Thread) abandonStep(s status) {
	reaper := th.Process.tracer.reaper
	if s.event() != unix.PTRACE_EVENT_STOP && !s.isSignal() {
		return
	}
	reaper.queue = slices.DeleteFunc(reaper.queue, func(queued status) bool { return queued == s })
	var err error
	if !s.isSignal() && th.owesTrap() {
		th.run(unix.PTRACE_CONT, 0)
		if s, err = th.await(); err != nil {
			return
		}
	}
	info, _ := th.siginfo()
	if !s.isSignal() || s.StopSignal() == unix.SIGTRAP && info.code != breakpointCode && info.code != hardwareTrap {
		th.endStep()
		th.requestStop()
		th.run(unix.PTRACE_CONT, 0)
		if s, err = th.await(); err != nil {
			return
		}
	}
	th.stop = atEvent
	reaper.enqueue(s)
}
