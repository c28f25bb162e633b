package ptrace

import (
	"errors"
	"slices"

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

// wait4 takes only this thread's children, so that os/exec keeps its own.
func wait4(flags int) (status, bool) {
	for {
		var s unix.WaitStatus
		tid, err := unix.Wait4(-1, &s, flags|unix.WALL|unix.WNOTHREAD, nil)
		if !errors.Is(err, unix.EINTR) {
			return status{tid, s}, tid > 0
		}
	}
}

// reap queues one status, if there is one.
func (t *Tracer) reap(flags int) bool {
	s, ok := wait4(flags)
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
		s, ok := wait4(0)
		switch {
		case !ok:
			return s, errGone
		case s.tid == th.ID && s.Stopped() && s.event() != unix.PTRACE_EVENT_EXEC:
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
