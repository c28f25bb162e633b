package ptrace

import (
	"encoding/binary"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// A traced thread is woken even for a signal that it ignores, and for the
// tracer's own interrupts. The kernel restarts most system calls after that, but
// epoll_wait, sigtimedwait and a few more fail with EINTR. This file restarts
// those.

// timedCall is a restarted system call with a relative timeout. Left alone, a
// stream of ignored signals would start its timeout afresh for ever.
type timedCall struct {
	number   int64
	pc, sp   uint64
	timeout  machine.Reg
	original uint64 // the register's value: milliseconds, or a timespec's address
	form     machine.TimeForm
	// deadline counts from the first interruption, because the start of the
	// call is not seen. The call thus lasts less than twice its timeout.
	deadline time.Time
	inside   bool
}

// undoEINTR makes a call that just failed with EINTR start again, unless a signal
// handler runs, which would have interrupted it anyway.
func (th *Thread) undoEINTR() {
	r, err := th.registers()
	if err != nil || th.suspended || r.syscall() == r.arch().Syscalls.Close {
		return
	}
	if th.restartUnlessHandled(r) && th.timed == nil {
		th.timed = th.Process.Space.timedCall(&r)
	}
}

// timedCall returns nil for a call that has no timeout.
func (s *Space) timedCall(r *registers) *timedCall {
	arch := r.arch()
	arg, ok := arch.Timeouts[r.syscall()]
	if !ok {
		return nil
	}
	c := &timedCall{number: r.syscall(), pc: r.pc(), sp: r.sp(), timeout: arch.SyscallArgs[arg.Index].Base, form: arg.Form}
	c.original = *r.at(c.timeout)
	timeout := time.Duration(int32(c.original)) * time.Millisecond
	if c.form != machine.Millis {
		raw := make([]byte, 2*c.form)
		if c.original == 0 || s.Read(c.original, raw) != nil || Uint(raw[:c.form]) > uint64(Forever/time.Second) {
			return nil
		}
		timeout = time.Duration(Uint(raw[:c.form]))*time.Second + time.Duration(uint32(Uint(raw[c.form:])))
	}
	if timeout <= 0 {
		return nil
	}
	c.deadline = time.Now().Add(timeout)
	return c
}

// adjustTimeout handles the system-call stops of a restarted call: it passes the
// time that is left on the way in, and puts the register back on the way out.
func (th *Thread) adjustTimeout() {
	c := th.timed
	if c == nil {
		return
	}
	_ = th.edit(func(r *registers) error {
		switch {
		case c.inside:
			*r.at(c.timeout), c.inside = c.original, false
			if !r.failedWithEINTR() {
				th.timed = nil
				return nil
			}
			// This stop may have used up the interrupt that ended the call.
			return request(unix.PTRACE_INTERRUPT, th.ID, 0)
		case r.syscall() != c.number || r.pc() != c.pc || r.sp() != c.sp:
			th.timed = nil // a handler ran, so the call was not restarted
			return nil
		}
		c.inside = true
		left := max(0, time.Until(c.deadline))
		if c.form == machine.Millis {
			*r.at(c.timeout) = uint64((left + time.Millisecond - 1) / time.Millisecond)
			return nil
		}
		spec := binary.LittleEndian.AppendUint64(nil, uint64(left/time.Second))[:c.form]
		spec = binary.LittleEndian.AppendUint64(spec, uint64(left%time.Second))[:2*c.form]
		*r.at(c.timeout) = r.sp() - machine.RedZone - uint64(len(spec))
		return th.Process.Space.write(*r.at(c.timeout), spec)
	})
}
