package ptrace

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// breakpointCode is the si_code of a breakpoint instruction's SIGTRAP.
const breakpointCode = 1 // TRAP_BRKPT

// registers is the general register set.
type registers struct{ unix.PtraceRegs }

// exchangeSet reads or writes one of the thread's register sets.
func exchangeSet[T any](op int, th *Thread, set uintptr, data *T) error {
	return exchange(op, th.ID, set, &unix.Iovec{Base: (*byte)(unsafe.Pointer(data)), Len: uint64(unsafe.Sizeof(*data))})
}

func (th *Thread) registers() (r registers, err error) {
	return r, exchangeSet(unix.PTRACE_GETREGSET, th, unix.NT_PRSTATUS, &r.PtraceRegs)
}

func (th *Thread) setRegisters(r *registers) error {
	return exchangeSet(unix.PTRACE_SETREGSET, th, unix.NT_PRSTATUS, &r.PtraceRegs)
}

func (r *registers) arch() *machine.Arch { return machine.ARM64 }

func (r *registers) pc() uint64 { return r.Pc }
func (r *registers) sp() uint64 { return r.Sp }

func (r *registers) setPC(pc uint64) {
	const branchType = 3 << 10 // would demand a landing pad at the new place
	r.Pc, r.Pstate = pc, r.Pstate&^branchType
}

func (r *registers) at(reg machine.Reg) *uint64 {
	switch reg {
	case machine.XSP:
		return &r.Sp
	case machine.EntryX0:
		return new(uint64) // Hit.complete fills it in
	}
	return &r.Regs[reg-machine.X0]
}

// syscall gives the number of the system call that the thread is in or is just
// leaving, if it is.
func (r *registers) syscall() int64 { return int64(int32(*r.at(machine.X8))) }
