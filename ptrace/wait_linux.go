package ptrace

import (
	"errors"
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
	// It blocks only for a thread that is about to stop. See waitFutex for why the call is raw.
	errno := unix.EINTR
	for errno == unix.EINTR {
		options := uintptr(flags | ownChildren | unix.WEXITED | unix.WNOWAIT)
		_, _, errno = unix.RawSyscall6(unix.SYS_WAITID, unix.P_ALL, 0, uintptr(unsafe.Pointer(&info)), options, 0, 0)
	}
	if errno != 0 {
		return s, errno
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
	return s, nil
}

// await returns the next stop of one thread, and queues all other news. It
// cannot wait for that thread alone: a killed leader reports nothing until its
// siblings are reaped.
func (th *Thread) await() (status, error) {
	t := th.Process.tracer
	for {
		s, ok := t.reaper.waitSoon(t.ring.worthSpinning())
		switch {
		case !ok:
			return s, errGone
		case s.tid == th.ID && s.Stopped() && s.event() != unix.PTRACE_EVENT_EXEC && s.event() != unix.PTRACE_EVENT_EXIT:
			th.stop = atEvent
			return s, nil
		default:
			t.reaper.enqueue(s)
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
			th.requestStop() // any stop uses the request up
			return false
		}
		th.stop = atInterrupt
		if s.StopSignal() != unix.SIGTRAP {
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
		th.Process.tracer.reaper.enqueue(s)
	}
}
