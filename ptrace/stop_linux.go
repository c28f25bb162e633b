package ptrace

import (
	"time"

	"golang.org/x/sys/unix"
)

// handle turns a status into events, and holds the thread until they are out.
func (t *Tracer) handle(s status) {
	th := t.threads[s.tid]
	switch {
	case th == nil && t.child != nil && s.tid == t.child.PID && !s.Stopped(): // released, but still ours to reap
		t.report(Exit{t.child, s.WaitStatus})
		t.child = nil
		return
	case th == nil:
		t.reaper.setAside(s)
		return
	case !s.Stopped():
		t.handleExit(th, s)
		return
	}
	th.stop, th.inVfork = atEvent, false
	t.held = th
	t.holdClock.start(time.Now())
	switch s.event() {
	case unix.PTRACE_EVENT_FORK, unix.PTRACE_EVENT_VFORK, unix.PTRACE_EVENT_CLONE:
		t.handleClone(th, s.event() == unix.PTRACE_EVENT_VFORK)
	case unix.PTRACE_EVENT_EXEC:
		t.handleExec(th)
	case unix.PTRACE_EVENT_EXIT:
		t.report(Exiting{Stopped{th}})
	case unix.PTRACE_EVENT_STOP:
		t.handleEventStop(th, s)
	default:
		if s.isSignal() {
			t.handleSignal(th, s)
		}
	}
}

func (t *Tracer) report(event Event) { t.ready = append(t.ready, event) }

func (t *Tracer) handleEventStop(th *Thread, s status) {
	th.mendCall(s)
	if s.StopSignal() == unix.SIGTRAP {
		th.stop = atInterrupt
		if th.suspended {
			th.Process.continued = true
			t.report(JobControl{th, false})
		}
		return
	}
	th.stop = atGroupStop
	if !th.suspended {
		th.suspended = true
		t.report(JobControl{th, true})
	}
}

func (t *Tracer) handleSignal(th *Thread, s status) {
	sig := s.StopSignal()
	th.stop = atSignal
	info, err := th.siginfo()
	if err != nil {
		return
	}
	// arm64 reports a step over a system call as a signal from nobody.
	fromProcessor := info.code > 0 || th.stepInFlight && info == siginfo{signo: int32(unix.SIGTRAP)}
	if sig == unix.SIGTRAP && (t.handleTrap(th, info) || fromProcessor && (t.handleWatch(th, info) || t.handleStep(th, info))) {
		return
	}
	if (sig == unix.SIGSEGV || sig == unix.SIGBUS) && fromProcessor && th.cutTextShort() {
		return
	}
	if sig == unix.SIGSYS && fromProcessor && th.failProbeCall() {
		return
	}
	if sig == unix.SIGTRAP {
		th.deliverTrap(fromProcessor)
	}
	th.signal = sig
	if sig == sigCancel && th.postponeCancel() {
		return
	}
	if fromProcessor && faultSignals.Has(sig) {
		t.report(Signal{Stopped: Stopped{th}, Number: sig, Fault: true, Addr: info.addr})
		return
	}
	th.mendCall(s)
	th.Process.continued = th.Process.continued && sig != unix.SIGCONT
	t.report(Signal{Stopped: Stopped{th}, Number: sig})
}

// resume lets a handled thread go on in the way that its state calls for.
func (t *Tracer) resume(th *Thread) {
	if th.stop == running || th.stop == reaped {
		return
	}
	if th.trap != nil && !t.passTrap(th) {
		return
	}
	if t.halting[th.Process] && !th.leavesProbe() && t.park(th) {
		return
	}
	_ = th.updateWatches() // Space.Watch has tried them on another thread
	sig := th.signal
	th.signal = 0
	if th.stop == atGroupStop {
		th.run(unix.PTRACE_LISTEN, 0)
		return
	}
	th.suspended = false
	th.guardSiblings(sig)
	switch {
	case th.stepping || th.stepInFlight:
		th.singleStep(sig)
	case th.guard.phase == guardDue && !t.halting[th.Process]:
		th.run(unix.PTRACE_SYSCALL, sig)
		th.guard.phase = guardEntering
	default:
		th.run(unix.PTRACE_CONT, sig)
	}
}
