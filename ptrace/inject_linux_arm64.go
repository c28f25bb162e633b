package ptrace

import (
	"bytes"
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

func (r *registers) enterGadget(pc, sp uint64) {
	r.setPC(pc)
	r.Sp = sp
}

// restarted has nothing to change: the kernel rewinds a call before the thread stops.
func (r *registers) restarted() registers { return *r }

// settleRestart keeps an interrupted sleep from starting afresh. The kernel turns it into
// restart_syscall only on its way out of this very stop, so the thread enters it and is stopped again.
func (in *injector) settleRestart() error {
	r, err := in.registers()
	next := make([]byte, len(machine.ARM64.Syscall))
	sleeps := []int64{unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_FUTEX}
	if err != nil || !in.parked() || !slices.Contains(sleeps, r.syscall()) ||
		in.Process.Space.Read(r.pc(), next) != nil || !bytes.Equal(next, machine.ARM64.Syscall) {
		return nil
	}
	if err := in.runToSyscall(); err != nil {
		return err
	}
	in.requestStop()
	in.run(unix.PTRACE_CONT, 0)
	return in.awaitInterrupt()
}
