package ptrace

import (
	"os/signal"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/inherited"
)

const (
	sigsetSize    = 8
	sigactionSize = 32 // at most
	sigIgn        = 1
)

// Sender gives the process that sent the signal, as the receiver sees it, or zero for the kernel.
func (s Signal) Sender() int {
	if info, err := s.siginfo(); err == nil && info.code <= 0 {
		return int(int32(info.addr))
	}
	return 0
}

// inheritSignals gives a new child the signal state that the tracer itself started with.
// pc is a system call instruction in it, and buffer is free memory.
func (th *Thread) inheritSignals(pc, buffer uint64) error {
	ignored, blocked := inherited.Signals()
	st, err := readStatus(th.ID)
	if err != nil {
		return errGone
	}
	space := th.Process.Space
	for _, sig := range (st.ignored ^ SignalSet(ignored)).Signals() {
		action := make([]byte, sigactionSize)
		if SignalSet(ignored).Has(sig) {
			action[0] = sigIgn
		}
		if err := space.Write(buffer, action); err != nil {
			return err
		}
		if err := th.syscall(pc, space.Arch.Syscalls.Sigaction, uint64(sig), buffer, 0, sigsetSize); err != nil {
			return err
		}
	}
	th.setSignalMask(SignalSet(blocked))
	return nil
}

// takeOnInheritedSignals does the same for a child that is not traced, by taking that state on
// before it is started. The runtime keeps SIGCHLD and the signals of faults.
func takeOnInheritedSignals() (undo func()) {
	ignored, blocked := inherited.Signals()
	for _, sig := range SignalSet(ignored).Signals() {
		if sig != unix.SIGCHLD {
			signal.Ignore(sig)
		}
	}
	var mask, own unix.Sigset_t
	mask.Val[0] = blocked
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &mask, &own) // these fail only on bad arguments
	return func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &own, nil) }
}
