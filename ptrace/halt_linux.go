package ptrace

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// Code can be patched or restored only while no thread runs it. Attaching and
// releasing therefore halt a process first: each thread is parked as it stops,
// and the work is done when the last one has.

// Release restores the process's code and lets it run untraced. A [Released]
// event says when that is done. The thread of the current hit runs no further
// until then.
func (p *Process) Release() {
	t := p.tracer
	if p.leaving || t.processes[p.PID] != p {
		return
	}
	p.leaving, t.halting[p] = true, true
	for _, th := range p.threads {
		th.stepping = false
		if t.hit.record != nil && t.hit.Thread == th {
			th.halt()
		}
		th.interrupt()
	}
}

// ReleaseAll releases every process, and stops waiting for one that was
// released before.
func (t *Tracer) ReleaseAll() {
	t.child = nil
	for _, p := range t.processes {
		p.Release()
	}
}

// WaitFor keeps the hit's thread in its probe or trap until p has been released.
func (h *Hit) WaitFor(p *Process) {
	switch t := p.tracer; {
	case !t.halting[p]:
	case h.record != nil:
		p.waiting, h.record = append(p.waiting, h.record), nil
	case t.held == h.Thread:
		p.stalled, t.held = append(p.stalled, h.Thread), nil
	}
}

// park keeps a thread of a halting process stopped, and reports whether it did.
// Only an interrupt is a clean place to stay: it holds back no signal. From any
// other stop the thread is sent on to one.
func (t *Tracer) park(th *Thread) bool {
	if !th.parked() {
		th.requestStop()
		return false
	}
	if th.stop == atInterrupt && th.owesTrap() {
		return false
	}
	t.settle(th.Process)
	return true
}

func (th *Thread) parked() bool { return th.stop == atInterrupt || th.stop == atGroupStop }

// owesTrap reports whether the thread has run into a trap or finished a step,
// and not yet stopped for it. Untraced, that SIGTRAP would kill it.
func (th *Thread) owesTrap() bool {
	if !th.stepInFlight && !th.Process.Space.usesTraps() && !th.Process.Space.everWatched {
		return false
	}
	st, err := readStatus(th.ID)
	return err == nil && (st.pending &^ st.blocked).Has(unix.SIGTRAP)
}

// still reports whether none of the process's threads can run.
func (p *Process) still() bool {
	for _, th := range p.threads {
		if !th.parked() && !th.inVfork && (th.ID != p.PID || !th.zombie()) {
			return false
		}
	}
	return true
}

// zombie reports whether the thread has exited. A leader stays so, unreported,
// until its siblings have exited too.
func (th *Thread) zombie() bool {
	st, err := readStatus(th.ID)
	return err == nil && st.zombie
}

// settle finishes the halt of a process if its threads have all stopped.
func (t *Tracer) settle(p *Process) {
	if !t.halting[p] || !p.still() {
		return
	}
	if !p.leaving {
		t.finishAttach(p)
		return
	}
	// After vfork the code is shared, and stays hooked while one user is traced.
	restore := true
	for user := range p.Space.users {
		if user.leaving && !user.still() {
			return
		}
		restore = restore && user.leaving
	}
	if restore {
		restored := p.prepareHandover()
		p.Space.restore()
		restored()
		if p.Space.lost != nil {
			if err := p.Space.discardHooks(); err != nil {
				p.Space.lost = fmt.Errorf("%w. Traps are left in its code, and it may die of one: %w", p.Space.lost, err)
			}
		}
	}
	threads := p.Threads()
	t.detach(p)
	if p.handover != nil {
		p.handover.finish(p.PID, threads)
	}
}

func (t *Tracer) detach(p *Process) {
	// While the leader is traced, an ignored signal may wake any thread, so it goes first.
	for _, th := range slices.Backward(p.Space.threads()) {
		if th.Process != p {
			continue
		}
		if th.inVfork {
			continue // it stops, and is detached, when its child lets it
		}
		th.endStep()
		_ = th.watch(nil) // it fails only if the thread was killed
		_ = request(unix.PTRACE_DETACH, th.ID, 0)
		th.stop = running
		p.removeThread(th)
	}
	if len(p.threads) == 0 {
		t.removeProcess(p)
		t.report(Released{p, p.Space.lost})
	}
}
