// Package restart finishes the system calls that tracing cuts short.
//
// A traced thread is woken even for a signal that it ignores, and for its tracer's own
// interrupts. The kernel restarts most calls after that. But a transfer returns with what
// it has moved so far, and a wait with a timeout fails with EINTR or starts afresh.
//
// The rest of such a call is written to the thread's stack as a list of steps. A short
// routine in the process runs them, adds up their results and returns to the program.
// It needs no tracer, so the call ends as it should even if the tracer leaves or dies.
package restart

import (
	"bytes"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// Call is a thread that is just leaving a system call.
type Call struct {
	Number int64
	Args   [6]uint64
	Result int64
	PC, SP uint64 // PC is after the instruction

	// What is known of a call that the routine was finishing.
	resumed  bool
	deadline int64  // on CLOCK_MONOTONIC
	moved    uint64 // its count when the deadline was set
	woken    bool   // the routine was blocked in the call itself
}

// Results of the kernel's own, which no program sees.
const (
	// Again enters the call once more, unless a signal handler runs first: ERESTARTNOHAND.
	Again      = -514
	restartSys = -512

	eintr = -int64(unix.EINTR)
)

func interrupted(result int64) bool {
	return result == eintr || Again <= result && result <= restartSys
}

// Memory is that of a stopped thread.
type Memory interface {
	Read(addr uint64, into []byte) error
	Write(addr uint64, data []byte) error
	// Place puts code where it stays for good, and returns its address.
	Place(code []byte) (uint64, error)
}

// Thread is a stopped thread.
type Thread struct {
	Memory
	Arch     *machine.Arch
	PID, TID int
	Before   *Sleep // nil unless it was observed before it woke
}

// MayBeCut is a quick test for a call that [Thread.Continue] could have work with.
func (t Thread) MayBeCut(c Call) bool {
	if c.Result == eintr {
		return c.Number != t.Arch.Syscalls.Close // which has closed the descriptor all the same
	}
	_, known := kinds[t.Arch][c.Number]
	return known && (c.Result >= 0 || interrupted(c.Result))
}

// Continue gives the state from which a thread goes on as if nothing had woken it.
// filtered says that a seccomp filter may punish calls that the program does not make.
func (t Thread) Continue(c Call, filtered bool) Call {
	f := t.newFrame(c, filtered)
	if k, ok := kinds[t.Arch][c.Number]; ok {
		k.plan(f)
	}
	if next, ok := f.enter(); ok {
		return next
	}
	c.Result = f.call.Result
	if c.Result == eintr {
		c.Result = Again
	}
	return c
}

// GoesOnByItself reports whether the kernel will restart a call, or the routine make its next step.
func (t Thread) GoesOnByItself(c Call) bool {
	return interrupted(c.Result) && c.Result != eintr || c.Number == ppoll[t.Arch] && c.Result > 0
}

// InRoutine reports whether a call is one of the routine's steps.
func (t Thread) InRoutine(c Call) bool {
	r := routines[t.Arch]
	code := make([]byte, len(r.code))
	return t.Read(c.PC-r.afterSyscall, code) == nil && bytes.Equal(code, r.code)
}

// Home gives the program's call, of which c is a step.
func (t Thread) Home(c Call) (Call, error) {
	s, end, err := t.readFrame(c.SP)
	return end.call(s), err
}

// Unwind takes a thread out of the routine. It gives the program's call as it ends if it
// is interrupted here, or false if the routine is about to return anyway.
func (t Thread) Unwind(c Call) (Call, bool) {
	s, end, err := t.readFrame(c.SP)
	polls, cut := s.Counter == s.End+unusedOffset, interrupted(c.Result)
	if err != nil || !cut && (c.Result < 0 || polls && (c.Result == 0 || end.Events&end.Stop != 0)) {
		return c, false
	}
	home := end.call(s)
	home.woken = cut && !polls && c.Result != Again
	switch {
	case cut || polls:
		if end.Total == 0 {
			home.Result = end.Result
		}
	case s.Counter == s.End:
		home.Result += c.Result
	default:
		err = t.add(s.Counter, c.Result)
	}
	return home, err == nil
}
