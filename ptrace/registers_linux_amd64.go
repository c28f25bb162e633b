package ptrace

import (
	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// Results that the kernel turns into a restart of the system call, on the way
// back from a signal. No program sees them.
const (
	restartSys     = -512
	restartNoIntr  = -513
	restartNoHand  = -514 // unless a handler runs: then EINTR
	restartByBlock = -516
)

// breakpointCode is the si_code of a breakpoint instruction's SIGTRAP.
const breakpointCode = siKernel

// noSyscall is orig_rax outside a system call.
const noSyscall = ^uint64(0)

// registers has the 64-bit layout for 32-bit programs too, which is why it is
// read with PTRACE_GETREGS and not as a register set.
type registers unix.PtraceRegs

func (th *Thread) registers() (r registers, err error) {
	return r, exchange(unix.PTRACE_GETREGS, th.ID, 0, &r)
}

func (th *Thread) setRegisters(r *registers) error {
	return exchange(unix.PTRACE_SETREGS, th.ID, 0, r)
}

func (r *registers) arch() *machine.Arch {
	const compatCode = 0x23 // the kernel's __USER32_CS
	if r.Cs == compatCode {
		return machine.I386
	}
	return machine.AMD64
}

func (r *registers) pc() uint64      { return r.Rip }
func (r *registers) sp() uint64      { return r.Rsp }
func (r *registers) setPC(pc uint64) { r.Rip = pc }

func (r *registers) at(reg machine.Reg) *uint64 {
	return [...]*uint64{
		&r.Rax, &r.Rcx, &r.Rdx, &r.Rbx, &r.Rsp, &r.Rbp, &r.Rsi, &r.Rdi,
		&r.R8, &r.R9, &r.R10, &r.R11, &r.R12, &r.R13, &r.R14, &r.R15,
	}[reg-machine.AX]
}

// syscall gives the number of the system call that the thread is in or is just
// leaving, or -1.
func (r *registers) syscall() int64 { return int64(int32(r.Orig_rax)) }

// restarted gives the registers with which the thread would go back to its
// program, had it no signal to handle.
func (r *registers) restarted() registers {
	home := *r
	if r.syscall() >= 0 {
		switch int64(r.Rax) {
		case restartSys, restartNoIntr, restartNoHand:
			home.Rax, home.Rip = r.Orig_rax, r.Rip-2
		case restartByBlock:
			home.Rax, home.Rip = uint64(r.arch().Syscalls.Restart), r.Rip-2
		}
	}
	return home
}
