package ptrace

import (
	"errors"

	"golang.org/x/sys/unix"
)

// borrow lets work use a parked thread for [Thread.syscall], and parks it again as it was.
func (th *Thread) borrow(work func(*Thread) error) error {
	var mask SignalSet
	saved, err := th.registers()
	if err != nil || th.signalMask(&mask) != nil {
		return errGone
	}
	th.setSignalMask(^SignalSet(0))
	if err = work(th); errors.Is(err, errGone) {
		return err
	}
	// Only from an interrupt does the kernel restart the call that the thread was in.
	_ = request(unix.PTRACE_INTERRUPT, th.ID, 0)
	th.run(unix.PTRACE_CONT, 0)
	if err := th.awaitInterrupt(); err != nil {
		return err
	}
	th.setSignalMask(mask)
	return errors.Join(err, th.setRegisters(&saved))
}

// syscall runs the system call instruction at pc. It writes no memory, so the thread
// would be lost if the tracer died meanwhile.
func (th *Thread) syscall(pc uint64, number int64, args ...uint64) error {
	space := th.Process.Space
	err := th.edit(func(r *registers) error {
		r.setPC(pc)
		*r.at(space.Arch.SyscallNumber) = uint64(number)
		for i, arg := range args {
			*r.at(space.Arch.SyscallArgs[i].Base) = arg
		}
		return nil
	})
	if err != nil {
		return errGone
	}
	for range []string{"entry", "exit"} {
		th.run(unix.PTRACE_SYSCALL, 0)
		if err := th.awaitStop(unix.PTRACE_SYSCALL, func(s status) bool { return s.StopSignal() == syscallStop }); err != nil {
			return err
		}
	}
	result, err := Stopped{th}.Eval(space.Arch.Result)
	if err != nil {
		return errGone
	}
	if errno := -space.Signed(result); errno > 0 {
		return unix.Errno(errno)
	}
	return nil
}
