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
	th.requestStop()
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
	r, err := th.registers()
	if err != nil {
		return errGone
	}
	r.setPC(pc)
	_, err = th.makeCall(r, func() error {
		th.run(unix.PTRACE_SYSCALL, 0)
		return th.awaitStop(unix.PTRACE_SYSCALL, func(s status) bool { return s.StopSignal() == syscallStop })
	}, number, args)
	return err
}

// makeCall runs the system call instruction that some registers stand at. It fails with a unix.Errno if the call does.
func (th *Thread) makeCall(r registers, runToSyscall func() error, number int64, args []uint64) (uint64, error) {
	space := th.Process.Space
	*r.at(space.Arch.SyscallNumber) = uint64(number)
	for i, arg := range space.Arch.SyscallArgs {
		*r.at(arg.Base) = 0
		if i < len(args) {
			*r.at(arg.Base) = args[i]
		}
	}
	if th.setRegisters(&r) != nil {
		return 0, errGone
	}
	for range []string{"entry", "exit"} {
		if err := runToSyscall(); err != nil {
			return 0, err
		}
	}
	result, err := Stopped{th}.Eval(space.Arch.Result)
	if err != nil {
		return 0, errGone
	}
	if errno := space.Errno(result); errno != 0 {
		return 0, errno
	}
	return result, nil
}

// Errno gives the error in a system call's result, or zero.
func (s *Space) Errno(result uint64) unix.Errno {
	const maxErrno = 4095
	if n := s.Signed(result); -maxErrno <= n && n < 0 {
		return unix.Errno(-n)
	}
	return 0
}
