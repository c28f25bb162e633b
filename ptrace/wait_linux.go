package ptrace

import (
	"errors"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// errGone is a thread that was killed while the tracer worked on it.
var errGone = errors.New("the thread has ended")

// syscallStop is the stop signal under PTRACE_O_TRACESYSGOOD.
const syscallStop = unix.SIGTRAP | 0x80

// status is one result of wait4.
type status struct {
	tid int
	unix.WaitStatus
}

func (s status) event() int { return int(s.WaitStatus >> 16) }

// isSignal reports whether the thread stopped to take a signal.
func (s status) isSignal() bool {
	return s.Stopped() && s.event() == 0 && s.StopSignal() != syscallStop
}

// ownChildren leaves the children of other threads to os/exec.
const ownChildren = unix.WALL | unix.WNOTHREAD

func wait4(tid, flags int) (status, bool) {
	for {
		var s unix.WaitStatus
		got, err := unix.Wait4(tid, &s, flags|ownChildren, nil)
		if !errors.Is(err, unix.EINTR) {
			return status{got, s}, got > 0
		}
	}
}

// peek gives the next status and leaves it to be taken.
func peek(flags int) (s status, err error) {
	const exited, killed, dumped = 1, 2, 3 // si_code
	const stopMark, coreMark = 0x7f, 0x80
	var info siginfo
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Waitid(unix.P_ALL, 0, (*unix.Siginfo)(unsafe.Pointer(&info)), flags|ownChildren|unix.WEXITED|unix.WNOWAIT, nil)
	}
	s = status{int(int32(info.addr)), unix.WaitStatus(info.status)}
	switch info.code {
	case exited:
		s.WaitStatus <<= 8
	case killed:
	case dumped:
		s.WaitStatus |= coreMark
	default:
		s.WaitStatus = s.WaitStatus<<8 | stopMark
	}
	return s, err
}

// wait returns the next status. Two kinds are left with the kernel until they are handled or
// hide another. Taking that of a signal would make the kernel drop the signal if the tracer
// died. Taking that of a process's end tells its parent, which may unmount its files at once.
// SIGTRAP is taken, being mostly the tracer's own.
func (t *Tracer) wait(flags int) (status, bool) {
	for {
		seen, err := peek(flags)
		if err != nil { // before Linux 4.7, waitid refuses these flags
			return wait4(-1, flags)
		}
		if seen.tid == 0 {
			return seen, false
		}
		th := t.threads[seen.tid]
		ended := !seen.Stopped()
		if ended && th != nil && th.ID == th.Process.PID && t.ended[th.ID] == nil {
			t.ended[th.ID] = th.Process
			return seen, true
		}
		if p := t.ended[seen.tid]; p != nil && ended {
			p.reap()
			continue
		}
		left := th != nil && seen.isSignal() && seen.StopSignal() != unix.SIGTRAP
		if left && th.stop == running {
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

// reap hands a process that has ended over to its parent.
func (p *Process) reap() {
	if p.parent != nil && p.tracer.threads[p.parent.ID] == p.parent {
		p.parent.observeSleep()
	}
	wait4(p.PID, unix.WNOHANG)
	delete(p.tracer.ended, p.PID)
}

// waitSoon waits for a thread that has only a few instructions to run. If that is on
// another processor it polls at first, as waking from a sleep takes longer than they do.
func (t *Tracer) waitSoon() (status, bool) {
	for start := time.Now(); t.ring.worthSpinning() && time.Since(start) < spinTime/2; {
		if s, ok := t.wait(unix.WNOHANG); ok {
			return s, true
		}
	}
	return t.wait(0)
}

// reap queues one status, if there is one.
func (t *Tracer) reap(flags int) bool {
	s, ok := t.wait(flags)
	if ok {
		t.enqueue(s)
	}
	return ok
}

func (t *Tracer) enqueue(s status) {
	if th := t.threads[s.tid]; th != nil {
		// A second status means that the thread was killed in its stop, and
		// after an exec its ID names another thread.
		if th.stop == reaped {
			t.statuses = slices.DeleteFunc(t.statuses, func(old status) bool { return old.tid == s.tid && old.Stopped() })
		}
		th.stop = reaped
	}
	t.statuses, t.unsorted = append(t.statuses, s), true
}

// await returns the next stop of one thread, and queues all other news. It
// cannot wait for that thread alone: a killed leader reports nothing until its
// siblings are reaped.
func (th *Thread) await() (status, error) {
	t := th.Process.tracer
	for {
		s, ok := t.waitSoon()
		switch {
		case !ok:
			return s, errGone
		case s.tid == th.ID && s.Stopped() && s.event() != unix.PTRACE_EVENT_EXEC && s.event() != unix.PTRACE_EVENT_EXIT:
			th.stop = atEvent
			return s, nil
		default:
			t.enqueue(s)
			if s.tid == th.ID {
				return s, errGone
			}
		}
	}
}

// awaitStop waits for a stop that wanted accepts. From any other it resumes the
// thread with op, delivering the signal if there is one.
func (th *Thread) awaitStop(op int, wanted func(status) bool) error {
	for {
		s, err := th.await()
		if err != nil || wanted(s) {
			return err
		}
		var sig unix.Signal
		if s.isSignal() {
			sig = s.StopSignal()
		}
		th.run(op, sig)
	}
}

// awaitInterrupt waits for the stop that PTRACE_INTERRUPT asked for.
func (th *Thread) awaitInterrupt() error {
	return th.awaitStop(unix.PTRACE_CONT, func(s status) bool {
		if s.event() != unix.PTRACE_EVENT_STOP {
			_ = request(unix.PTRACE_INTERRUPT, th.ID, 0) // any stop uses the request up
			return false
		}
		if th.stop = atInterrupt; s.StopSignal() != unix.SIGTRAP {
			th.stop = atGroupStop
		}
		return true
	})
}

// halt returns once the thread has stopped. The stop is handled later, in turn.
func (th *Thread) halt() {
	if th.stop != running || th.inVfork {
		return
	}
	th.interrupt()
	if s, err := th.await(); err == nil {
		th.Process.tracer.enqueue(s)
	}
}
